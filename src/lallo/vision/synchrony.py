"""Audiovisual synchrony: the product of the changes in mouth opening and in sound level."""

import math

import numpy as np

from lallo.arrays import RATE_HZ, Array

WINDOW_S = 0.04
_TAPER = np.hanning(round(WINDOW_S * RATE_HZ)) ** 0.5
_FORMANTS = slice(round(500 * WINDOW_S), round(3000 * WINDOW_S))
"""The bins whose level rises as the mouth opens. Lower ones are loud in a hum too."""
_LOUD, _RANGE = 1e-2, 1e-3
"""Shares of the recent peak power: speech is above the first, and the second is a noise floor."""
_QUICK_S, _SLOW_S, _PEAK_S = 0.06, 1.0, 2.0
_STEADY_DB, _STILL = 1.5, 0.004
"""RMS change at rest: of a steady noise's level in dB, and of sqrt(opening) of a still mouth."""
_MOVEMENT_WEIGHT = 0.6
"""Any movement during speech counts too, for a film whose sound is out of step."""


class Change:
    """A signal's normalised change: value = d / sqrt(mean(d²) + least²), within ±2.5.

    d is the signal minus its mean over the last 60 ms, and mean(d²) is over the last second.
    """

    def __init__(self, least: float) -> None:
        self.value = 0.0
        self._least_square = least**2
        self._mean: float | None = None
        self._square = 0.0

    @property
    def activity(self) -> float:
        """From 0 for a steady signal to 1."""
        return 1 - self._least_square / max(self._square, self._least_square)

    def push(self, signal: float | None, step_s: float) -> None:
        """`signal` is None where it is missing."""
        change = 0.0 if signal is None or self._mean is None else signal - self._mean
        self._mean = None if signal is None else signal - change * math.exp(-step_s / _QUICK_S)
        self._square += (change**2 - self._square) * -math.expm1(-step_s / _SLOW_S)
        self.value = max(-2.5, min(2.5, change / math.sqrt(self._square + self._least_square)))


class MouthChange(Change):
    def __init__(self) -> None:
        super().__init__(_STILL)

    def see(self, opening: float | None, step_s: float) -> None:
        self.push(None if opening is None else math.sqrt(opening + 0.002), step_s)


class SoundChange(Change):
    def __init__(self) -> None:
        super().__init__(_STEADY_DB)
        self.end_s = -math.inf
        """When the sound that has come so far ends."""
        self.is_loud = False
        """Whether the level is changing, and is now within 20 dB of its recent peak."""
        self._samples: Array = np.zeros(0, np.float32)
        self._peak = 0.0

    def hear(self, samples: Array, time_s: float) -> None:
        joins = abs(time_s - self.end_s) < WINDOW_S
        self._samples = np.append(self._samples[-2 * RATE_HZ :], samples) if joins else samples
        self.end_s = time_s + len(samples) / RATE_HZ

    def move_to(self, time_s: float, step_s: float) -> None:
        first = len(self._samples) - (self.end_s - time_s + WINDOW_S / 2) * RATE_HZ
        if not 0 <= first <= len(self._samples) - len(_TAPER):
            self.push(None, step_s)
            self.is_loud = False
            return
        spectrum = np.fft.rfft(self._samples[int(first) :][: len(_TAPER)] * _TAPER)[_FORMANTS]
        power = float(np.vdot(spectrum, spectrum).real)
        self._peak = max(power, self._peak * math.exp(-step_s / _PEAK_S))
        self.push(10 * math.log10(power + _RANGE * self._peak + 1e-5), step_s)
        self.is_loud = self.activity > 0 and power > _LOUD * self._peak


def synchrony(mouth: Change, sound: SoundChange) -> float:
    """High for the mouth that speaks, and near 0 for a still one or in silence."""
    together = mouth.value * sound.value if sound.activity else 0.0
    if not sound.is_loud:
        return together
    return max(0.0, together + _MOVEMENT_WEIGHT * abs(mouth.value) * sound.activity)
