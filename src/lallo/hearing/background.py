"""What the room sounds like when nobody near is speaking."""

import math
from collections import deque

import numpy as np

from lallo.arrays import Array
from lallo.hearing import mel
from lallo.hearing.frames import VOICED, Frames

QUIETEST_DB = -80.0

_BANK = mel.filter_bank(8, 120, 4000).astype(np.float32)
_CLEARLY_VOICED = 0.7
_OPENING = 4
"""Frames until the pitch window is full, and voicing can be trusted."""
_OPENING_DB = 12.0
_HUM = 500
"""Frames after which an unbroken periodic sound is a machine's hum, and no held vowel."""
_HISTORY, _UPDATE_EVERY = 400, 8
_LEAST_HISTORY = 120
"""A shorter history may be mostly one word, so its spread counts for less."""
_WIDEST_DB = 25.0
"""A frame this far above the background's quiet moments is no part of it."""
_HISS_BINS = slice(96, 240)
"""From 3 to 7.5 kHz."""
_HISS_ABOVE_DB, _HISS_RANGE_DB, _HISS_FADE_DB, _HISS_SDS = 8.0, 10.0, 0.4, 7.0


class NoiseFloor:
    """Follows the background in eight bands: quickly, except under a voice."""

    def __init__(self) -> None:
        self._floor: Array | None = None
        self._heard = 0
        self._periodic = 0

    def push(self, frames: Frames) -> Array:
        """How far each frame stands above the background, in dB."""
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
        if self._heard <= _OPENING and voicing > _CLEARLY_VOICED:
            self._floor = None  # what passed for noise was a vowel's onset: the clip is cut tightly
        if self._floor is None:
            if voicing > _CLEARLY_VOICED and self._heard < _HUM:
                return bands_db - _OPENING_DB  # the recording opens in the middle of a vowel
            self._floor = bands_db.copy()
        rise = 0.05 if not 0 < self._periodic < _HUM else 0.004 if self._periodic < 30 else 0.001
        step_db = bands_db - self._floor
        self._floor += np.maximum(np.minimum(step_db, 12) * rise, 0) + 0.12 * np.minimum(step_db, 0)
        return self._floor


class LevelSpread:
    """The median and standard deviation of the background's amplitude, over the last 6 s.

    A crowd or a gearbox is often far above its own floor, and a fan never is. Both figures come
    from the lower quantiles, which a near voice leaves as they are.
    """

    def __init__(self) -> None:
        self._levels_db: deque[float] = deque(maxlen=_HISTORY)
        self._count = 0
        self._median, self._sd = 1e-9, 0.0

    @property
    def is_known(self) -> bool:
        return self._count >= _LEAST_HISTORY

    def above_db(self, sds: float) -> float:
        return 20 * math.log10(self._median + sds * self._sd)

    def push(self, level_db: float, voicing: float) -> None:
        if voicing > _CLEARLY_VOICED:
            return
        self._levels_db.append(level_db)
        self._count += 1
        if not self._count % _UPDATE_EVERY:
            ranked = np.sort(self._levels_db)
            count = np.searchsorted(ranked, ranked[len(ranked) // 20] + _WIDEST_DB)
            low, high = (10 ** (ranked[[count // 10, 2 * count // 5]] / 20)).tolist()
            # Of a Gaussian, these lie 1.28 and 0.25 standard deviations below the median.
            self._sd = (high - low) * min(self._count / _LEAST_HISTORY, 1)
            self._median = low + 1.25 * self._sd


class Hiss:
    """Finds fricatives and bursts. They can be fainter than a vowel's echo, but are sharper."""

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
