"""Running estimates of the background noise, for the endpoint detector."""

import math
from collections import deque

import numpy as np

from lallo.arrays import Array
from lallo.hearing import mel
from lallo.hearing.frames import VOICED, Frames

QUIETEST_DB = -80.0

_BANK = mel.filter_bank(8, 120, 4000).astype(np.float32)
_CLEARLY_VOICED = 0.7
_WARM_UP_FRAMES = 4
"""Frames until the pitch window is full, and voicing can be trusted."""
_ASSUMED_SNR_DB = 12.0
"""Of a recording that starts within a vowel, until an unvoiced frame shows the floor."""
_HUM_FRAMES = 500
"""Frames after which an unbroken periodic sound is a machine's hum, and no held vowel."""
_HISTORY_FRAMES, _UPDATE_FRAMES = 400, 8
_LEAST_FRAMES = 120
"""A shorter history may be mostly one word, so its standard deviation is scaled down."""
_WIDEST_DB = 25.0
"""A frame this far above the history's 5th percentile is not counted as background."""
_HISS_BINS = slice(96, 240)
"""From 3 to 7.5 kHz."""
_HISS_ABOVE_DB, _HISS_RANGE_DB, _HISS_FADE_DB, _HISS_SDS = 8.0, 10.0, 0.4, 7.0
"""Hiss exceeds its floor by ABOVE and its median by SDS standard deviations, and lies within RANGE
of its peak, which falls by FADE each frame."""


class NoiseFloor:
    """The noise level in eight mel bands. It falls fast, and rises slowly, above all if voiced."""

    def __init__(self) -> None:
        self._floor: Array | None = None
        self._heard = 0
        self._periodic = 0

    def push(self, frames: Frames) -> Array:
        """(frames,): the signal-to-noise ratio in dB."""
        bands_db = 10 * np.log10(frames.power @ _BANK)
        floors_db = np.empty_like(bands_db)
        for row, voicing in enumerate(frames.voicing.tolist()):
            floors_db[row] = self._follow(bands_db[row], voicing)
        # A vowel fills few bands, and noise ripples in all: take the three that stand out most.
        excess_db = np.sort(bands_db - floors_db, axis=1)[:, -3:].mean(axis=1)
        return np.where(frames.level_db > QUIETEST_DB, excess_db, 0.0)

    def _follow(self, bands_db: Array, voicing: float) -> Array:
        self._periodic = self._periodic + 1 if voicing > VOICED else max(0, self._periodic - 20)
        self._heard += 1
        if self._heard <= _WARM_UP_FRAMES and voicing > _CLEARLY_VOICED:
            self._floor = None  # what passed for noise was a vowel's onset: the clip is cut tightly
        if self._floor is None:
            if voicing > _CLEARLY_VOICED and self._heard < _HUM_FRAMES:
                return bands_db - _ASSUMED_SNR_DB  # the recording opens in the middle of a vowel
            self._floor = bands_db.copy()
        rise = (
            0.05
            if not 0 < self._periodic < _HUM_FRAMES
            else 0.004
            if self._periodic < 30
            else 0.001
        )
        step_db = bands_db - self._floor
        self._floor += np.maximum(np.minimum(step_db, 12) * rise, 0) + 0.12 * np.minimum(step_db, 0)
        return self._floor


class LevelSpread:
    """The median and standard deviation of the background's amplitude, over the last 6 s.

    A crowd or a gearbox is often far above its own floor, and a fan never is. Both figures come
    from the 10th and 40th percentiles, which nearby speech hardly changes.
    """

    def __init__(self) -> None:
        self._levels_db: deque[float] = deque(maxlen=_HISTORY_FRAMES)
        self._count = 0
        self._median, self._sd = 1e-9, 0.0

    @property
    def is_known(self) -> bool:
        return self._count >= _LEAST_FRAMES

    def above_db(self, sds: float) -> float:
        return 20 * math.log10(self._median + sds * self._sd)

    def push(self, level_db: float, voicing: float) -> None:
        if voicing > _CLEARLY_VOICED:
            return
        self._levels_db.append(level_db)
        self._count += 1
        if not self._count % _UPDATE_FRAMES:
            ranked = np.sort(self._levels_db)
            count = np.searchsorted(ranked, ranked[len(ranked) // 20] + _WIDEST_DB)
            low, high = (10 ** (ranked[[count // 10, 2 * count // 5]] / 20)).tolist()
            # Of a Gaussian, these lie 1.28 and 0.25 standard deviations below the median.
            self._sd = (high - low) * min(self._count / _LEAST_FRAMES, 1)
            self._median = low + 1.25 * self._sd


class Hiss:
    """Finds fricatives and bursts by their high band: they can be fainter than a vowel's echo."""

    def __init__(self) -> None:
        self._floor_db, self._peak_db = np.inf, -np.inf
        self._spread = LevelSpread()

    def push(self, frames: Frames) -> list[bool]:
        found = []
        levels_db = 10 * np.log10(frames.power[:, _HISS_BINS].sum(axis=1))
        for level_db, voicing in zip(levels_db.tolist(), frames.voicing.tolist(), strict=True):
            self._spread.push(level_db, voicing)
            self._floor_db = min(self._floor_db + 0.1, max(level_db, QUIETEST_DB))
            self._peak_db = max(self._peak_db - _HISS_FADE_DB, level_db)
            least_db = max(self._floor_db + _HISS_ABOVE_DB, self._peak_db - _HISS_RANGE_DB)
            found.append(level_db > max(least_db, self._spread.above_db(_HISS_SDS)))
        return found
