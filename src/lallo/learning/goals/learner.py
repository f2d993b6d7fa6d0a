"""What every goal babbler offers, and the adaptive noise that they share."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from scipy.spatial.distance import cdist

from lallo.arrays import Array
from lallo.learning.goals.space import Observations

BATCH = 10
"""K of Eq. 1: the sounds in one iteration."""
GOAL_NOISE = 0.05
"""σ_goal of Eq. 1, in the goal space."""


@dataclass(frozen=True)
class Articulators:
    """What a learner knows of its tract. Actions are scaled so that speech needs about ±1."""

    rest: Array
    lowest: Array
    highest: Array


class Learner(Protocol):
    """Ask for actions, make the sounds, tell what was heard. The first ask is the resting shape."""

    def ask(self) -> Array: ...

    def tell(self, heard: Observations) -> None: ...

    def act(self, targets: Array) -> Array:
        """The inverse model: the best known action for each point of the goal space."""

    def noise(self, targets: Array) -> Array:
        """The motor noise that it would explore these targets with."""


def adaptive_noise(alpha: float, distance: Array) -> Array:
    """Eq. 13: σ_act = α · (1 - exp(-4 · distance)), with the distance in the goal space."""
    return np.asarray(alpha * -np.expm1(-4 * distance))


def distances(points: Array, others: Array) -> Array:
    return np.asarray(cdist(points, others))
