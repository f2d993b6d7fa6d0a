"""Spectral envelopes, by which the robot's voice is compared with a person's."""

from functools import cache

import numpy as np

from lallo.arrays import Array
from lallo.hearing.frames import BIN_HZ, Frames
from lallo.learning.forward_map import BANDS
from lallo.voice.voices import MAN

RANGE_BELS = 5.5
"""The envelope's floor, below the reference. A bel is one unit of log10 power, or 10 dB."""

_EDGES_HZ = np.geomspace(700 + 130, 700 + 7400, BANDS + 2) - 700
_FORMANTS_PER_PITCH = 0.28
"""Across speakers, formants rise as about this power of the pitch."""
_WARP_KNEE_HZ = 4000.0


def envelopes(frames: Frames, f0_hz: Array, speaker_f0_hz: float, reference_db: float) -> Array:
    """(frames, BANDS): log10 power in mel bands, relative to `reference_db`.

    The spectrum is averaged over one f0, so that harmonics vanish. The bands are then stretched
    from the robot's tract to the size that the speaker's usual pitch suggests.
    """
    below = np.cumsum(np.pad(frames.power, ((0, 0), (1, 0))), axis=1, dtype=float)
    half_width = np.maximum(f0_hz, 100)[:, None] / BIN_HZ[1] / 2
    centres = np.arange(len(BIN_HZ)) + 0.5
    upper, lower = (_at(below, centres + side * half_width) for side in (1, -1))
    warp = round(float(speaker_f0_hz / MAN.f0_hz) ** _FORMANTS_PER_PITCH, 2)
    power = (upper - lower) / (2 * half_width) @ _bank(warp) / 10 ** (reference_db / 10)
    logs: Array = np.log10(power + 10**-RANGE_BELS)
    return logs.astype(np.float16)


def _at(rows: Array, places: Array) -> Array:
    """Linear interpolation along each row."""
    places = places.clip(0, rows.shape[1] - 1.001)
    whole = places.astype(int)
    before, after = (np.take_along_axis(rows, whole + step, axis=1) for step in (0, 1))
    values: Array = before + (after - before) * (places - whole)
    return values


@cache
def _bank(warp: float) -> Array:
    """(bins, BANDS) of triangles, scaled by `warp` up to the knee. The top edge is fixed."""
    knots_hz = np.array([0, _WARP_KNEE_HZ, _EDGES_HZ[-1]])
    edges_hz = np.interp(_EDGES_HZ, knots_hz, knots_hz * [1, warp, 1])
    bank = [np.interp(BIN_HZ, edges_hz[band : band + 3], [0, 1, 0]) for band in range(BANDS)]
    return np.array(bank).T
