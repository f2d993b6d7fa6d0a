"""From a stream of samples to frames."""

import numpy as np
from numpy.lib.stride_tricks import as_strided

from lallo.arrays import RATE_HZ, Array
from lallo.hearing import mel, pitch
from lallo.hearing.fourier import power_of, spectra
from lallo.hearing.frames import (
    BIN_HZ,
    CEPSTRA,
    FFT_SIZE,
    FRAME,
    HOP,
    SILENCE_DB,
    Frames,
)

_MFCC_BANDS = 26
_BANK = mel.filter_bank(_MFCC_BANDS, 0, RATE_HZ / 2).astype(np.float32)
_COSINES = mel.cosines(_MFCC_BANDS, CEPSTRA).astype(np.float32)
_TAPER = np.hamming(FRAME)
# Scaled so that the bins of a frame add up to its mean square.
_TAPER = (_TAPER * np.sqrt(2 * FFT_SIZE / (_TAPER @ _TAPER))).astype(np.float32)
_ABOVE_HUM = int(np.searchsorted(BIN_HZ, 100))
_LEAST_POWER = 10 ** (SILENCE_DB / 10) / len(BIN_HZ)
_BATCH = 256
"""Frames analysed at once: few enough to stay in the processor's cache."""


class FrontEnd:
    """Gives the same frames however the stream is cut into blocks."""

    def __init__(self) -> None:
        # The pitch window ends with its frame, and so reaches further into the past.
        self._pending = np.zeros(pitch.WIDE.window - FRAME, np.float32)
        self._count = 0

    def push(self, audio: Array) -> Frames:
        """The frames that these samples complete, timed from the first sample ever pushed."""
        samples = np.concatenate([self._pending, audio], dtype=np.float32)
        if len(samples) < pitch.WIDE.window:
            self._pending = samples
            return Frames.empty()
        first, count = self._count, (len(samples) - pitch.WIDE.window) // HOP + 1
        windows = as_strided(
            samples, (count, pitch.WIDE.window), (HOP * samples.itemsize, samples.itemsize)
        )
        self._count += count
        self._pending = samples[count * HOP :].copy()
        return Frames.joined(
            [_analyse(windows[at : at + _BATCH], first + at) for at in range(0, count, _BATCH)]
        )


def frames_of(audio: Array) -> Frames:
    return FrontEnd().push(audio)


def _analyse(windows: Array, first: int) -> Frames:
    windows = windows - windows[:, -FRAME:].sum(axis=1, keepdims=True) / FRAME
    power = power_of(spectra(windows[:, -FRAME:], FFT_SIZE, _TAPER)) + _LEAST_POWER
    f0_hz, voicing = pitch.SPEAKING(windows)
    wide_f0_hz, wide_voicing = pitch.WIDE(windows)
    return Frames(
        time_s=((first + np.arange(len(windows))) * HOP + FRAME / 2) / RATE_HZ,
        mfcc=np.log(power @ _BANK) @ _COSINES,
        level_db=10 * np.log10(power[:, _ABOVE_HUM:].sum(axis=1)),
        f0_hz=f0_hz,
        voicing=voicing,
        spectrum=10 * np.log10(power),
        wide_f0_hz=wide_f0_hz,
        wide_voicing=wide_voicing,
    )
