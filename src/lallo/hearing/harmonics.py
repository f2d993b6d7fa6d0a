"""One pitch for a stretch of frames, and where its harmonics lie in each of them."""

import numpy as np

from lallo.arrays import Array
from lallo.hearing.frames import BIN_HZ, Frames

RADIANS = (2 * np.pi * BIN_HZ).astype(np.float32)
_RESOLVED = (BIN_HZ > 80) & (BIN_HZ < 1500)
_LOW_VOICE_HZ = 160.0
_MOSTLY_EVEN = 0.55
"""Evenness is 1 with only even harmonics, and -1 with only odd ones. Above this, f0 is doubled."""


def usual_pitch_hz(frames: Frames) -> float:
    """The median f0, weighted by voicing cubed so that echo and noise count for little."""
    f0_hz = float(weighted_medians(frames.f0_hz[None], frames.voicing[None] ** 3)[0])
    if f0_hz > _LOW_VOICE_HZ:
        return f0_hz
    # Another voice an octave below halves the pitch that is found, but fills few odd harmonics.
    phase = phases(frames, f0_hz)[:, _RESOLVED]
    amplitudes = np.sqrt(frames.power[:, _RESOLVED]) * np.maximum(np.cos(phase), 0) ** 2
    evenness = np.average(np.cos(phase / 2), weights=amplitudes)
    return 2 * f0_hz if evenness > _MOSTLY_EVEN else f0_hz


def phases(frames: Frames, usual_hz: float | Array) -> Array:
    """(frames, bins): 2π f / f0, with each frame's f0 moved to the octave of `usual_hz`."""
    octaves = np.log2(frames.f0_hz / usual_hz)
    detuning = octaves - np.rint(octaves)
    pitch_hz = usual_hz * 2 ** np.where(np.abs(detuning) < 0.43, detuning, 0)
    radians: Array = RADIANS / pitch_hz.astype(np.float32)[:, None]
    return radians


def weighted_medians(values: Array, weights: Array) -> Array:
    """(rows,): the weighted median of each row."""
    order, rows = values.argsort(axis=1), np.arange(len(values))
    below = np.take_along_axis(weights, order, axis=1).cumsum(axis=1)
    medians: Array = values[rows, order[rows, (below < below[:, -1:] / 2).sum(axis=1)]]
    return medians
