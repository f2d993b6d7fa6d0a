"""Spectra with the speaker's size taken out: higher voices come from shorter tracts."""

from functools import cache

import numpy as np

from lallo.arrays import Array
from lallo.hearing import mel
from lallo.hearing.frames import BIN_HZ

BANDS = 48
REFERENCE_HZ = 170.0
"""The pitch at which the frequency axis is left as it is."""

_LOW_HZ, _HIGH_HZ = 130.0, 5000.0
_WARP_STEP = 0.01
_COMPRESSION = 0.15
_RADIANS = (2 * np.pi * BIN_HZ).astype(np.float32)
_SHARPNESS = np.exp(-((BIN_HZ / 2500) ** 2)).astype(np.float32)
"""High harmonics are blurred by the pitch's own movement, so the sieve fades out."""


def sieve(f0_hz: Array, usual_hz: float | Array, on: bool = True) -> Array:
    """Weights (frames, bins) that keep a voice's harmonics, and drop the noise between them."""
    if not on:
        return np.ones((len(f0_hz), len(BIN_HZ)), np.float32)
    octaves = np.log2(f0_hz / usual_hz)
    detuning = octaves - np.rint(octaves)
    pitch_hz = usual_hz * 2 ** np.where(np.abs(detuning) < 0.43, detuning, 0)
    comb = np.maximum(np.cos(_RADIANS / pitch_hz.astype(np.float32)[:, None]), 0) ** 2
    weights: Array = _SHARPNESS * (comb - 0.5) + 0.52
    return weights


def warped(power: Array, log_warp: float | Array) -> Array:
    """Power in mel bands stretched by `exp(log_warp)`: one number, or one for each frame."""
    steps = np.rint(np.asarray(log_warp) / _WARP_STEP).astype(int)
    if steps.ndim == 0:
        return np.asarray(power @ _bank(int(steps)))
    bands = np.empty((len(power), BANDS), np.float32)
    for step in np.unique(steps).tolist():
        bands[steps == step] = power[steps == step] @ _bank(step)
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
