"""The vision-motor map: from the caregiver's lips to the robot's own, linearly."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from lallo.arrays import Array
from lallo.msgs.lips import SeenLips
from lallo.vision.lips import LipTrack
from lallo.voice import maeda

JAW, LIP_HEIGHT = (maeda.PARAMETERS.index(name) for name in ("jaw", "lip_height"))

_REST_CM, _CM_PER_UNIT = (part[..., -1] for part in maeda.gap_model())
JAW_SHARE = float(_CM_PER_UNIT[JAW] / _CM_PER_UNIT[LIP_HEIGHT])
"""How far a unit of jaw moves the lips, in units of lip height."""
SHUT = float(-_REST_CM / _CM_PER_UNIT[LIP_HEIGHT])
"""The lip height at which the lips meet, with the jaw at rest."""

SHUT_GAP = 0.005
"""The tracker's noise on the gap between shut lips, in face widths."""

# The map keeps the sums of products of these columns, so its size does not grow with lessons.
_ONE, _MOTOR, _GAP, _LOOK, _OPENING, _COLUMNS = 0, slice(0, 7), 7, slice(7, 10), 10, 11

_PRIOR_LESSONS = 3.0
_PRIOR_SPREAD = np.array([0.015, 0.03, 0.3])
"""The prior standard deviations of gap, width and rounding for one position."""


@dataclass(frozen=True)
class VisionMotorMap:
    """Lip height = SHUT + slope * the gap between the lips, so that shut lips map to shut lips."""

    products: Array = field(default_factory=lambda: np.zeros((_COLUMNS, _COLUMNS)))

    @property
    def lessons(self) -> float:
        """How many lessons it has seen, each counted by how well the lips could be seen."""
        return float(self.products[_ONE, _ONE])

    def learn(self, track: LipTrack, times_s: Array, positions: Array) -> Self:
        """One lesson: at these times, the caregiver said what the robot says by `positions`."""
        seen = _usable(track)
        near = within_sight(seen.time_s, times_s)
        if not near.any():
            return self
        measures = [*_look(seen).T, seen.opening, seen.quality]
        *columns, quality = (np.interp(times_s[near], seen.time_s, values) for values in measures)
        rows = np.column_stack([np.ones(near.sum()), positions[near, :6], *columns])
        return replace(self, products=self.products + (rows.T * quality) @ rows / len(times_s))

    def estimate(self, track: LipTrack) -> SeenLips:
        """Empty if no lips were seen, or the map has not yet had a lesson's worth of them."""
        seen = _usable(track)
        if self.lessons < 1 or not len(seen):
            return SeenLips()
        look = _look(seen)
        height, variance, jaw_share = self._lip_height(seen)
        intercept, loadings, whitening = self._expected_look
        return SeenLips(
            seen.time_s,
            np.clip(height, -maeda.LIMIT, maeda.LIMIT),
            variance / seen.quality**2,
            seen.quality,
            (look - intercept) @ whitening,
            loadings @ whitening,
            jaw_share,
        )

    def _lip_height(self, seen: LipTrack) -> tuple[Array, Array, float]:
        """The lip height and its variance in each frame, and the jaw's share in that height.

        The line is fixed at closure, so vowels alone are enough to fit it. The variance is least
        at closure, and grows with the square of the opening.
        """
        own, theirs = np.zeros((2, _COLUMNS))
        own[[_ONE, 1 + JAW, 1 + LIP_HEIGHT]] = -SHUT, JAW_SHARE, 1
        theirs[_GAP] = 1
        cross, spread = own @ self.products @ theirs, theirs @ self.products @ theirs
        slope = max(float(cross), 0.0) / (spread + SHUT_GAP**2)
        explained = slope * cross
        relative = (own @ self.products @ own - explained + 1) / (explained + 1e-3)
        height = SHUT + slope * _look(seen)[:, 0]
        noise = max(float(slope) * SHUT_GAP, 0.1)
        return height, relative * ((height - SHUT) ** 2 + noise**2) + noise**2, JAW_SHARE

    @cached_property
    def _expected_look(self) -> tuple[Array, Array, Array]:
        """Ridge regression from position to `_look`: intercept, loadings, whitening matrix."""
        cross = self.products[_MOTOR, _LOOK]
        fit = np.linalg.solve(self.products[_MOTOR, _MOTOR] + np.diag([0] + [0.3] * 6), cross)
        errors = self.products[_LOOK, _LOOK] - cross.T @ fit
        covariance = (errors + _PRIOR_LESSONS * np.diag(_PRIOR_SPREAD**2)) / (
            self.lessons + _PRIOR_LESSONS
        )
        covariance *= 1 + len(fit) / self.lessons  # the fit's own uncertainty
        return fit[0], fit[1:], np.linalg.cholesky(np.linalg.inv(covariance))


class OpeningMap(VisionMotorMap):
    """The paper's map: least squares from the mouth's opening to lip height."""

    def _lip_height(self, seen: LipTrack) -> tuple[Array, Array, float]:
        target, inputs = 1 + LIP_HEIGHT, [_ONE, _OPENING]
        cross = self.products[inputs, target]
        line = np.linalg.solve(self.products[np.ix_(inputs, inputs)] + np.diag([0, 1e-7]), cross)
        variance = (self.products[target, target] - line @ cross + 1) / (self.lessons + 1)
        return line[0] + line[1] * seen.opening, np.full(len(seen), variance), 0.0


def within_sight(frames_s: Array, times_s: Array) -> Array:
    """Which times have a video frame within 60 ms. At 10 frames a second, all do."""
    return np.asarray(
        np.searchsorted(frames_s, times_s + 0.06) > np.searchsorted(frames_s, times_s - 0.06)
    )


def _usable(track: LipTrack) -> LipTrack:
    return track.where(track.found & (track.quality > 0.05))


def _look(track: LipTrack) -> Array:
    """(frames, 3): the mean gap (opening area / width), the width, and the rounding."""
    gap = track.opening / np.maximum(track.width, 0.05) - SHUT_GAP
    return np.column_stack([gap, track.width, track.rounding])
