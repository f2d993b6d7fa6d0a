"""One run of the babbling phase, with the paper's competence and stop rule."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from lallo.arrays import Array
from lallo.learning.goals.learner import Learner
from lallo.learning.goals.space import Goals, Observations

MAX_ITERATIONS = 500
TOLERANCE = 0.1
STREAK = 5

Forward = Callable[[Array], Observations]
StopOn = Literal["centres", "neighbours"]
"""The paper's "all targets" may mean the centres alone, or their neighbours as well."""


@dataclass(frozen=True)
class BabblingTrial:
    iterations: int
    sounds: int
    """Every sound that the learner was told of, the resting one included."""
    test_sounds: int
    """Made for the stop rule and the scores. The learner never hears them."""
    converged: bool
    actions: Array
    """The inverse model's action for each goal's centre: (goals, articulators)."""
    errors: Array
    """Distances in the goal space, (goals, test points); infinite for an unarticulated sound."""
    competence_curve: Array
    """(iterations, goals); empty unless traced."""
    noise_curve: Array
    """The motor noise at each goal's centre, in the same shape."""


def competence(errors: Array) -> Array:
    """Eq. 11, averaged over the last axis without unarticulated sounds; zero if all of them are."""
    counted = np.maximum(np.isfinite(errors).sum(axis=-1), 1)
    return np.asarray(np.exp(-errors).sum(axis=-1) / counted)


def run_trial(
    learner: Learner,
    forward: Forward,
    goals: Goals,
    *,
    stop_on: StopOn = "neighbours",
    max_iterations: int = MAX_ITERATIONS,
    traced: bool = False,
) -> BabblingTrial:
    """Babble until every target is within tolerance for five iterations in a row."""
    count, dimensions = goals.centres.shape
    points = goals.test_points().reshape(-1, dimensions)
    deciding = np.arange(0, len(points), len(points) // count if stop_on == "centres" else 1)
    sounds = test_sounds = 0

    def babble() -> None:
        nonlocal sounds
        actions = learner.ask()
        learner.tell(forward(actions))
        sounds += len(actions)

    def test(targets: Array) -> Array:
        nonlocal test_sounds
        heard = forward(learner.act(targets))
        test_sounds += len(targets)
        return np.where(heard.articulated, np.linalg.norm(heard.points - targets, axis=1), np.inf)

    babble()
    competences, noises = [], []
    iterations = streak = worst = 0
    while iterations < max_iterations and streak < STREAK:
        babble()
        iterations += 1
        # One failure settles the stop rule, and the last worst point usually fails again.
        if not traced and not streak and test(points[[worst]])[0] >= TOLERANCE:
            continue
        errors = np.zeros(len(points))
        tested = slice(None) if traced else deciding
        errors[tested] = test(points[tested])
        worst = deciding[errors[deciding].argmax()]
        streak = streak + 1 if errors[worst] < TOLERANCE else 0
        if traced:
            competences.append(competence(errors.reshape(count, -1)))
            noises.append(learner.noise(goals.centres))
    final = test(points).reshape(count, -1)
    curves = (np.reshape(curve, (-1, count)) for curve in (competences, noises))
    actions = learner.act(goals.centres)
    return BabblingTrial(iterations, sounds, test_sounds, streak == STREAK, actions, final, *curves)
