"""What the default map listens to: in a whole vowel, and in the recent past of one frame."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from lallo.arrays import Array
from lallo.hearing import bands, mel
from lallo.hearing.bands import BANDS, REFERENCE_HZ
from lallo.hearing.endpoints import Utterance
from lallo.hearing.frames import Frames
from lallo.hearing.harmonics import weighted_medians
from lallo.hearing.nucleus import nucleus, sonority_db
from lallo.learning.resonance_ear import ResonanceEar
from lallo.learning.settings import Settings

_TERMS = 16
_COSINES = mel.cosines(BANDS, _TERMS).astype(np.float32)
_MOMENTS = np.array([0.5, 0.13, 0.87])
_PAST = 20

IS_RESONANCE = np.append(np.tile(np.arange(3 + _TERMS) < 3, 3), [False, False])
IS_SHAPE = np.append(np.tile(np.arange(3 + _TERMS) >= 3, 3), [False, False])
"""Both kinds of cues are three times (F1, F2, F3, spectral shape), then a duration and a pitch."""
RESONANCES = slice(0, 2)
"""Log F1 and F2, at the middle of the vowel or at the frame."""
LOOK_AHEAD = 2
"""Frames. With half a frame's length, that is 45 ms."""
HISTORY = 2 * _PAST + 2
"""A frame's cues depend on no more than this many earlier frames."""


@dataclass(frozen=True)
class Listening:
    """`stretch` is the log of a factor on the frequency axis, which imagines another tract.

    Cues come with the ear's doubt of each resonance among them.
    """

    settings: Settings
    ear: ResonanceEar

    def qualities(
        self, frames: Frames, f0_hz: float | Array, stretch: float = 0.0
    ) -> tuple[Array, Array]:
        """Each frame's resonances and spectral shape, and the ear's doubt of the resonances."""
        log_pitch = np.log(f0_hz / REFERENCE_HZ)
        warp = self.settings.pitch_exponent * log_pitch + stretch
        logs, harmonicity = bands.heard(frames, f0_hz, warp)
        shapes = bands.shapes(logs)
        harmonicity *= self.settings.harmonicity
        resonances, doubt = self.ear(shapes, np.broadcast_to(log_pitch, len(logs)), harmonicity)
        return np.hstack([resonances, shapes @ _COSINES]), doubt

    def vowel_cues(self, utterance: Utterance, stretch: float = 0.0) -> tuple[Array, Array]:
        """One row: a vowel's quality at three moments, with its log duration and pitch."""
        vowel = nucleus(utterance)
        quality, doubt = self.qualities(utterance.frames[vowel.rows], vowel.f0_hz, stretch)
        length_and_pitch = np.log([[len(quality), vowel.f0_hz / REFERENCE_HZ]])
        return self._cues(_windows(len(quality))[None], quality, doubt, length_and_pitch)

    def frame_cues(self, frames: Frames, stretch: float = 0.0) -> tuple[Array, Array]:
        """Each frame's quality now, since its vowel began, and as it began."""
        sonority = _recent(sonority_db(frames), -np.inf)
        share = np.clip((sonority - sonority.max(axis=1, keepdims=True) + 12) / 7, 0, 1)
        f0_hz = weighted_medians(_recent(frames.f0_hz, 1.0), share)
        quality, doubt = self.qualities(frames, f0_hz, stretch)
        age = np.cumsum(share, axis=1)
        now = (share + 0.01 * np.isfinite(sonority)) * np.exp(0.5 * np.arange(1 - _PAST, 1))
        cues, doubt = self._cues(
            np.stack([now, share, share * np.exp(-age / 3)], axis=1),
            _recent(quality, 0.0).mT,
            _recent(doubt, 1.0).mT,
            np.log(np.column_stack([age[:, -1], f0_hz / REFERENCE_HZ])),
        )
        # Smoothing has already looked one frame ahead.
        ahead = np.minimum(np.arange(len(frames)) + LOOK_AHEAD - 1, len(frames) - 1)
        return cues[ahead], doubt[ahead]

    def _cues(
        self, weights: Array, quality: Array, doubt: Array, length_and_pitch: Array
    ) -> tuple[Array, Array]:
        """Three means over the frames, in which a resonance counts as much as it is sure."""
        weights, sureness = weights / weights.sum(axis=2, keepdims=True), doubt**-2
        mean_sureness = weights @ sureness
        resonances = weights @ (sureness * quality[..., :3]) / mean_sureness
        means = np.concatenate([resonances, weights @ quality[..., 3:]], axis=2)
        cues = np.hstack([means.reshape(len(means), -1), length_and_pitch])
        if not self.settings.movement:
            cues[:, 3 + _TERMS : -1] = 0
        return cues, mean_sureness.reshape(len(means), -1) ** -0.5


def _recent(values: Array, before: float) -> Array:
    """Each row's last `_PAST` rows, oldest first, along a new last axis."""
    padding = np.full((_PAST - 1, *values.shape[1:]), before)
    return sliding_window_view(np.concatenate([padding, values]), _PAST, axis=0)


@lru_cache(maxsize=128)
def _windows(count: int) -> Array:
    when = (np.arange(count) + 0.5) / count
    windows: Array = np.exp(-0.5 * ((when - _MOMENTS[:, None]) / 0.12) ** 2)
    return windows
