"""From a stream of samples to frames."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from lallo.arrays import RATE_HZ, Array
from lallo.hearing import mel, pitch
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
_BANK = mel.filter_bank(_MFCC_BANDS, 0, RATE_HZ / 2)
_COSINES = mel.cosines(_MFCC_BANDS, CEPSTRA)
_TAPER = np.hamming(FRAME)
# Scaled so that the bins of a frame add up to its mean square.
_TAPER = (_TAPER * np.sqrt(2 / (FFT_SIZE * _TAPER @ _TAPER))).astype(np.float32)
_ABOVE_HUM = int(np.searchsorted(BIN_HZ, 100))
_LEAST_POWER = 10 ** (SILENCE_DB / 10) / len(BIN_HZ)
_BATCH = 256
"""Frames analysed at once: few enough to stay in the processor's cache."""


class FrontEnd:
    """Gives the same frames however the stream is cut into blocks."""

    def __init__(self) -> None:
        # The pitch window ends with its frame, and so reaches further into the past.
        self._pending = np.zeros(pitch.WINDOW - FRAME, np.float32)
        self._count = 0

    def push(self, audio: Array) -> Frames:
        """The frames that these samples complete, timed from the first sample ever pushed."""
        samples = np.concatenate([self._pending, audio], dtype=np.float32)
        if len(samples) < pitch.WINDOW:
            self._pending = samples
            return Frames.empty()
        windows = sliding_window_view(samples, pitch.WINDOW)[::HOP]
        first, count = self._count, len(windows)
        self._count += count
        self._pending = samples[count * HOP :].copy()
        return Frames.joined(
            [_analyse(windows[at : at + _BATCH], first + at) for at in range(0, count, _BATCH)]
        )


def frames_of(audio: Array) -> Frames:
    return FrontEnd().push(audio)


def _analyse(windows: Array, first: int) -> Frames:
    frames = windows[:, -FRAME:]
    offset = frames.mean(axis=1, keepdims=True)
    spectrum = np.fft.rfft((frames - offset) * _TAPER, FFT_SIZE)
    power = spectrum.real**2 + spectrum.imag**2 + np.float32(_LEAST_POWER)
    f0_hz, voicing = pitch.pitch(windows - offset)
    return Frames(
        time_s=((first + np.arange(len(frames))) * HOP + FRAME / 2) / RATE_HZ,
        mfcc=(np.log(power @ _BANK) @ _COSINES).astype(np.float32),
        level_db=10 * np.log10(power[:, _ABOVE_HUM:].sum(axis=1)),
        f0_hz=f0_hz.astype(np.float32),
        voicing=voicing.astype(np.float32),
        spectrum=10 * np.log10(power),
    )
