"""Which of the robot's positions goes with which heard frame. The paper did this by hand."""

import numpy as np

from lallo.arrays import Array
from lallo.learning.gestures import gesture_of
from lallo.learning.lesson import Lesson, Pairing
from lallo.learning.syllables import ONSET, vowel_position
from lallo.learning.track import MotorTrack

_GLIDE = 0.8
"""A vowel that moves this far from its mean position, in standard deviations, is a glide."""
_BAND = 0.3
"""The half-width of the warping band, as a share of the duration."""
_CLOSURE_REPEATS = 8
"""A closure's one frame is repeated this often, to balance the many frames of the vowels."""


def vowel_pairing(lesson: Lesson, said: MotorTrack, heard: MotorTrack) -> Pairing:
    """Pairs each heard frame of a nucleus with the said position: a mean, or a warped path.

    The path is used for a babble and for a prompt that glides, but never for a rewarded imitation.
    """
    steady, path, nucleus = vowel_position(said), said.positions[ONSET:], heard[ONSET:]
    glides = np.linalg.norm(path - steady, axis=1).max() > _GLIDE
    if lesson.kind == "rewarded" or (lesson.kind == "imitated" and not glides):
        return Pairing(lesson, nucleus.time_s, np.tile(steady, (len(nucleus), 1)))
    # The map's error on a new voice is mostly an offset, which must not decide the timing.
    rows = warp(nucleus.positions - nucleus.positions.mean(axis=0), path - path.mean(axis=0))
    return Pairing(lesson, nucleus.time_s, path[rows])


def closure_pairing(lesson: Lesson, said: MotorTrack, heard: MotorTrack) -> Pairing:
    """Pairs the quietest frame of the heard onset with the said syllable's closure."""
    loudness = heard.loudness[:ONSET]
    row = ONSET - 1 - int(loudness[::-1].argmin())
    times_s = np.full(_CLOSURE_REPEATS, heard.time_s[row])
    return Pairing(lesson, times_s, np.tile(gesture_of(said).position, (_CLOSURE_REPEATS, 1)))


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
