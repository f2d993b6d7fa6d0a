"""How other voices, microphones and clatter would change the bands of a babbled frame."""

from dataclasses import dataclass

import numpy as np

from lallo.arrays import Array
from lallo.hearing.bands import BANDS
from lallo.hearing.surroundings import smooth_curves

_COUNT = 20_000
_BAND = np.arange(BANDS)
_BUMPS = np.exp(-0.5 * ((_BAND - _BAND[:, None]) / 1.5) ** 2).round(9).astype(np.float32)
_BREATHINESS = np.linspace(0.2, 1.6, BANDS, dtype=np.float32)
"""The most harmonicity that a real voice lacks. Its jitter blurs the high harmonics first."""
_CLATTER_SHARE = 0.4


@dataclass(frozen=True)
class Variations:
    """Drawn once, since drawing them for each batch would cost more than learning from it."""

    colours: Array
    """What other glottises and microphones add to log bands."""
    clatter: Array
    """Noise with resonances of its own, as a part of the strongest band's power."""

    @staticmethod
    def drawn(rng: np.random.Generator) -> "Variations":
        return Variations(_colours(rng).astype(np.float32), _clatter(rng).astype(np.float32))

    def of(self, logs: Array, harmonicity: Array, rng: np.random.Generator) -> tuple[Array, Array]:
        """Real voices have wider formants than the robot's, and more or less contrast."""
        count = len(logs)
        blur, contrast = np.exp(
            rng.normal([-2.3, 0], [1.5, 0.15], (count, 2)).T[:, :, None], dtype="f4"
        )
        power = np.exp(logs)
        colours = self.colours[rng.integers(_COUNT, size=count)]
        power = np.exp(contrast * np.log(power + blur * (power @ _BUMPS)) + colours)
        noise = power.max(axis=1, keepdims=True) * self.clatter[rng.integers(_COUNT, size=count)]
        harmonicity = harmonicity * np.maximum(
            1 - rng.random((count, 1), np.float32) * _BREATHINESS, 0
        )
        by_chance = 0.2 * rng.standard_normal(power.shape, np.float32)
        return np.log(power + noise), (harmonicity * power + by_chance * noise) / (power + noise)


def _colours(rng: np.random.Generator) -> Array:
    tilt = rng.standard_normal((_COUNT, 1)) * np.linspace(-1, 1, BANDS)
    first_harmonic = rng.normal(0.3, 1, (_COUNT, 1)) * np.exp(-_BAND / 4)
    ripples = 0.6 * smooth_curves(rng, _COUNT, BANDS, 12)
    high_formants = rng.normal(0, 0.7, (_COUNT, 12)) @ _BUMPS[-12:]
    roughness = rng.normal(0, 0.25, (_COUNT, BANDS))
    colours: Array = tilt + first_harmonic + ripples + high_formants + roughness
    return colours


def _clatter(rng: np.random.Generator) -> Array:
    """Four peaks of any place and width, from 45 to 10 dB below the voice."""
    ranges = (0, BANDS + 2), (-0.5, 2), (-4.5, -1)
    centre, log_width, bels = (rng.uniform(low, high, (4, _COUNT, 1)) for low, high in ranges)
    peaks = 10**bels * np.exp(-0.5 * ((_BAND - centre) / np.exp(log_width)) ** 2).round(9)
    clatter: Array = peaks.sum(axis=0) * (rng.random((_COUNT, 1)) < _CLATTER_SHARE)
    return clatter
