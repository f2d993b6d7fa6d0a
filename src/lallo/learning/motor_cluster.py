"""The positions that were rewarded, grouped into phonemes."""

from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from lallo import ipa
from lallo.arrays import Array
from lallo.errors import LalloError
from lallo.learning.clustering import Clustering, cluster
from lallo.learning.settings import Rule

CORNERS = np.array(
    [
        [0.5, -2.0, 1.0, -2.0, 1.0, -1.0],
        [-1.8, 1.6, -0.8, -0.5, 1.3, -0.7],
        [0.5, 2.0, 1.5, -2.0, -1.0, 1.5],
    ]
)
"""The extremes [i a u], which are all that a newborn has. It has no names for them."""

_SAME_SOUND = 0.5
"""Positions closer than this are one sound."""
_PRIOR_SPREAD = 0.3
_MOST_PAIRS = 250_000
"""Up to here, comparing every pair is quicker than importing SciPy for a tree."""


@dataclass(frozen=True)
class Learned:
    """A vowel or a consonant."""

    id: int
    name: str
    """What caregivers call it, or "" if they have not said."""
    count: int
    """How many rewards it has had."""

    @property
    def label(self) -> str:
        return self.name or f"#{self.id}"


@dataclass(frozen=True)
class Phoneme(Learned):
    position: Array


@dataclass(frozen=True, eq=False)
class MotorCluster:
    positions: Array = field(default_factory=lambda: np.zeros((0, 6)))
    ids: Array = field(default_factory=lambda: np.zeros(0, np.int64))
    """The phoneme of each position."""
    named: Array = field(default_factory=lambda: np.zeros(0, bool))
    """Whether a caregiver put it there. The others are grouped afresh after each reward."""
    names: tuple[str, ...] = ("",) * len(CORNERS)
    """By id. Ids are never used twice, and the first three are the corners'."""

    @cached_property
    def phonemes(self) -> tuple[Phoneme, ...]:
        """Until the first reward, the corners stand in."""
        positions, ids = self._members
        return tuple(
            Phoneme(key, self.names[key], self._count(key), positions[ids == key].mean(axis=0))
            for key in np.unique(ids).tolist()
        )

    @cached_property
    def means(self) -> Array:
        return np.array([phoneme.position for phoneme in self.phonemes])

    def members(self, phoneme: Phoneme) -> Array:
        positions, ids = self._members
        members: Array = positions[ids == phoneme.id]
        return members

    def find(self, label: str) -> Phoneme:
        for phoneme in self.phonemes:
            if phoneme.label == label:
                return phoneme
        known = ", ".join(phoneme.label for phoneme in self.phonemes)
        raise LalloError(f"the robot has not learned {label!r}. Teach it, or choose from: {known}.")

    def nearest(self, positions: Array, mahalanobis: bool = False) -> tuple[Array, Array]:
        """The paper's classifier: each position's index in `phonemes`, and how far away it is."""
        offsets = positions[:, None, :6] - self.means
        distances = np.linalg.norm(offsets, axis=2)
        measure = np.linalg.norm(offsets @ self._whitening, axis=2) if mahalanobis else distances
        index = measure.argmin(axis=1)
        return index, distances[np.arange(len(index)), index]

    def owners(self, positions: Array) -> Array:
        """The index in `phonemes` of each position that the robot said, or -1 for a stray one."""
        stored, ids = self._members
        distances, rows = _neighbours(positions, stored)
        return np.where(distances < _SAME_SOUND, np.unique(ids, return_inverse=True)[1][rows], -1)

    def clustering(self, rule: Rule) -> Clustering:
        return cluster(self.positions, np.random.default_rng(len(self.ids)), rule)

    def stored(self, position: Array, name: str, rule: Rule) -> "MotorCluster":
        names = self.names if not name or name in self.names else (*self.names, name)
        return MotorCluster(
            np.vstack([self.positions, position]),
            np.append(self.ids, names.index(name) if name else -1),
            np.append(self.named, bool(name)),
            names,
        )._regrouped(rule)

    def renamed(self, old: str, new: str) -> "MotorCluster":
        """Giving a phoneme another's name merges the two."""
        key = self.find(old).id
        ipa.check_name(new)
        names, target = list(self.names), self.names.index(new) if new in self.names else key
        names[key] = ""
        names[target] = new
        moved = self.ids == key
        ids = np.where(moved, target, self.ids)
        return replace(self, ids=ids, named=self.named | moved, names=tuple(names))

    def _regrouped(self, rule: Rule) -> "MotorCluster":
        if self.named.all():
            return self
        labels = self.clustering(rule).labels
        ids, names = self.ids.copy(), list(self.names)
        taken = {-1, *self.ids[self.named].tolist()}
        for label, _ in Counter(labels.tolist()).most_common():
            loose, fixed = (labels == label) & ~self.named, (labels == label) & self.named
            if fixed.any():
                _, rows = _neighbours(self.positions[loose], self.positions[fixed])
                ids[loose] = self.ids[fixed][rows]
                continue
            # A group keeps the id that most of its members had, unless a larger group has it.
            free = [key for key in self.ids[loose].tolist() if key not in taken]
            ids[loose] = key = Counter(free).most_common(1)[0][0] if free else len(names)
            names += [""] * (not free)
            taken.add(key)
        return replace(self, ids=ids, names=tuple(names))

    @property
    def _members(self) -> tuple[Array, Array]:
        return (self.positions, self.ids) if len(self.ids) else (CORNERS, np.arange(len(CORNERS)))

    def _count(self, key: int) -> int:
        return int((self.ids == key).sum())

    @cached_property
    def _whitening(self) -> Array:
        positions, ids = self._members
        errors = positions - self.means[np.unique(ids, return_inverse=True)[1]]
        scatter = errors.T @ errors + 6 * _PRIOR_SPREAD**2 * np.eye(6)
        return np.linalg.cholesky(np.linalg.inv(scatter))


def _neighbours(positions: Array, among: Array) -> tuple[Array, Array]:
    """How far each position is from the nearest of `among`, and which row that is."""
    if len(positions) * len(among) > _MOST_PAIRS:
        from scipy.spatial import KDTree

        distances, rows = KDTree(among).query(positions)
        return np.asarray(distances), np.asarray(rows)
    squares = (among**2).sum(1) - 2 * positions @ among.T + (positions**2).sum(1)[:, None]
    return np.sqrt(squares.min(axis=1).clip(0)), squares.argmin(axis=1)
