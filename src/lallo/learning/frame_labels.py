"""Recognition frame by frame, as the paper scores it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from lallo.arrays import Array
from lallo.hearing.endpoints import utterances
from lallo.hearing.frames import FRAME, HOP, HOP_S
from lallo.learning.robot import Robot
from lallo.learning.saying_back import hear_track
from lallo.learning.track import MotorTrack

_VOICED = 0.05
"""The least loudness times voicing of a frame that gets a label."""
_RUN_FRAMES = 4000


@dataclass(frozen=True)
class FrameLabels:
    time_s: Array
    labels: tuple[str, ...]
    """Empty for a frame without a voice."""
    confidence: Array


def label_frames(robot: Robot, blocks: Iterable[Array]) -> Iterator[FrameLabels]:
    """Every frame of a stream of audio, in bounded memory. Frame k is centred at (k + 1) hops."""
    samples = done = 0

    def counted() -> Iterator[Array]:
        nonlocal samples
        for block in blocks:
            samples += len(block)
            yield block

    for utterance in utterances(counted()):
        track = hear_track(robot, utterance)
        first = round(track.start_s / HOP_S) - 1
        # Its margins may hold the end of the utterance before, or lie outside the recording.
        if len(track := track[max(done - first, 0) : max(_frames_in(samples) - first, 0)]):
            yield from _unlabelled(done, first := max(first, done))
            yield _labelled(robot, track, first)
            done = first + len(track)
    yield from _unlabelled(done, _frames_in(samples))


def _frames_in(samples: int) -> int:
    return (samples - FRAME) // HOP + 1


def _labelled(robot: Robot, track: MotorTrack, first: int) -> FrameLabels:
    is_voiced = track.loudness * track.voicing > _VOICED
    chances = np.zeros((len(track), len(robot.phonemes)))
    edges = np.flatnonzero(np.diff(is_voiced, prepend=False, append=False))
    for start, stop in edges.reshape(-1, 2).tolist():
        chances[start:stop] = robot.recogniser.classifier.frames(track[start:stop])
    labels = np.array([vowel.label for vowel in robot.phonemes])[chances.argmax(axis=1)]
    time_s = (first + 1 + np.arange(len(track))) * HOP_S
    return FrameLabels(time_s, tuple(np.where(is_voiced, labels, "").tolist()), chances.max(axis=1))


def _unlabelled(first: int, stop: int) -> Iterator[FrameLabels]:
    for start in range(first, stop, _RUN_FRAMES):
        time_s = (np.arange(start, min(start + _RUN_FRAMES, stop)) + 1) * HOP_S
        yield FrameLabels(time_s, ("",) * len(time_s), np.zeros(len(time_s)))
