"""Our goal babbler: it remembers every sound, and steers by local linear models.

The paper's learner averages noisy actions. This one regresses outcome on action around a good
attempt, and inverts that, so a miss tells it as much as a hit does.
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
from lallo.learning.goals.space import Goals, Heard

ALPHA = 0.8
LEAST_NOISE = 0.07
EXPLORING_STEP = 2.0
"""Lengths are in scaled actions, distances in the goal space."""
PERFORMING_STEP = 0.04
SAFE_RISK = 0.1
"""Where a slip is this likely, it performs only what it has already heard itself do."""
RELAXATION = 0.5
"""Many postures make one sound: each attempt eases the strained articulators by this share."""
ACTION_BOREDOM, POSTURE_BOREDOM = 0.15, 0.1
POSTURE_RADIUS = 1.5
SLIP_DISTANCE = 0.4
SLIP_COST = 0.2
FORGETTING = 0.2
PROGRESS_GAIN = 10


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
        self._wear = np.empty((count, 0))  # the same, from anywhere near that action
        self._shortfall, self._progress = np.full(count, 9.0), np.zeros(count)
        self._asked = articulators.rest[None]
        self._chosen = np.empty(0, int)
        self._models: dict[int, LocalModel] = {}

    def ask(self) -> Array:
        if self._articulated.any():
            interest = (np.minimum(self._shortfall, 0.2) + 0.005) ** 1.5
            interest *= 1 + PROGRESS_GAIN * self._progress
            self._chosen = self._rng.choice(len(interest), self._batch, p=interest / interest.sum())
            self._asked = np.array([self._attempt(goal) for goal in self._chosen.tolist()])
        return self._asked

    def tell(self, heard: Heard) -> None:
        self._actions = np.vstack([self._actions, self._asked])
        self._points = np.vstack([self._points, heard.points])
        self._articulated = np.append(self._articulated, heard.articulated)
        self._starts = np.pad(self._starts, ((0, 0), (0, len(self._asked))))
        self._wear = np.hstack([self._wear, self._starts @ self._nearness(self._asked).T])
        self._models.clear()
        if self._articulated.any():
            shortfall = np.array([self._safest(centre)[1] for centre in self._centres])
            gain = np.maximum(1 - shortfall / (self._shortfall + 1e-9), 0)
            tried = np.unique(self._chosen)
            self._progress[tried] += FORGETTING * (gain - self._progress)[tried]
            self._shortfall = shortfall

    def act(self, targets: Array) -> Array:
        return np.array([self._perform(target) for target in targets])

    def noise(self, targets: Array) -> Array:
        away = distances(targets, self._points[self._articulated]).min(axis=1)
        return LEAST_NOISE + adaptive_noise(ALPHA, away)

    def _safest(self, target: Array) -> tuple[int, float, float]:
        """The sound that answers a target best, its miss plus risk, and its risk of a slip.

        A slip is silence, or a jump in the goal space, from an action close by.
        """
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
        # It tires of an action, and slowly of a whole posture: that leads out of local minima.
        boredom = 1 + ACTION_BOREDOM * self._starts[goal] + POSTURE_BOREDOM * self._wear[goal]
        anchor = int(((self._away(centre) + 0.02) * boredom).argmin())
        self._starts[goal, anchor] += 1
        self._wear[goal] += self._nearness(self._actions[[anchor]])[0]
        # The right scale is unknown near a closure, so try several.
        noise_share, step_share = np.exp(rng.uniform(-1.5, 0, 2))
        strain = self._actions[anchor] - np.clip(self._actions[anchor], -1, 1)
        noise = rng.normal(-RELAXATION * strain, noise_share * self.noise(centre[None]))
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
