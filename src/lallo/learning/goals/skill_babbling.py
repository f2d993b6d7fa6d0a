"""Skill babbling as in Philippsen, Reinhart and Wrede (2016). Equation numbers are theirs."""

from dataclasses import dataclass

import numpy as np

from lallo.arrays import Array
from lallo.errors import LalloError
from lallo.learning.goals.learner import (
    BATCH,
    GOAL_NOISE,
    Articulators,
    adaptive_noise,
    distances,
)
from lallo.learning.goals.space import Goals, Observations

# Radii and distances are in the goal space, where ambient speech spans ±1.
BASIS_RADIUS = 0.15
LEARNING_RATE = 0.9
WORKSPACE_RADIUS = 0.1  # γ
WORKSPACE_WEIGHT = 0.5  # the least weight of a sound that joins the workspace model
FARTHEST = 1.5  # the cap of Eq. 7
NEAREST_CLUSTERS = 4  # M of Eq. 8
# These two are not in the paper, but in its first author's later code.
LEAST_WEIGHT = 0.1  # of a sound that is learned from
CENTRE_DRIFT = 0.01  # the share of the way that the nearest centre moves towards a sound


@dataclass(frozen=True)
class MotorNoise:
    amplitude: float = 0.55
    """σ_act when fixed, α when adaptive."""
    adaptive: bool = True


def target_weights(targets: Array, heard: Observations) -> Array:
    """Eqs. 6 and 7. A batch of exact hits gets full weight, where the paper has 0/0."""
    missed = np.minimum(np.linalg.norm(targets - heard.points, axis=1), FARTHEST)
    missed[~heard.articulated] = FARTHEST
    return np.asarray(1 - missed / max(missed.max(), 1e-12))


def ambient_weights(points: Array, centres: Array) -> Array:
    """Eqs. 8 and 9."""
    nearest = np.sort(distances(points, centres), axis=1)[:, :NEAREST_CLUSTERS]
    powers = np.arange(nearest.shape[1], 0, -1)
    return np.asarray(np.maximum(0, 1 - (nearest**powers).prod(axis=1)))


def salience_weights(salience: Array) -> Array:
    """Eq. 10."""
    return np.where(salience >= 0.5, np.minimum(1, salience / 1.5), 0)


class RadialInverseModel:
    """Normalised radial basis functions, each holding an action, placed by vector quantisation."""

    def __init__(self, point: Array, action: Array) -> None:
        self.centres, self.actions = np.array([point]), np.array([action])

    def __call__(self, points: Array) -> Array:
        return np.asarray(self._activations(distances(points, self.centres)) @ self.actions)

    def learn(self, point: Array, action: Array, weight: float) -> None:
        away = distances(point[None], self.centres)
        if away.min() > BASIS_RADIUS:
            self.actions = np.vstack([self.actions, self._activations(away) @ self.actions])
            self.centres = np.vstack([self.centres, point])
            away = np.hstack([away, [[0.0]]])
        else:
            self.centres[away.argmin()] += CENTRE_DRIFT * (point - self.centres[away.argmin()])
        activations = self._activations(away)
        error = action - activations @ self.actions
        self.actions += LEARNING_RATE * weight * activations.T * error

    @staticmethod
    def _activations(away: Array) -> Array:
        exponents = (away / BASIS_RADIUS) ** 2
        # Far from every centre all of them would underflow.
        activations = np.exp(exponents.min(axis=1, keepdims=True) - exponents)
        return np.asarray(activations / activations.sum(axis=1, keepdims=True))


class SkillBabbler:
    def __init__(
        self, goals: Goals, articulators: Articulators, noise: MotorNoise, rng: np.random.Generator
    ) -> None:
        self._goals, self._noise, self._rng = goals, noise, rng
        self._spreads = np.linalg.cholesky(goals.covariances)
        self._actions = articulators.rest[None]
        self._targets = np.empty((0, goals.centres.shape[1]))
        self._workspace = self._targets
        self._model = RadialInverseModel(goals.centres[0], articulators.rest)

    def ask(self) -> Array:
        if len(self._workspace):
            rng, goal = self._rng, self._rng.integers(len(self._goals.centres))
            dimensions = self._workspace.shape[1]
            seed = self._goals.centres[goal] + self._spreads[goal] @ rng.standard_normal(dimensions)
            self._targets = rng.normal(seed, GOAL_NOISE, (BATCH, dimensions))  # Eq. 1
            self._actions = rng.normal(self.act(self._targets), self.noise(seed[None]))  # Eqs. 2, 3
        return self._actions

    def tell(self, heard: Observations) -> None:
        if not len(self._workspace):
            if not heard.articulated[0]:
                raise LalloError("the tract is silent at rest. Give it an open resting shape.")
            self._model = RadialInverseModel(heard.points[0], self._actions[0])
            self._workspace = heard.points[:1]
            return
        weights = (
            target_weights(self._targets, heard)
            * ambient_weights(heard.points, self._goals.centres)
            * salience_weights(heard.salience)
        )
        for k in np.flatnonzero(weights > LEAST_WEIGHT):
            point = heard.points[k]
            self._model.learn(point, self._actions[k], weights[k])
            if weights[k] >= WORKSPACE_WEIGHT and self._unexplored(point[None]) > WORKSPACE_RADIUS:
                self._workspace = np.vstack([self._workspace, point])

    def act(self, targets: Array) -> Array:
        return self._model(targets)

    def noise(self, targets: Array) -> Array:
        if self._noise.adaptive:
            return adaptive_noise(self._noise.amplitude, self._unexplored(targets))
        return np.full(len(targets), self._noise.amplitude)

    def _unexplored(self, points: Array) -> Array:
        """Eq. 12: each point's distance to the nearest prototype of the workspace model."""
        return np.asarray(distances(points, self._workspace).min(axis=1))
