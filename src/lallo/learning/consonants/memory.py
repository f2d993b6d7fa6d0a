"""Everything that a robot has learned about consonants."""

from dataclasses import dataclass, field

import numpy as np

from lallo.arrays import Array
from lallo.learning.consonants.cluster import Consonant, ConsonantCluster
from lallo.learning.consonants.ear import ConsonantEar
from lallo.learning.consonants.network import ConsonantNetwork


@dataclass(frozen=True)
class Consonants:
    cluster: ConsonantCluster = field(default_factory=ConsonantCluster)
    babbled: Array = field(default_factory=lambda: np.zeros((0, 6)))
    """The usual closure of each articulator, once babbling has found them."""
    ear: ConsonantEar = field(default_factory=lambda: ConsonantEar(ConsonantNetwork(np.zeros(0))))
    """Babbling makes it. The paper's preset has none, and hears by its vowel map."""

    @property
    def phonemes(self) -> tuple[Consonant, ...]:
        return self.cluster.phonemes
