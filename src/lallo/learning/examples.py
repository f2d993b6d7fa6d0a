"""The robot's memory of how caregivers sound at its own positions.

Each lesson leaves its mean cues, and adds the scatter of its rehearsals to one matrix. Those are
sufficient for a Gaussian at each phoneme, so nothing is forgotten and the order does not matter.
"""

import zlib
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from lallo.arrays import Array
from lallo.learning.cues import IS_RESONANCE, IS_SHAPE
from lallo.learning.motor_cluster import MotorCluster

_CUES = len(IS_SHAPE)
_SPEAKER_SCATTER = 0.3
"""A few speakers show their differences poorly, so these count less than the rehearsals' do."""
_SHRINKAGE = 0.15
_SHAPE_DOUBT = 2.5
"""Spectral shape varies with microphones that no lesson has shown. Resonances do not."""
_PRIOR_LESSONS = 4.0
"""A speaker's own offset counts half after this many lessons."""


@dataclass(frozen=True, eq=False)
class Examples:
    positions: Array = field(default_factory=lambda: np.zeros((0, 6)))
    speakers: Array = field(default_factory=lambda: np.zeros(0, np.int64))
    """Checksums, in place of names."""
    cues: Array = field(default_factory=lambda: np.zeros((0, _CUES), np.float32))
    scatter: Array = field(default_factory=lambda: np.zeros((_CUES, _CUES)))

    def added(self, position: Array, speaker: str, rehearsed: Array) -> "Examples":
        mean = rehearsed.mean(axis=0, dtype=float)
        return Examples(
            np.vstack([self.positions, position]),
            np.append(self.speakers, _checksum(speaker)),
            np.vstack([self.cues, mean], dtype=np.float32),
            self.scatter + (rehearsed - mean).T @ (rehearsed - mean) / len(rehearsed),
        )


@dataclass(frozen=True)
class Anchors:
    """The positions at which caregivers have been heard, with a Gaussian over cues at each."""

    positions: Array
    means: Array
    whitening: Array

    def weights(self, cues: Array, doubt: Array, temperature: float, log_prior: Array) -> Array:
        """From (readings, n, cues) to (n, anchors). The readings of a sound are equally likely."""
        squares = self._squares(cues, doubt)
        # As in Student's t, a sound that fits no anchor well is weak evidence between them.
        misfit = 0.1 + squares[0].min(axis=1, keepdims=True) / _CUES
        scores = log_prior - 0.5 * squares / (temperature * misfit)
        odds = np.exp(scores - scores.max(axis=(0, 2), keepdims=True)).sum(axis=0)
        weights: Array = odds / odds.sum(axis=1, keepdims=True)
        return weights

    def _squares(self, cues: Array, doubt: Array) -> Array:
        """Mahalanobis distances, with each Gaussian widened by the doubt along the resonances."""
        offsets = (cues @ self.whitening)[..., None, :] - self.means @ self.whitening
        # Woodbury's identity: what the wider Gaussian forgives of each square.
        axes = self.whitening[IS_RESONANCE]
        along = (offsets @ axes.T).mT
        stiffness = axes @ axes.T + np.eye(len(axes)) / doubt[..., None] ** 2
        forgiven = (along * np.linalg.solve(stiffness, along)).sum(axis=-2)
        squares: Array = (offsets**2).sum(axis=-1) - forgiven
        return squares


@lru_cache(maxsize=8)
def anchors(examples: Examples, cluster: MotorCluster, speaker: str = "") -> Anchors | None:
    """Adapted to the speaker, if they have given lessons. None until a phoneme has been heard."""
    owners = cluster.owners(examples.positions)
    known = np.unique(owners[owners >= 0])
    if not len(known):
        return None
    member = owners == known[:, None]
    means = member @ examples.cues.astype(float) / member.sum(axis=1, keepdims=True)
    errors = (examples.cues - member.T @ means) * member.any(axis=0)[:, None]

    covariance = examples.scatter / len(owners)
    covariance = covariance + _SPEAKER_SCATTER * errors.T @ errors / member.sum()
    covariance += np.diag(_SHRINKAGE * covariance.diagonal() + 1e-4)
    covariance[np.ix_(IS_SHAPE, IS_SHAPE)] *= _SHAPE_DOUBT
    if speaker:
        theirs = member & (examples.speakers == _checksum(speaker))
        offset = (theirs @ errors).sum(axis=0) / (theirs.sum() + _PRIOR_LESSONS)
        habits = theirs @ (errors - offset) / (theirs.sum(axis=1, keepdims=True) + 1)
        means = means + offset + habits

    whitening = np.linalg.cholesky(np.linalg.inv(covariance))
    return Anchors(cluster.means[known], means, whitening)


def _checksum(speaker: str) -> int:
    return zlib.crc32(speaker.encode(errors="replace"))
