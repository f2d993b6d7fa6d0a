"""Our goal babbler: it remembers every sound, and steers by local linear models.

The paper's learner averages noisy actions. This one regresses outcome on action around a good
attempt, and inverts that, so a miss tells it as much as a hit does.

An anchor is the remembered action that a step starts from. A slip is an action near it that gave
silence, or a jump in the goal space. Actions are scaled so that speech spans about ±1, and so is
each axis of the goal space.
"""

import numpy as np

from lallo.arrays import Array
from lallo.learning.goals.learner import (
    BATCH,
    GOAL_NOISE,
    Articulators,
    adaptive_noise,
    distances,
)
from lallo.learning.goals.local_model import LocalModel, fit_local_model
from lallo.learning.goals.space import Goals, Observations

ALPHA = 0.8
LEAST_NOISE = 0.07
"""The SD of motor noise is at most LEAST_NOISE plus Eq. 13 with this α."""
EXPLORING_STEP = 2.0
PERFORMING_STEP = 0.04
"""The longest correction of an anchor, as a length in actions: in `ask`, and in `act`."""
SAFE_RISK = 0.1
"""The correction in `act` shrinks to zero as the probability of a slip rises to this."""
RELAXATION = 0.5
"""Each attempt takes back this share of each articulator's excess over ±1."""
ANCHOR_PENALTY, POSTURE_PENALTY = 0.15, 0.1
"""An anchor's cost grows by these shares for each earlier start from it, and from near it."""
POSTURE_RADIUS = 1.5
"""Two actions d apart are near by exp(-(d / POSTURE_RADIUS)²)."""
SLIP_DISTANCE = 0.4
"""In the goal space, the least jump that is a slip."""
SLIP_COST = 0.2
"""An anchor's cost in `act` is its distance from the target plus this times its risk of a slip."""
FORGETTING = 0.2
"""The weight of the latest iteration in a goal's running mean of relative progress."""
PROGRESS_GAIN = 10
"""A goal's chance of being tried is multiplied by 1 + PROGRESS_GAIN · progress."""


class LocalBabbler:
    def __init__(
        self, goals: Goals, articulators: Articulators, rng: np.random.Generator, batch: int = BATCH
    ) -> None:
        self._centres, self._body, self._rng, self._batch = goals.centres, articulators, rng, batch
        count, dimensions = goals.centres.shape
        self._actions = np.empty((0, len(articulators.rest)))
        self._points = np.empty((0, dimensions))
        self._articulated = np.empty(0, bool)
        self._starts = np.empty((count, 0))  # attempts at each goal from each remembered action
        self._starts_near = np.empty((count, 0))  # the same, from anywhere near that action
        self._costs, self._progress = np.full(count, 9.0), np.zeros(count)
        self._asked = articulators.rest[None]
        self._chosen = np.empty(0, int)
        self._models: dict[int, LocalModel] = {}

    def ask(self) -> Array:
        if self._articulated.any():
            interest = (np.minimum(self._costs, 0.2) + 0.005) ** 1.5
            interest *= 1 + PROGRESS_GAIN * self._progress
            self._chosen = self._rng.choice(len(interest), self._batch, p=interest / interest.sum())
            self._asked = np.array([self._attempt(goal) for goal in self._chosen.tolist()])
        return self._asked

    def tell(self, heard: Observations) -> None:
        self._actions = np.vstack([self._actions, self._asked])
        self._points = np.vstack([self._points, heard.points])
        self._articulated = np.append(self._articulated, heard.articulated)
        self._starts = np.pad(self._starts, ((0, 0), (0, len(self._asked))))
        self._starts_near = np.hstack(
            [self._starts_near, self._starts @ self._nearness(self._asked).T]
        )
        self._models.clear()
        if self._articulated.any():
            costs = np.array([self._safest(centre)[1] for centre in self._centres])
            gain = np.maximum(1 - costs / (self._costs + 1e-9), 0)
            tried = np.unique(self._chosen)
            self._progress[tried] += FORGETTING * (gain - self._progress)[tried]
            self._costs = costs

    def act(self, targets: Array) -> Array:
        return np.array([self._perform(target) for target in targets])

    def noise(self, targets: Array) -> Array:
        away = distances(targets, self._points[self._articulated]).min(axis=1)
        return LEAST_NOISE + adaptive_noise(ALPHA, away)

    def _safest(self, target: Array) -> tuple[int, float, float]:
        """The best anchor for a target: its index, its cost, and its probability of a slip."""
        away = self._away(target)
        candidates = np.argsort(away)[:12]
        weights = 1 / (distances(self._actions[candidates], self._actions) ** 2 + 0.05) ** 2
        jumps = distances(self._points[candidates], self._points) > SLIP_DISTANCE
        risks = np.average(jumps | ~self._articulated, axis=1, weights=weights)
        costs = away[candidates] + SLIP_COST * risks
        best = costs.argmin()
        return int(candidates[best]), float(costs[best]), float(risks[best])

    def _perform(self, target: Array) -> Array:
        anchor, _, risk = self._safest(target)
        model = self._model(anchor)
        longest = PERFORMING_STEP * max(1 - max(risk, model.silence) / SAFE_RISK, 1e-3)
        return model.steer(target, np.zeros(len(model.action)), longest, self._body)

    def _attempt(self, goal: int) -> Array:
        rng, centre = self._rng, self._centres[goal]
        # Penalising anchors that were often tried leads out of local minima.
        penalty = (
            1 + ANCHOR_PENALTY * self._starts[goal] + POSTURE_PENALTY * self._starts_near[goal]
        )
        anchor = int(((self._away(centre) + 0.02) * penalty).argmin())
        self._starts[goal, anchor] += 1
        self._starts_near[goal] += self._nearness(self._actions[[anchor]])[0]
        # Near a closure the best size of step is unknown, so draw it from 0.22 to 1 of the largest.
        noise_share, step_share = np.exp(rng.uniform(-1.5, 0, 2))
        excess = self._actions[anchor] - np.clip(self._actions[anchor], -1, 1)
        noise = rng.normal(-RELAXATION * excess, noise_share * self.noise(centre[None]))
        target = rng.normal(centre, GOAL_NOISE / 2)
        return self._model(anchor).steer(target, noise, step_share * EXPLORING_STEP, self._body)

    def _nearness(self, actions: Array) -> Array:
        return np.asarray(np.exp(-((distances(actions, self._actions) / POSTURE_RADIUS) ** 2)))

    def _away(self, target: Array) -> Array:
        return np.where(self._articulated, np.linalg.norm(self._points - target, axis=1), np.inf)

    def _model(self, anchor: int) -> LocalModel:
        if anchor not in self._models:
            memory = (self._actions, self._points, self._articulated)
            self._models[anchor] = fit_local_model(anchor, *memory)
        return self._models[anchor]
