"""Microphones in a row from the left ear to the right, with no head between them."""

import numpy as np

from lallo.arrays import Array
from lallo.devices.geometry import EAR_SPACING_M, SOUND_M_PER_S

_KERNEL_S = 0.002
"""Half the length of the windowed sinc that delays an impulse by a fraction of a sample."""


class Ears:
    def __init__(self, channels: int, rate_hz: int) -> None:
        self.channels, self.rate_hz = channels, rate_hz
        self.lead = round(_KERNEL_S * rate_hz)
        """The sample of `direct` at which the sound passes the middle of the head."""
        places = np.linspace(-0.5, 0.5, channels) if channels > 1 else np.zeros(1)
        self._places_s = places * EAR_SPACING_M / SOUND_M_PER_S

    def direct(self, azimuth_deg: float) -> Array:
        """(channels, samples) of an impulse from far away."""
        early = self._places_s[:, None] * np.sin(np.radians(azimuth_deg)) * self.rate_hz
        samples = np.arange(-self.lead, self.lead + 1) + early
        return np.asarray(np.sinc(samples) * np.cos(np.pi / 2 * samples / self.lead) ** 2)

    def diffuse(self, spectra: Array, samples: int) -> Array:
        """A diffuse field, (channels, samples), from independent spectra of shape (channels, bins).

        The coherence of two microphones a travel time t apart is sinc(2 f t).
        """
        hz = np.fft.rfftfreq(samples, 1 / self.rate_hz)[:, None, None]
        coherence = np.sinc(2 * hz * np.subtract.outer(self._places_s, self._places_s))
        mixing = np.linalg.cholesky(coherence + 1e-6 * np.eye(self.channels))
        return np.fft.irfft(np.einsum("fij,jf->if", mixing, spectra), samples)
