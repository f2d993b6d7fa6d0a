"""What the default map listens to: in a whole vowel, and in the recent past of one frame."""

from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from lallo.arrays import Array
from lallo.hearing import bands, mel
from lallo.hearing.frames import Frames
from lallo.hearing.nucleus import Nucleus, sonority_db
from lallo.learning.resonance_ear import ResonanceEar
from lallo.learning.settings import Settings

_TERMS = 10
_COSINES = mel.cosines(bands.BANDS, _TERMS)
_QUALITIES = 3 + _TERMS
_MOMENTS = np.array([0.5, 0.2, 0.8])
_PAST = 20

VOWEL_CUES = 2 + len(_MOMENTS) * _QUALITIES
FRAME_CUES = 2 + 3 * _QUALITIES
RESONANCES = slice(0, 2)
"""In both kinds of cues: log F1 and F2, at the middle of the vowel or at the frame."""
LOOK_AHEAD = 2
"""Frames. With half a frame's length, that is 45 ms."""
HISTORY = 2 * _PAST + 2
"""A frame's cues depend on no more than this many earlier frames."""


def qualities(
    ear: ResonanceEar, settings: Settings, power: Array, f0_hz: float | Array, stretch: float = 0.0
) -> tuple[Array, Array]:
    """Each frame's resonances and spectral shape, and how unsure the ear is of the resonances."""
    log_pitch = np.log(f0_hz / bands.REFERENCE_HZ)
    logs = bands.log_bands(bands.smoothed(power), settings.pitch_exponent * log_pitch + stretch)
    shapes = bands.shapes(logs)
    heard, doubt = ear(shapes, np.broadcast_to(log_pitch, len(shapes)))
    return np.hstack([heard, shapes @ _COSINES]), doubt


def vowel_cues(quality: Array, vowel: Nucleus, settings: Settings) -> Array:
    """The quality at the middle, start and end; then the log duration and pitch."""
    frames = quality[vowel.rows]
    cues = np.append(_windows(len(frames)) @ frames, np.log([len(frames), vowel.f0_hz]))
    if not settings.movement:
        cues[_QUALITIES:-1] = 0
    return cues


def frame_cues(
    ear: ResonanceEar, settings: Settings, frames: Frames, stretch: float = 0.0
) -> tuple[Array, Array]:
    """For each frame: the quality now, since the vowel began, and as it began; its age and pitch.

    Also returns the ear's doubt.
    """
    sonority = _recent(sonority_db(frames), -999.0)
    share = np.clip(1 + (sonority - sonority.max(axis=1, keepdims=True)) / 12, 0, 0.6) / 0.6
    f0_hz = _weighted_medians(_recent(frames.f0_hz, 1.0), share)
    quality, doubt = qualities(ear, settings, frames.power, f0_hz, stretch)

    age = np.cumsum(share, axis=1)
    now = (share + 0.01) * np.exp(0.5 * np.arange(1 - _PAST, 1))
    weights = np.stack([now, share, share * np.exp(-age / 3)], axis=1)
    weights /= weights.sum(axis=2, keepdims=True)
    past = sliding_window_view(np.vstack([np.zeros((_PAST - 1, _QUALITIES)), quality]), _PAST, 0)
    weights[:, 0] *= sonority > -999
    weights[:, 0] /= weights[:, 0].sum(axis=1, keepdims=True)
    pooled = (weights @ past.mT).reshape(len(frames), -1)
    cues = np.column_stack([pooled, np.log(age[:, -1]), np.log(f0_hz)])
    if not settings.movement:
        cues[:, _QUALITIES:-1] = 0
    ahead = np.minimum(np.arange(len(frames)) + LOOK_AHEAD - 1, len(frames) - 1)
    return cues[ahead], doubt[ahead]


def _recent(values: Array, before: float) -> Array:
    return sliding_window_view(np.append(np.full(_PAST - 1, before), values), _PAST)


def _weighted_medians(values: Array, weights: Array) -> Array:
    order, rows = values.argsort(axis=1), np.arange(len(values))
    below = np.take_along_axis(weights, order, axis=1).cumsum(axis=1)
    medians: Array = values[rows, order[rows, (below < below[:, -1:] / 2).sum(axis=1)]]
    return medians


@lru_cache(maxsize=128)
def _windows(count: int) -> Array:
    when = (np.arange(count) + 0.5) / count
    windows: Array = np.exp(-0.5 * ((when - _MOMENTS[:, None]) / 0.1) ** 2)
    windows /= windows.sum(axis=1, keepdims=True)
    return windows
