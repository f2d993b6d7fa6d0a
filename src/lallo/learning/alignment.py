"""Which of the robot's positions goes with which heard frame. The paper did this by hand."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from lallo.arrays import Array
from lallo.hearing.endpoints import Utterance
from lallo.hearing.nucleus import nucleus, voiced_rows
from lallo.learning.lesson import Lesson
from lallo.learning.track import STEPS_PER_FRAME
from lallo.voice.trajectory import Trajectory

_GLIDE = 0.8
"""A prompt that strays this far from its middle is a glide, and not one vowel."""
_BAND = 0.3
"""How far the caregiver's timing may stray from the robot's, as a part of the whole."""


@dataclass(frozen=True)
class Alignment:
    rows: Array
    """Frames of the lesson's utterance."""
    positions: Array
    is_vowel: bool
    """Whether it is a caregiver's one vowel, so that the positions are all the same."""


def sounding(trajectory: Trajectory) -> tuple[Array, Array]:
    """The frames of its own sound in which the robot is well heard, and its positions there."""
    centres = np.arange(STEPS_PER_FRAME, len(trajectory) - STEPS_PER_FRAME, STEPS_PER_FRAME)
    loudness = trajectory.loudness[centres]
    rows = np.flatnonzero(loudness > 0.4 * loudness.max(initial=0))
    return rows, trajectory.positions[centres[rows], :6]


def steady_position(trajectory: Trajectory) -> Array:
    """The mean over the middle of the sound."""
    positions = trajectory.positions[trajectory.loudness >= 0.4 * trajectory.loudness.max(), :6]
    mean: Array = middle(positions).mean(axis=0)
    return mean


def middle(values: Array) -> Array:
    edge = int(0.3 * len(values))
    return values[edge : len(values) - edge]


def align(lesson: Lesson, path_of: Callable[[Utterance], Array]) -> Alignment:
    """`path_of` is the map as it is now: it gives a position for each frame of an utterance."""
    utterance, steady = lesson.utterance, steady_position(lesson.said)
    said = sounding(lesson.said)[1]
    glides = np.linalg.norm(said - steady, axis=1).max(initial=0) > _GLIDE
    if not len(said) or lesson.kind == "rewarded" or (lesson.kind == "imitated" and not glides):
        rows = np.arange(len(utterance.frames))[nucleus(utterance).rows]
        return Alignment(rows, np.tile(steady, (len(rows), 1)), lesson.kind != "babble")
    rows = voiced_rows(utterance)
    heard = path_of(utterance)[rows]
    # The map's error on a new voice is mostly an offset, which must not decide the timing.
    return Alignment(rows, said[warp(heard - heard.mean(0), said - said.mean(0))], False)


def warp(heard: Array, said: Array) -> Array:
    """Dynamic time warping near the diagonal: for each heard row, a row of `said`, never back."""
    lateness = np.abs(np.linspace(0, 1, len(heard))[:, None] - np.linspace(0, 1, len(said)))
    cost = np.linalg.norm(heard[:, None] - said, axis=2) + lateness + 1e3 * (lateness > _BAND)
    for row in range(1, len(cost)):
        cost[row] += np.minimum.accumulate(cost[row - 1])
    path, latest = np.empty(len(heard), int), len(said) - 1
    for row in reversed(range(len(cost))):
        path[row] = latest = int(cost[row, : latest + 1].argmin())
    return path
