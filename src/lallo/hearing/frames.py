"""The acoustic analysis of each frame, every 15 ms. FRAME and HOP are in samples."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np

from lallo.arrays import RATE_HZ, Array

FRAME = 480
HOP = 240
HOP_S = HOP / RATE_HZ
FFT_SIZE = 512
BIN_HZ = np.fft.rfftfreq(FFT_SIZE, 1 / RATE_HZ)
"""The frequency of each column of `Frames.spectrum`."""
CEPSTRA = 12
SILENCE_DB = -120.0
VOICED = 0.45
"""A frame whose voicing is above this has a pitch."""


@dataclass(frozen=True)
class Frames:
    """Consecutive 30 ms frames that overlap by half. Every field has one row a frame."""

    time_s: Array
    """The centre of each frame."""
    mfcc: Array
    level_db: Array
    """Power above 100 Hz, relative to full scale."""
    f0_hz: Array
    """The likeliest pitch, which means something only where `voiced`."""
    voicing: Array
    """Periodicity, from 0 to 1."""
    spectrum: Array
    """Power in dB at each of `BIN_HZ`."""
    wide_f0_hz: Array
    """Searched from 48 to 850 Hz, where `f0_hz` is from 70 to 500 Hz."""
    wide_voicing: Array

    @staticmethod
    def empty() -> "Frames":
        none = np.zeros(0, np.float32)
        wide = (np.zeros((0, width), np.float32) for width in (CEPSTRA, len(BIN_HZ)))
        return Frames(np.zeros(0), next(wide), none, none, none, next(wide), none, none)

    @staticmethod
    def joined(parts: Sequence["Frames"]) -> "Frames":
        if len(parts) < 2:
            return parts[0] if parts else Frames.empty()
        return Frames(*(np.concatenate([getattr(part, name) for part in parts]) for name in _NAMES))

    def __len__(self) -> int:
        return len(self.time_s)

    def __getitem__(self, rows: slice | Array) -> "Frames":
        return Frames(*(getattr(self, name)[rows] for name in _NAMES))

    def shifted(self, by_s: float) -> "Frames":
        return replace(self, time_s=self.time_s + by_s)

    @property
    def voiced(self) -> Array:
        return self.voicing > VOICED

    @cached_property
    def power(self) -> Array:
        power: Array = np.exp(self.spectrum * np.float32(np.log(10) / 10))
        return power


_NAMES = [field.name for field in fields(Frames)]


def smoothed(values: Array) -> Array:
    """Each frame averaged with its two neighbours."""
    padded = np.concatenate([values[:1], values, values[-1:]])
    mean: Array = (padded[:-2] + padded[1:-1] + padded[2:]) / 3
    return mean
