"""Pitch by normalised autocorrelation (Boersma 1993), a frame at a time and with no look-ahead."""

import numpy as np

from lallo.arrays import RATE_HZ, Array
from lallo.hearing.fourier import power_of, spectra

WINDOW = 800
FLOOR_HZ = 48
CEILING_HZ = 850

_FFT_SIZE = 1024
_HZ = np.fft.rfftfreq(_FFT_SIZE, 1 / RATE_HZ)[:192]
_BAND = (np.clip((_HZ - 40) / 60, 0, 1) * np.clip((3000 - _HZ) / 2000, 0, 1)).astype(np.float32)
_KNOTS_HZ = np.arange(-300, 3400, 150)
_GATHER = np.exp(-(((_HZ[:, None] - _KNOTS_HZ) / 200) ** 2)).round(6).astype(np.float32)
_SPREAD = np.ascontiguousarray(_GATHER.T / (_GATHER @ _GATHER.T).max())
"""To a few knots and back: a Gaussian of 200 Hz, at a quarter of the cost."""
_TAPER = _FFT_SIZE * np.hanning(WINDOW).astype(np.float32)
_LAGS = np.arange(RATE_HZ // CEILING_HZ - 1, RATE_HZ // FLOOR_HZ + 2)
_TAPER_ECHO = np.correlate(_TAPER, _TAPER, "full")[WINDOW - 1 + _LAGS] / (_TAPER @ _TAPER)
_COSINES = np.cos(2 * np.pi * np.outer(_HZ, _LAGS) / RATE_HZ).round(9)  # subnormals are slow
_TO_LAGS = (_COSINES / _TAPER_ECHO).astype(np.float32)
"""The inverse transform at the lags that matter, with the taper's own fall-off undone."""
_FAVOUR = 4 - 0.065 * np.log2(_LAGS[1:-1], dtype=np.float32)
"""Each octave lower costs a little. The offset puts every peak above the lags that are none."""


def pitch(windows: Array) -> tuple[Array, Array]:
    """The pitch in Hz and the periodicity of each row of `WINDOW` samples."""
    power = power_of(spectra(windows, _FFT_SIZE, _TAPER)[:, : len(_HZ)])
    # Without whitening, one strong formant or a fan's rumble would pass for a period.
    root = np.sqrt(power @ _GATHER @ _SPREAD + 1e-12)
    flat = _BAND * power / (root * np.sqrt(root))
    echo = flat / (flat.sum(axis=1, keepdims=True) + 1e-9) @ _TO_LAGS
    here = echo[:, 1:-1]
    is_peak = (here > echo[:, :-2]) & (here >= echo[:, 2:])
    best = (is_peak * (np.minimum(here, 1) + _FAVOUR)).argmax(axis=1)
    before, here, after = echo[np.arange(len(best)), best + np.arange(3)[:, None]]
    shift = (0.5 * (before - after) / np.minimum(before - 2 * here + after, -1e-9)).clip(-1, 1)
    return RATE_HZ / np.add(_LAGS[best + 1], shift, dtype=np.float32), here.clip(0, 1)
