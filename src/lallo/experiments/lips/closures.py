"""Whether the robot's track closes the lips on /b p/ in real sentences from GRID."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from lallo.experiments.lips.accuracy import TrackerFor
from lallo.experiments.lips.clips import Clip
from lallo.files.audio import read_audio
from lallo.files.video import stream_video
from lallo.hearing.endpoints import utterances
from lallo.learning.robot import Robot
from lallo.learning.saying_back import hear_track, with_lips
from lallo.learning.track import MotorTrack
from lallo.vision.tracker import LipTracker
from lallo.voice.maeda import lip_opening_cm

CLOSED_CM = 0.1
AROUND_ONSET_S = (-0.06, 0.12)
_TICKS_PER_S = 25_000
_WITH_LIPS = frozenset("bpmfvw")
_ROUNDED = frozenset({"one", "two", "zero", "soon", "red", "green", "three", "o", "q", "u", "y"})


@dataclass(frozen=True)
class Closures:
    words: str
    count: int
    heard: float
    """The share of the words at whose start the lips close, by ear alone."""
    heard_and_seen: float


def lip_closures(
    robot: Robot, clips: Sequence[Clip], tracker_for: TrackerFor = lambda _: LipTracker()
) -> list[Closures]:
    """For words that begin with /b p/, and as a control for words that do not use the lips."""
    closed: dict[str, list[list[bool]]] = {"/b p/": [], "no labial": []}
    for clip in clips:
        if not clip.video.with_suffix(".align").exists():
            continue
        lips = tracker_for(clip.speaker).track(stream_video(clip.video))
        seen = robot.vision_motor.estimate(lips)
        heard = [hear_track(robot, u) for u in utterances([read_audio(clip.video)])]
        fused = [with_lips(robot, track, seen) for track in heard]
        for kind, onset_s in _onsets(clip):
            closed[kind].append([_closes(heard, onset_s), _closes(fused, onset_s)])
    return [
        Closures(kind, len(words), *np.mean(words, axis=0).tolist())
        for kind, words in closed.items()
        if words
    ]


def _onsets(clip: Clip) -> Iterator[tuple[str, float]]:
    """All but the first word, before which there is no sound and the lips may be shut anyway."""
    lines = [line.split() for line in clip.video.with_suffix(".align").read_text().splitlines()]
    words = [(word, int(start)) for start, _, word in lines if word not in ("sil", "sp")]
    for (before, _), (word, start) in itertools.pairwise(words):
        if word[0] in "bp":
            yield "/b p/", start / _TICKS_PER_S
        elif not (_WITH_LIPS & set(word + before[-2:]) or word in _ROUNDED):
            yield "no labial", start / _TICKS_PER_S


def _closes(tracks: Sequence[MotorTrack], onset_s: float) -> bool:
    first_s, last_s = np.add(AROUND_ONSET_S, onset_s)
    return any(
        (
            lip_opening_cm(t.positions[(t.time_s >= first_s) & (t.time_s <= last_s)]) < CLOSED_CM
        ).any()
        for t in tracks
    )
