"""Pitch by normalised autocorrelation (Boersma 1993), a frame at a time and with no look-ahead."""

import numpy as np

from lallo.arrays import RATE_HZ, Array
from lallo.hearing.fourier import power_of, spectra

_FFT_SIZE = 1024
_HZ = np.fft.rfftfreq(_FFT_SIZE, 1 / RATE_HZ)[:192]
_BAND = (np.clip((_HZ - 40) / 60, 0, 1) * np.clip((3000 - _HZ) / 2000, 0, 1)).astype(np.float32)
_KNOTS_HZ = np.arange(-300, 3400, 150)
_GATHER = np.exp(-(((_HZ[:, None] - _KNOTS_HZ) / 200) ** 2)).round(6).astype(np.float32)
_SPREAD = np.ascontiguousarray(_GATHER.T / (_GATHER @ _GATHER.T).max())
"""`@ _GATHER @ _SPREAD` smooths a spectrum by a Gaussian of 200 Hz, at a quarter of the cost."""


class Pitch:
    """Searches from `floor_hz` to `ceiling_hz`, in windows of `window` samples."""

    def __init__(self, window: int, floor_hz: int, ceiling_hz: int) -> None:
        self.window, self.floor_hz, self.ceiling_hz = window, floor_hz, ceiling_hz
        self._taper = taper = _FFT_SIZE * np.hanning(window).astype(np.float32)
        self._lags = lags = np.arange(RATE_HZ // ceiling_hz - 1, RATE_HZ // floor_hz + 2)
        taper_acf = np.correlate(taper, taper, "full")[window - 1 + lags] / (taper @ taper)
        cosines = np.cos(2 * np.pi * np.outer(_HZ, lags) / RATE_HZ).round(9)  # subnormals are slow
        # The inverse transform at the searched lags, divided by the taper's autocorrelation.
        self._to_lags = (cosines / taper_acf).astype(np.float32)
        # Boersma's octave cost, 0.065. The 4 keeps peaks above the other lags, which score 0.
        self._octave_bonus = 4 - 0.065 * np.log2(lags[1:-1], dtype=np.float32)

    def __call__(self, windows: Array) -> tuple[Array, Array]:
        """The pitch in Hz and the periodicity at the end of each row of samples."""
        latest = windows[:, -self.window :]
        power = power_of(spectra(latest, _FFT_SIZE, self._taper)[:, : len(_HZ)])
        # Without whitening, one strong formant or a fan's rumble would pass for a period.
        root = np.sqrt(power @ _GATHER @ _SPREAD + 1e-12)
        flat = _BAND * power / (root * np.sqrt(root))
        correlation = flat / (flat.sum(axis=1, keepdims=True) + 1e-9) @ self._to_lags
        here = correlation[:, 1:-1]
        is_peak = (here > correlation[:, :-2]) & (here >= correlation[:, 2:])
        best = (is_peak * (np.minimum(here, 1) + self._octave_bonus)).argmax(axis=1)
        before, here, after = correlation[np.arange(len(best)), best + np.arange(3)[:, None]]
        shift = (0.5 * (before - after) / np.minimum(before - 2 * here + after, -1e-9)).clip(-1, 1)
        return RATE_HZ / np.add(self._lags[best + 1], shift, dtype=np.float32), here.clip(0, 1)


SPEAKING = Pitch(640, 70, 500)
WIDE = Pitch(800, 48, 850)
"""Also covers creak and song, with more octave errors. The sound-motor map corrects those."""
