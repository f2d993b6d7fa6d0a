"""The robot's memory of how caregivers sound at its own positions.

Each lesson leaves its mean cues, and adds the scatter of its rehearsals to one matrix. Those are
sufficient for a Gaussian at each phoneme, so nothing is forgotten and the order does not matter.
"""

import zlib
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from lallo.arrays import Array
from lallo.learning.motor_cluster import MotorCluster

_SHRINKAGE = 0.15
_PRIOR_LESSONS = 4.0
"""A speaker's own offset, and their own way with one vowel, count half after this many lessons."""


@dataclass(frozen=True, eq=False)
class Examples:
    positions: Array
    speakers: Array
    """Checksums: a robot keeps no one's name."""
    cues: Array
    scatter: Array

    @staticmethod
    def none(width: int) -> "Examples":
        cues = np.zeros((0, width), np.float32)
        return Examples(np.zeros((0, 6)), np.zeros(0, np.int64), cues, np.zeros((width, width)))

    def added(self, position: Array, speaker: str, rehearsed: Array) -> "Examples":
        mean = rehearsed.mean(axis=0)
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
    counts: Array
    whitening: Array

    def squared_distances(self, cues: Array) -> Array:
        """(n, anchors)"""
        centre = self.means.mean(axis=0)
        heard, means = (cues - centre) @ self.whitening, (self.means - centre) @ self.whitening
        squares: Array = (heard**2).sum(1)[:, None] - 2 * heard @ means.T + (means**2).sum(1)
        return squares

    def weights(self, cues: Array, temperature: float) -> Array:
        scores = -0.5 * self.squared_distances(cues) / temperature
        odds: Array = np.exp(scores - scores.max(axis=1, keepdims=True))
        weights: Array = odds / odds.sum(axis=1, keepdims=True)
        return weights


@lru_cache(maxsize=8)
def anchors(examples: Examples, cluster: MotorCluster, speaker: str = "") -> Anchors | None:
    """Adapted to the speaker, if they have given lessons. None until a phoneme has been heard."""
    owners = cluster.owners(examples.positions)
    owned = owners >= 0
    if not owned.any():
        return None
    cues = examples.cues[owned].astype(float)
    known, index = np.unique(owners[owned], return_inverse=True)
    member = index == np.arange(len(known))[:, None]
    counts = member.sum(axis=1)
    means = member @ cues / counts[:, None]
    errors = cues - means[index]

    covariance = examples.scatter / len(owners) + errors.T @ errors / len(errors)
    covariance += np.diag(_SHRINKAGE * covariance.diagonal() + 1e-4)
    if speaker:
        theirs = examples.speakers[owned] == _checksum(speaker)
        offset = errors[theirs].sum(axis=0) / (theirs.sum() + _PRIOR_LESSONS)
        habits = member[:, theirs] @ (errors[theirs] - offset)
        means = means + offset + habits / (member[:, theirs].sum(axis=1, keepdims=True) + 1)
    whitening = np.linalg.cholesky(np.linalg.inv(covariance))
    return Anchors(cluster.means[known], means, counts, whitening)


def _checksum(speaker: str) -> int:
    return zlib.crc32(speaker.encode(errors="replace"))
