"""How real voices and microphones would change the bands of a babbled frame."""

import numpy as np

from lallo.arrays import Array
from lallo.hearing.bands import BANDS, REGIONS
from lallo.hearing.surroundings import smooth_curves

_BAND = np.arange(BANDS)
_BUMPS = np.exp(-0.5 * ((_BAND - _BAND[:, None]) / 1.5) ** 2).round(9).astype(np.float32)
_BREATHINESS = np.linspace(0.25, 2, REGIONS, dtype=np.float32)
"""The most harmonicity that a real voice lacks. Its jitter blurs the high harmonics first."""


def other_colours(rng: np.random.Generator, count: int = 20_000) -> Array:
    """What other glottises and microphones add to log bands."""
    tilt = rng.standard_normal((count, 1)) * np.linspace(-1, 1, BANDS)
    first_harmonic = rng.normal(0.3, 1, (count, 1)) * np.exp(-_BAND / 4)
    ripples = 0.6 * smooth_curves(rng, count, BANDS, 12)
    high_formants = rng.normal(0, 0.7, (count, 12)) @ _BUMPS[-12:]
    roughness = rng.normal(0, 0.25, (count, BANDS))
    colours: Array = tilt + first_harmonic + ripples + high_formants + roughness
    return colours.astype(np.float32)


def in_other_voices(
    logs: Array, harmonicity: Array, colours: Array, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Real voices have wider formants than the robot's, and more or less contrast."""
    count, power = len(logs), np.exp(logs)
    blur, contrast = np.exp(rng.normal([-2.3, 0], [1.5, 0.15], (count, 2)).T[..., None], dtype="f4")
    varied = contrast * np.log(power + blur * (power @ _BUMPS))
    varied += colours[rng.integers(len(colours), size=count)]
    periodic = np.maximum(1 - rng.random((count, 1), np.float32) * _BREATHINESS, 0)
    return varied, harmonicity * periodic
