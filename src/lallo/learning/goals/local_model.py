"""A linear forward model around one remembered action, and its inverse."""

from dataclasses import dataclass

import numpy as np

from lallo.arrays import Array
from lallo.learning.goals.learner import Articulators

NEIGHBOURS_PER_ARTICULATOR = 5
RIDGE = 0.02
DAMPING = 1e-3
NEAR = 0.1
"""A neighbour at distance d in actions has the weight 1 / (d² + NEAR)²."""
CLOSURE_RIDGE = 0.3
CLOSURE_NEAR = 1.0
"""As RIDGE and NEAR, for the second fit, which predicts that the tract closes."""
TOLERATED_SILENCE = 0.2
"""A step may raise the predicted probability of a closure up to this."""


@dataclass(frozen=True)
class LocalModel:
    action: Array
    point: Array
    slopes: Array
    """The Jacobian of the point in the goal space: (dimensions, articulators)."""
    silence: float
    """The probability that the tract is closed here, by a linear fit."""
    silence_gradient: Array
    """Of that probability: (articulators,)."""

    def steer(self, target: Array, noise: Array, longest: float, body: Articulators) -> Array:
        """Add the noise, then the least step that should hit the target with the tract open."""
        start = np.clip(self.action + noise, body.lowest, body.highest)
        wanted = target - self.point - self.slopes @ (start - self.action)
        step = _least_step(self.slopes, wanted, longest)
        free = (start + step > body.lowest) & (start + step < body.highest)
        slopes, closure = self.slopes * free, self.silence_gradient * free
        step = _least_step(slopes, wanted, longest)
        room = TOLERATED_SILENCE - self.silence - self.silence_gradient @ (start - self.action)
        if closure @ step > room:
            back = closure * room / (closure @ closure + 1e-3)
            back *= longest / max(longest, float(np.linalg.norm(back)))
            along = slopes - np.outer(slopes @ closure, closure) / (closure @ closure + 1e-3)
            step = back + _least_step(along, wanted - slopes @ back, longest)
        return np.asarray(np.clip(start + step, body.lowest, body.highest))


def fit_local_model(anchor: int, actions: Array, points: Array, articulated: Array) -> LocalModel:
    moves = actions - actions[anchor]
    spans = (moves**2).sum(axis=1)
    nearest, size = np.argsort(spans), moves.shape[1]
    near = nearest[articulated[nearest]][: NEIGHBOURS_PER_ARTICULATOR * size]
    changes = points[near] - points[anchor]
    # Curvature makes a linear model's error grow as the square of the move.
    weights = closeness = 1 / (spans[near] + NEAR) ** 2
    for _ in range(3):  # reweighting discounts the sounds in which Praat skipped a formant
        slopes = _ridge(moves[near], changes, weights, RIDGE)
        residuals = ((changes - moves[near] @ slopes) ** 2).sum(axis=1) * closeness
        weights = closeness / (1 + residuals / (4 * np.median(residuals) + 1e-4))
    near = nearest[: 2 * NEIGHBOURS_PER_ARTICULATOR * size]
    inputs = np.column_stack([np.ones(len(near)), moves[near]])
    closure = _ridge(
        inputs, 1.0 - articulated[near], 1 / (spans[near] + CLOSURE_NEAR) ** 2, CLOSURE_RIDGE
    )
    return LocalModel(actions[anchor], points[anchor], slopes.T, float(closure[0]), closure[1:])


def _ridge(inputs: Array, outputs: Array, weights: Array, ridge: float) -> Array:
    weighted = inputs.T * weights
    return np.linalg.solve(weighted @ inputs + ridge * np.eye(len(weighted)), weighted @ outputs)


def _least_step(slopes: Array, wanted: Array, longest: float) -> Array:
    """Levenberg-Marquardt: the least damping that keeps the step within `longest`."""
    eigenvalues, axes = np.linalg.eigh(slopes @ slopes.T)
    dampings = DAMPING * 2.0 ** np.arange(16)[:, None]
    steps = (wanted @ axes / (eigenvalues + dampings)) @ axes.T @ slopes
    return np.asarray(steps[min(15, ((steps**2).sum(axis=1) > longest**2).sum())])
