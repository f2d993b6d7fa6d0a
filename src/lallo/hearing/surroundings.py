"""Generated rooms and noises."""

import numpy as np

from lallo.arrays import RATE_HZ, Array
from lallo.hearing.fourier import spectra


def smooth_curves(rng: np.random.Generator, count: int, points: int, terms: int) -> Array:
    """(count, points): random cosine series. Term k has a standard deviation of 1 / k."""
    orders = np.arange(1, terms + 1)
    ripples = np.cos(np.outer(orders, np.linspace(0, np.pi, points))) / orders[:, None]
    curves: Array = (rng.standard_normal((count, terms)) @ ripples).astype(np.float32)
    return curves


def noise(rng: np.random.Generator, samples: int) -> Array:
    """Noise of unit power and random colour, whose level may surge."""
    size = _fast_size(samples)
    hz = np.fft.rfftfreq(size, 1 / RATE_HZ)
    knots_hz = np.geomspace(100, RATE_HZ / 2, 24)
    colour_db = 5 * smooth_curves(rng, 1, 24, 10)[0] - rng.uniform(0, 7) * np.log2(knots_hz)
    gain = np.interp(hz, knots_hz, 10 ** (colour_db / 20)).astype(np.float32)
    white = rng.standard_normal(2 * len(hz), np.float32).view(np.complex64)
    sound = np.fft.irfft(white * gain, size)[:samples]
    surges = np.exp(rng.uniform(0, 0.4) * rng.standard_normal(2 + samples // 2000))
    sound *= np.interp(np.arange(samples) / 2000, np.arange(len(surges)), surges)
    unit: Array = sound / np.sqrt(np.mean(sound**2))
    return unit


def room_response(rng: np.random.Generator, rt60_s: float, direct_db: float) -> Array:
    """A direct path `direct_db` above a tail of decaying noise (Polack's model)."""
    time_s = np.arange(int(0.8 * rt60_s * RATE_HZ)) / RATE_HZ
    response = rng.standard_normal(len(time_s)) * 10 ** (-3 * time_s / rt60_s) * (time_s > 0.003)
    response *= 10 ** (-direct_db / 20) / np.linalg.norm(response)
    response[0] = 1
    return response.astype(np.float32)


def in_room(audio: Array, response: Array) -> Array:
    """The full convolution of the sound with a room's impulse response."""
    samples = len(audio) + len(response) - 1
    size = _fast_size(samples)
    return np.fft.irfft(spectra(audio, size) * spectra(response, size, size**2), size)[:samples]


def _fast_size(samples: int) -> int:
    sizes = (factor << max(0, (samples - 1) // factor).bit_length() for factor in (2, 3, 5))
    return min(sizes)
