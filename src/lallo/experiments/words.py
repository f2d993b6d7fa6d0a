"""Words learned from one take by each caregiver, and named when strangers say them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from lallo.arrays import Array
from lallo.experiments.imitation.material import Split, recordings
from lallo.experiments.imitation.phonetics import Measure
from lallo.files.audio import read_audio
from lallo.hearing.endpoints import utterances
from lallo.hearing.frontend import frames_of
from lallo.learning.percept import LIKELY
from lallo.learning.robot import Robot
from lallo.learning.saying_back import PHRASE_PAUSE, strongest_track
from lallo.learning.track import MotorTrack
from lallo.learning.training import learn_word
from lallo.learning.warping import Templates


@dataclass(frozen=True)
class Take:
    speaker: str
    label: str
    is_taught: bool
    track: MotorTrack
    mfcc: Array
    """Over the span of the track, less their mean, at unit length."""


def takes_of(robot: Robot, corpus: str, split: Split, every: int = 1) -> list[Take]:
    """In order of name, speakers go alternately to each split."""
    listed, takes = recordings(corpus), []
    speakers = sorted({one.speaker for one in listed})[split == "reporting" :: 2][::every]
    for one in (one for one in listed if one.speaker in speakers):
        frames = frames_of(audio := read_audio(one.file))
        track = strongest_track(robot, utterances([audio], PHRASE_PAUSE))
        rows = np.searchsorted(frames.time_s, track.time_s).clip(0, len(frames) - 1)
        mfcc = frames.mfcc[rows] - frames.mfcc.mean(axis=0)
        mfcc /= np.linalg.norm(mfcc, axis=1, keepdims=True) + 1e-9
        takes.append(
            Take(one.speaker, one.label, one.extra.get("vocabulary") != "extra", track, mfcc)
        )
    return takes


def scores(robot: Robot, takes: Sequence[Take], caregivers: int, draws: int) -> Iterator[Measure]:
    """Caregivers are speakers who said every word. A take that the robot did not hear is wrong."""
    words = {one.label for one in takes if one.is_taught}
    first = {(t.speaker, t.label): t for t in reversed(takes) if t.is_taught and len(t.track)}
    able = sorted({s for s, _ in first if all((s, word) in first for word in words)})
    hits: dict[str, list[bool]] = {}
    for draw in range(draws):
        chosen = np.random.default_rng(draw).choice(able, caregivers, replace=False).tolist()
        lessons = [first[speaker, word] for speaker in chosen for word in sorted(words)]
        pupil, by_sound = robot, Templates([lesson.mfcc for lesson in lessons])
        for lesson in lessons:
            pupil = learn_word(pupil, lesson.label, lesson.track)
        for take in (one for one in takes if one.speaker not in chosen):
            for name, hit in _outcomes(pupil, lessons, by_sound, take).items():
                hits.setdefault(name, []).append(hit)
    for name, found in sorted(hits.items()):
        yield name, 100 * float(np.mean(found)), len(found)


def _outcomes(
    pupil: Robot, lessons: Sequence[Take], by_sound: Templates, take: Take
) -> dict[str, bool]:
    label, confidence, nearest = "", 0.0, ""
    if len(take.track):
        percept = pupil.recogniser.recognise(take.track)
        label, confidence = percept.label, percept.confidence
        nearest = lessons[int(by_sound.distances(take.mfcc).argmin())].label
    if not take.is_taught:
        return {"untaught words taken for likely ones, %": confidence > LIKELY}
    return {
        "right by the motor track, %": label == take.label,
        "right and likely, %": label == take.label and confidence > LIKELY,
        "right by MFCCs, %": nearest == take.label,
    }
