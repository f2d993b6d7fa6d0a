"""When a mouth that can only open and shut should be open, so that it shows every syllable."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from lallo.arrays import RATE_HZ, Array
from lallo.voice import maeda
from lallo.voice.trajectory import STEP_S, Trajectory

_CONSTRICTED_CM2 = 0.08
_DIP_DB, _RANGE_DB = 6.0, 30.0
_LEVEL_STEPS, _SYLLABLE_STEPS = 5, 24
_SHUT_STEPS = 2
"""Added to each side of a closure, so that a flap lasts long enough to be shown."""


def open_steps(said: Trajectory, audio: Array, least_gap_cm: float) -> Array:
    """For each step: the lips are parted, the tract is open, and the sound is in no dip."""
    power = (audio.reshape(len(said), round(STEP_S * RATE_HZ)) ** 2).mean(axis=1)
    level_db = 10 * np.log10(_around(power, _LEVEL_STEPS).mean(axis=1) + 1e-12)
    # A dip needs louder sound on both sides, so a vowel's own onset and decay do not count.
    near_db = _around(level_db, _SYLLABLE_STEPS)
    before_db, after_db = near_db[:, :_SYLLABLE_STEPS], near_db[:, _SYLLABLE_STEPS:]
    in_dip = level_db < np.minimum(before_db.max(axis=1), after_db.max(axis=1)) - _DIP_DB
    constricted = maeda.area_function(said.positions)[0].min(axis=1) < _CONSTRICTED_CM2
    shut = in_dip | constricted | (maeda.lip_opening_cm(said.positions) <= least_gap_cm)
    is_open: Array = ~_around(shut, _SHUT_STEPS).any(axis=1) & (
        level_db > level_db.max() - _RANGE_DB
    )
    return is_open


def _around(values: Array, steps: int) -> Array:
    return sliding_window_view(np.pad(values, steps, "edge"), 2 * steps + 1)
