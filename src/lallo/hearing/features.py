"""The sound-motor network's input features. The factors and offsets make each of order 1."""

import numpy as np

from lallo.arrays import Array
from lallo.hearing import mel
from lallo.hearing.frames import Frames
from lallo.hearing.harmonics import RADIANS

REFERENCE_HZ = 170.0
"""Pitch is given in octaves above this."""

_BANK = mel.filter_bank(64, 50, 7600).astype(np.float32)
_REGIONS = mel.filter_bank(7, 0, 3200).astype(np.float32)
_RANGE_BELS = 7.0
"""The bands are floored 70 dB below the loudest frame."""

FEATURES = _BANK.shape[1] + _REGIONS.shape[1] + 3


def features(frames: Frames) -> Array:
    """(frames, FEATURES): log mel bands below the loudest frame, harmonicity, and pitch.

    Harmonicity is 1 where all of a region's power lies on multiples of f0, and 0 for a hiss.
    """
    power = frames.power
    loudest = np.float32(10 ** (frames.level_db.max() / 10))
    bands = np.log10(power @ _BANK / loudest + np.float32(10**-_RANGE_BELS)) / 1.5 + 2.7
    comb = np.cos(RADIANS / frames.wide_f0_hz[:, None])
    harmonicity = (power * comb) @ _REGIONS / (power @ _REGIONS)
    octaves = np.log2(frames.wide_f0_hz / REFERENCE_HZ)
    pitch = [4 * frames.wide_voicing - 2, octaves / 2, 2 * octaves * frames.wide_voicing**2]
    return np.column_stack([bands, 2 * harmonicity, *pitch])
