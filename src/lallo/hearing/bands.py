"""Spectra with the speaker's size taken out: higher voices come from shorter tracts."""

from functools import cache

import numpy as np

from lallo.arrays import Array
from lallo.hearing import mel

BANDS = 48
REFERENCE_HZ = 170.0
"""The pitch at which the frequency axis is left as it is."""

_LOW_HZ, _HIGH_HZ = 130.0, 5000.0
_WARP_STEP = 0.01
_COMPRESSION = 0.15


def log_bands(power: Array, log_warp: float | Array) -> Array:
    """Log power in mel bands stretched by `exp(log_warp)`: one number, or one for each frame."""
    steps = np.rint(np.asarray(log_warp) / _WARP_STEP).astype(int)
    if steps.ndim == 0:
        bands = power @ _bank(int(steps))
    else:
        bands = np.empty((len(power), BANDS), np.float32)
        for step in np.unique(steps).tolist():
            bands[steps == step] = power[steps == step] @ _bank(step)
    logs: Array = np.log(bands)
    return logs


def shapes(logs: Array) -> Array:
    """Each band relative to the strongest, by a power law that leaves noisy valleys flat."""
    shape: Array = 3 * np.exp(_COMPRESSION * (logs - logs.max(axis=1, keepdims=True))) - 1.3
    return shape


def smoothed(values: Array) -> Array:
    """Each frame averaged with its two neighbours."""
    padded = np.concatenate([values[:1], values, values[-1:]])
    mean: Array = (padded[:-2] + padded[1:-1] + padded[2:]) / 3
    return mean


@cache
def _bank(step: int) -> Array:
    bank = mel.filter_bank(BANDS, _LOW_HZ, _HIGH_HZ, np.exp(step * _WARP_STEP))
    normalised: Array = (bank / bank.sum(axis=0)).astype(np.float32)
    return normalised
