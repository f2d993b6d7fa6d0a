"""Pitch by normalised autocorrelation (Boersma 1993), a frame at a time and with no look-ahead."""

import numpy as np

from lallo.arrays import RATE_HZ, Array

WINDOW = 640
FLOOR_HZ = 70
CEILING_HZ = 500

_FFT_SIZE = 1024
_HZ = np.fft.rfftfreq(_FFT_SIZE, 1 / RATE_HZ)[:192]
_BAND = (np.clip((_HZ - 40) / 60, 0, 1) * np.clip((3000 - _HZ) / 2000, 0, 1)).astype(np.float32)
_SMOOTH = np.exp(-0.5 * ((_HZ[:, None] - _HZ) / 200) ** 2).round(6).astype(np.float32)
_TAPER = np.hanning(WINDOW).astype(np.float32)
_LAGS = np.arange(RATE_HZ // CEILING_HZ - 1, RATE_HZ // FLOOR_HZ + 2)
_TAPER_ECHO = np.correlate(_TAPER, _TAPER, "full")[WINDOW - 1 + _LAGS] / (_TAPER @ _TAPER)
_TO_LAGS = (np.cos(2 * np.pi * np.outer(_HZ, _LAGS) / RATE_HZ) / _TAPER_ECHO).astype(np.float32)
"""The inverse transform at the lags that matter, with the taper's own fall-off undone."""
_WHITENING = 0.75
_OCTAVE_COST = 0.065


def pitch(windows: Array) -> tuple[Array, Array]:
    """The pitch in Hz and the periodicity of each row of `WINDOW` samples."""
    spectrum = np.fft.rfft(windows * _TAPER, _FFT_SIZE)[:, : len(_HZ)]
    power = spectrum.real**2 + spectrum.imag**2
    # Without whitening, one strong formant or a fan's rumble would pass for a period.
    flat = _BAND * power / (power @ _SMOOTH + 1e-12) ** _WHITENING
    echo = flat @ _TO_LAGS / (flat.sum(axis=1, keepdims=True) + 1e-9)

    before, here, after = echo[:, :-2], echo[:, 1:-1], echo[:, 2:]
    merit = np.minimum(here, 1) - _OCTAVE_COST * np.log2(_LAGS[1:-1], dtype=np.float32)
    best = np.where((here > before) & (here >= after), merit, -np.inf).argmax(axis=1)
    before, here, after = (side[np.arange(len(best)), best] for side in (before, here, after))
    shift = np.clip(0.5 * (before - after) / np.minimum(before - 2 * here + after, -1e-9), -1, 1)
    return RATE_HZ / (_LAGS[best + 1] + shift), np.clip(here, 0, 1)
