"""The paper's first experiment: does the gap statistic find nine vowels in accepted positions?"""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import pdist

from lallo.arrays import Array
from lallo.learning.clustering import Clustering, choose_count, cluster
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
class Trial:
    prototypes: Array
    prototype_error_bark: float
    """Of the prototype that is furthest from its native vowel."""
    positions: Array
    """The candidates that the listener accepted as their prototype's vowel."""
    vowels: Array
    """Each one's index in VOWELS."""
    paper: Clustering

    @property
    def highest_count(self) -> int:
        """The clusters that our default rule finds in the same gap curve."""
        return choose_count(self.paper.gap, self.paper.gap_error, "highest")

    @property
    def closest_prototypes(self) -> float:
        return float(pdist(self.prototypes).min())


def run_trial(noise: float, rng: np.random.Generator) -> Trial:
    """New prototypes, with new Gaussian noise of this standard deviation on each parameter."""
    listener = Listener()
    found = [find_prototype(listener, vowel, rng) for vowel in range(len(VOWELS))]
    prototypes = np.array([position for position, _ in found])
    vowels = np.arange(CANDIDATES) % len(VOWELS)
    candidates = _scatter(prototypes[vowels], noise, rng)
    distances = _distances_bark(listener, candidates)
    accepted = (distances.argmin(axis=1) == vowels) & (distances.min(axis=1) <= TOLERANCE_BARK)
    positions = candidates[accepted]
    clustering = cluster(positions, rng, "first_maximum", references=20, resolution=1e-6)
    return Trial(
        prototypes, max(error for _, error in found), positions, vowels[accepted], clustering
    )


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
