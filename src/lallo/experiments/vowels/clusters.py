"""The paper's first experiment: does the gap statistic find nine vowels in accepted positions?"""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import pdist

from lallo.arrays import Array
from lallo.learning.clustering import Box, cluster
from lallo.sim.listener import TOLERANCE_BARK, Listener, vowel_space
from lallo.sim.people import VOWEL_FORMANTS_HZ, VOWELS
from lallo.voice import maeda, static

CANDIDATES = 900

_SOUND_S = 0.15
_OPEN_CM2 = 0.1
"""Through a narrower tract, a vowel turns into friction."""
_FIRST_GUESSES = 80
_SEARCH_STEPS = np.geomspace(0.7, 0.08, 9)
_TRIES_PER_STEP = 12


@dataclass(frozen=True)
class VowelSet:
    prototypes: Array
    """One position for each native vowel: (9, 6)."""
    prototype_error_bark: float
    """Of the prototype that is furthest from its native vowel."""
    positions: Array
    """The candidates that the listener accepted as their prototype's vowel: (accepted, 6)."""
    vowels: Array
    """Each one's index in VOWELS."""

    @property
    def closest_prototypes(self) -> float:
        return float(pdist(self.prototypes).min())


def make_vowel_set(noise: float, rng: np.random.Generator) -> VowelSet:
    """900 candidates: nine prototypes, plus Gaussian noise of this SD on each parameter."""
    listener = Listener()
    found = [find_prototype(listener, vowel, rng) for vowel in range(len(VOWELS))]
    prototypes = np.array([position for position, _ in found])
    vowels = np.arange(CANDIDATES) % len(VOWELS)
    candidates = _scatter(prototypes[vowels], noise, rng)
    distances = _distances_bark(listener, candidates)
    accepted = (distances.argmin(axis=1) == vowels) & (distances.min(axis=1) <= TOLERANCE_BARK)
    worst_bark = max(error for _, error in found)
    return VowelSet(prototypes, worst_bark, candidates[accepted], vowels[accepted])


def papers_count(positions: Array, rng: np.random.Generator, box: Box = "plain") -> int:
    """One trial: the gap statistic's first maximum, against newly drawn uniform samples."""
    return cluster(positions, rng, "first_maximum", resolution=1e-6, box=box).count


def find_prototype(listener: Listener, vowel: int, rng: np.random.Generator) -> tuple[Array, float]:
    """The position that a random search makes sound most like a vowel, and its error in Bark."""
    tried = rng.uniform(-maeda.LIMIT, maeda.LIMIT, (_FIRST_GUESSES, len(maeda.PARAMETERS)))
    errors = _distances_bark(listener, tried)[:, vowel]
    for step in _SEARCH_STEPS:
        nearby = _scatter(np.tile(tried[errors.argmin()], (_TRIES_PER_STEP, 1)), step, rng)
        nearby = nearby.clip(-maeda.LIMIT, maeda.LIMIT)
        tried = np.concatenate([tried, nearby])
        errors = np.concatenate([errors, _distances_bark(listener, nearby)[:, vowel]])
    return tried[errors.argmin()], float(errors.min())


def _scatter(positions: Array, deviation: float, rng: np.random.Generator) -> Array:
    return np.clip(rng.normal(positions, deviation), -maeda.HARD_LIMIT, maeda.HARD_LIMIT)


def _distances_bark(listener: Listener, positions: Array) -> Array:
    """From each position's sound to each native vowel; infinite if it is not a vowel at all."""
    heard_hz = np.full((len(positions), 2), np.nan)
    is_open = static.min_area_cm2(positions) >= _OPEN_CM2
    for index, sound in zip(
        np.flatnonzero(is_open), static.sounds(positions[is_open], duration_s=_SOUND_S), strict=True
    ):
        heard_hz[index] = listener.formants_hz(sound)
    native = vowel_space(np.array(list(VOWEL_FORMANTS_HZ.values())))
    distances = np.linalg.norm(vowel_space(heard_hz)[:, None] - native, axis=2)
    return np.asarray(np.nan_to_num(distances, nan=np.inf))
