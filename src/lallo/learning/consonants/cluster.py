"""The consonant gestures that were rewarded, grouped into phonemes."""

from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from lallo import ipa
from lallo.arrays import Array
from lallo.learning.consonants.gestures import MANNERS, cell_of
from lallo.learning.motor_cluster import Learned
from lallo.voice.syllables import Gesture

FIRST_ID = 1000
"""Consonants' ids start here, clear of the vowels'."""
_OTHER_MANNER = 2.0
"""The distance that another setting of the velum or the glottis adds."""


@dataclass(frozen=True)
class Consonant(Learned):
    gesture: Gesture
    cell: int


@dataclass(frozen=True, eq=False)
class ConsonantCluster:
    """One row for each rewarded closure."""

    positions: Array = field(default_factory=lambda: np.zeros((0, 6)))
    cells: Array = field(default_factory=lambda: np.zeros(0, np.int64))
    names: tuple[str, ...] = ()

    @cached_property
    def phonemes(self) -> tuple[Consonant, ...]:
        """The most rewarded first. Each lies amid its members of the commonest cell."""
        found = []
        for key, count in Counter(self._keys).most_common():
            rows = np.flatnonzero([other == key for other in self._keys])
            cell = int(np.bincount(self.cells[rows]).argmax())
            members = self.positions[rows[self.cells[rows] == cell]]
            gesture = Gesture(members.mean(axis=0), *MANNERS[cell % len(MANNERS)])
            if cell_of(gesture) != cell:  # the mean of two closures may narrow somewhere else
                gesture = replace(gesture, position=members[-1])
            name = key if isinstance(key, str) else ""
            found.append(Consonant(FIRST_ID + int(rows[0]), name, count, gesture, cell))
        return tuple(found)

    def find(self, label: str) -> Consonant | None:
        return next((phoneme for phoneme in self.phonemes if phoneme.label == label), None)

    def at(self, cell: int) -> Consonant | None:
        return next((phoneme for phoneme in self.phonemes if phoneme.cell == cell), None)

    def nearest(self, positions: Array, manners: Array) -> tuple[Array, Array]:
        """Each gesture's index in `phonemes`, and how far away it is."""
        means = np.array([phoneme.gesture.position for phoneme in self.phonemes])
        theirs = np.array([phoneme.cell for phoneme in self.phonemes]) % len(MANNERS)
        distances = np.linalg.norm(positions[:, None] - means, axis=2)
        distances += _OTHER_MANNER * (manners[:, None] != theirs)
        return distances.argmin(axis=1), distances.min(axis=1)

    def stored(self, gesture: Gesture, name: str) -> "ConsonantCluster":
        positions = np.vstack([self.positions, gesture.position])
        cells = np.append(self.cells, cell_of(gesture))
        return ConsonantCluster(positions, cells, (*self.names, name))

    def renamed(self, phoneme: Consonant, new: str) -> "ConsonantCluster":
        """Giving a consonant another's name merges the two."""
        ipa.check_name(new)
        pairs = zip(self._keys, self.names, strict=True)
        old = phoneme.name or phoneme.cell
        return replace(self, names=tuple(new if key == old else name for key, name in pairs))

    @cached_property
    def _keys(self) -> list[str | int]:
        """A closure with no name takes the commonest of its cell, or else groups by that cell."""
        rows = list(zip(self.cells.tolist(), self.names, strict=True))
        usual = dict(pair for pair, _ in reversed(Counter(rows).most_common()) if pair[1])
        return [name or usual.get(cell, cell) for cell, name in rows]
