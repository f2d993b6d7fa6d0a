"""The synthesizer's last stage: decimation to the audio rate, and a peak limiter."""

import numpy as np

from lallo.arrays import RATE_HZ, Array
from lallo.compiled import compiled

PEAK = 0.7
"""No sound of the voice goes beyond this fraction of full scale."""

_CUTOFF_HZ = 7400.0
_FILTER_SAMPLES = 16
_LOOK_AHEAD = 16
_RELEASE_S = 0.05
_ROUNDING = 1.000001


class OutputStage:
    """A decimating filter and a look-ahead limiter. Together they delay the sound by 1.5 ms."""

    def __init__(self, oversampling: int) -> None:
        self._oversampling = oversampling
        count = _FILTER_SAMPLES * oversampling
        time_s = (np.arange(count) - (count - 1) / 2) / (RATE_HZ * oversampling)
        taps = np.sinc(2 * _CUTOFF_HZ * time_s) * np.hamming(count)
        self._taps = (taps / taps.sum()).astype(np.float32)
        self._unfiltered = np.zeros(count - oversampling, np.float32)
        self._unplayed = np.zeros(_LOOK_AHEAD, np.float32)
        self._gain = 1.0

    def run(self, oversampled: Array) -> Array:
        """Audio for a whole number of milliseconds."""
        signal = np.concatenate([self._unfiltered, oversampled])
        self._unfiltered = signal[len(oversampled) :]
        audio = np.concatenate([self._unplayed, _decimate(signal, self._taps, self._oversampling)])
        self._gain = _limit(audio, self._gain)
        self._unplayed = audio[-_LOOK_AHEAD:].copy()
        return audio[:-_LOOK_AHEAD]


@compiled
def _decimate(signal: Array, taps: Array, factor: int) -> Array:
    audio = np.empty((len(signal) - len(taps)) // factor + 1, np.float32)
    for sample in range(len(audio)):
        audio[sample] = 0
    # One phase of the filter at a time, so that the long inner loop runs over adjacent samples.
    phased = np.empty(len(signal) // factor, np.float32)
    for phase in range(factor):
        for sample in range(len(phased)):
            phased[sample] = signal[np.uint32(sample * factor + phase)]
        for delay in range(_FILTER_SAMPLES):
            tap = taps[delay * factor + phase]
            for sample in range(len(audio)):
                audio[sample] += tap * phased[sample + delay]
    return audio


@compiled
def _limit(audio: Array, gain: float) -> float:
    """Turn down all but the last millisecond in place, in ramps that end before each peak."""
    recovery = _LOOK_AHEAD / (RATE_HZ * _RELEASE_S)
    for start in range(0, len(audio) - _LOOK_AHEAD, _LOOK_AHEAD):
        loudest = np.float32(0)
        for sample in range(2 * _LOOK_AHEAD):
            loudest = max(loudest, abs(audio[np.uint32(start + sample)]))
        peak = max(PEAK, float(loudest) * _ROUNDING)
        target = min(PEAK / peak, gain * (1 + recovery))
        slope = (target - gain) / _LOOK_AHEAD
        for sample in range(_LOOK_AHEAD):
            audio[np.uint32(start + sample)] *= gain + (sample + 1) * slope
        gain = target
    return gain
