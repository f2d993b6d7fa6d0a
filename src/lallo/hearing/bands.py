"""Spectra with the speaker's size taken out: higher voices come from shorter tracts."""

from functools import cache

import numpy as np

from lallo.arrays import Array
from lallo.hearing import mel
from lallo.hearing.frames import BIN_HZ, Frames
from lallo.hearing.harmonics import phases

BANDS = 48
REGIONS = 12
"""Harmonicity is taken over wider regions, since a band may lie between two harmonics."""
REFERENCE_HZ = 170.0
"""The pitch at which the frequency axis is left as it is."""

_LOW_HZ, _HIGH_HZ = 130.0, 5000.0
_WARP_STEP = 0.01
_COMPRESSION = 0.15
_TO_REGIONS = np.arange(BANDS)[:, None] - (np.arange(REGIONS) + 0.5) * BANDS / REGIONS + 0.5
_TO_REGIONS = np.exp(-0.5 * (_TO_REGIONS / 3) ** 2).round(9).astype(np.float32)
_SHARPNESS = np.exp(-((BIN_HZ / 2500) ** 2)).astype(np.float32)
"""High harmonics are blurred by the pitch's own movement, so the sieve fades out."""


def heard(frames: Frames, usual_hz: float | Array, log_warp: float | Array) -> tuple[Array, Array]:
    """The log power in mel bands that are stretched by `exp(log_warp)`, and the harmonicity.

    A sieve keeps the voice's harmonics, and drops the noise between them. Harmonicity is 1 where
    all of a region's power lies on them, -1 where it lies between them, and 0 for a hiss.
    """
    comb = np.cos(phases(frames, usual_hz))
    teeth, gaps = np.maximum(comb, 0) ** 2, np.minimum(comb, 0) ** 2
    weights = np.stack([_SHARPNESS * (teeth - 0.5) + 0.52, teeth - gaps, teeth + gaps + 0.04], 1)
    sieved, difference, total = _warped(smoothed(frames.power[:, None] * weights), log_warp)
    return np.log(sieved), (difference @ _TO_REGIONS) / (total @ _TO_REGIONS)


def _warped(power: Array, log_warp: float | Array) -> Array:
    """From (frames, kinds, bins) to (kinds, frames, bands), by one warp or one for each frame."""
    steps = np.broadcast_to(np.rint(np.divide(log_warp, _WARP_STEP)).astype(int), len(power))
    bands = np.empty((power.shape[1], len(power), BANDS), np.float32)
    for step in set(steps.tolist()):
        bands[:, steps == step] = power[steps == step].swapaxes(0, 1) @ _bank(step)
    return bands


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
