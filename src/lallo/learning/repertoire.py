"""The robot's vowel space: one smooth sheet of positions, laid out by how they resonate.

Many positions make the same sound, and their average may make another. So the map never averages
articulations: it chooses a point on this sheet, where each sound has one.
"""

from dataclasses import dataclass, field

import numpy as np

from lallo.arrays import Array
from lallo.learning.motor_cluster import CORNERS
from lallo.voice.voices import MAN, Voice

_LOW, _HIGH = np.log([230.0, 650.0]), np.log([860.0, 2500.0])
_SIDE = 21
_OPEN_CM2 = 0.3
"""Narrower than this, a tract begins to hiss."""
_TOLERANCE = 0.025
"""An error of this much in log frequency costs as much as moving one parameter by one unit."""


def resonances(positions: Array, voice: Voice = MAN) -> Array:
    """Log F1 to F3 of the robot's own tract; NaN where it is closed."""
    from lallo.voice import static

    formants_hz, narrowest_cm2 = static.formants_and_min_area(positions, voice)
    is_open = narrowest_cm2[:, None] > 0.08 * voice.area_scale
    return np.where(is_open, np.log(formants_hz[:, :3]), np.nan)


@dataclass(frozen=True)
class Repertoire:
    sheet: Array = field(default_factory=lambda: np.tile(CORNERS.mean(axis=0), (_SIDE, _SIDE, 1)))
    """Positions on a grid of log F1 by log F2. Before babbling they are all the same."""

    @staticmethod
    def from_babble(positions: Array, heard: Array) -> "Repertoire":
        """Start from the plane that fits the babble, then bend it by analysis by synthesis."""
        axes = np.meshgrid(*np.linspace(_LOW, _HIGH, _SIDE).T, indexing="ij")
        goals = np.stack(axes, axis=-1).reshape(-1, 2)
        plane = np.linalg.lstsq(np.insert(heard[:, :2], 0, 1, axis=1), positions)[0]
        habit = np.clip(plane[0] + goals @ plane[1:], -2.5, 2.5)
        sheet = np.tile(CORNERS.mean(axis=0), (len(goals), 1))
        for _ in range(16):
            sheet = _improved(sheet, goals, habit)
        return Repertoire(sheet.reshape(_SIDE, _SIDE, -1))

    def __call__(self, heard: Array) -> Array:
        """The positions that come closest to these log resonances (n, 2 or more)."""
        place = np.clip((heard[:, :2] - _LOW) / (_HIGH - _LOW), 0, 1 - 1e-9) * (_SIDE - 1)
        row, column = place.astype(int).T
        down, across = (place % 1).T[:, :, None]
        near = (1 - across) * self.sheet[row, column] + across * self.sheet[row, column + 1]
        far = (1 - across) * self.sheet[row + 1, column] + across * self.sheet[row + 1, column + 1]
        positions: Array = near + down * (far - near)
        return positions


def _improved(positions: Array, goals: Array, habit: Array) -> Array:
    """One Gauss-Newton step for every goal, of the length that does best."""
    nudge = 0.05
    errors = _errors(positions[:, None] + nudge * np.eye(7, 6, -1), goals, habit)
    slopes = (errors[:, 1:] - errors[:, :1]) / nudge
    step = -np.linalg.solve(slopes @ slopes.mT + np.eye(6), slopes @ errors[:, 0, :, None]).mT
    step /= np.maximum(1, np.linalg.norm(step, axis=2, keepdims=True))
    tries = np.clip(positions[:, None] + np.array([[0], [0.1], [0.3], [1]]) * step, -3, 3)
    best: Array = tries[np.arange(len(tries)), (_errors(tries, goals, habit) ** 2).sum(2).argmin(1)]
    return best


def _errors(tries: Array, goals: Array, habit: Array) -> Array:
    from lallo.voice import static

    formants_hz, narrowest_cm2 = static.formants_and_min_area(tries)
    heard = np.log(np.nan_to_num(formants_hz[:, :2], nan=5000)).reshape(len(goals), -1, 2)
    squeeze = np.maximum(0, np.log(_OPEN_CM2 / narrowest_cm2)).reshape(len(goals), -1, 1)
    missed = (heard - goals[:, None]) / _TOLERANCE
    return np.concatenate([missed, 12 * squeeze, tries - habit[:, None]], axis=2)
