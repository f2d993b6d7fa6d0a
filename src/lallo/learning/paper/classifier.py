"""The paper's classifier: the phoneme whose mean position is nearest."""

import numpy as np

from lallo.arrays import Array
from lallo.learning.forward_map import ForwardMap
from lallo.learning.gestures import gesture_of
from lallo.learning.lexicon import Lexicon
from lallo.learning.settings import RobotSettings
from lallo.learning.syllables import ONSET
from lallo.learning.track import MotorTrack

_HALF_DISTANCE = 1.2
"""The confidence is 1 / (1 + (d / this)²), at a distance of d standard deviations."""
_PRIOR_SPREAD = 0.3
_NO_CONSONANT = 0.6
"""The probability of none. The paper hears a closure only in a word of several syllables."""


class NearestPosition:
    def __init__(self, lexicon: Lexicon, forward: ForwardMap, settings: RobotSettings) -> None:
        self._vowels = [vowel.positions for vowel in lexicon.vowels]
        self._consonants = [
            np.array([gesture_of(take).position for take in consonant.said])
            for consonant in lexicon.of_kind("consonant")
        ]
        self._whitening = np.eye(6)
        if settings.distance == "mahalanobis":
            errors = np.vstack([one - one.mean(axis=0) for one in self._vowels + self._consonants])
            scatter = errors.T @ errors + 6 * _PRIOR_SPREAD**2 * np.eye(6)
            self._whitening = np.linalg.cholesky(np.linalg.inv(scatter))

    def vowel(self, syllable: MotorTrack) -> Array:
        """Each frame is an equal vote."""
        votes: Array = self.frames(syllable[ONSET:]).mean(axis=0)
        return votes

    def frames(self, track: MotorTrack) -> Array:
        return self._nearest(track.positions, self._vowels)

    def consonant(self, syllable: MotorTrack) -> Array:
        closure = syllable.positions[[syllable.loudness[:ONSET].argmin()]]
        chances = (1 - _NO_CONSONANT) * self._nearest(closure, self._consonants)[0]
        return np.append(chances, _NO_CONSONANT)

    def _nearest(self, positions: Array, phonemes: list[Array]) -> Array:
        """(positions, phonemes): zero but for the nearest."""
        offsets = positions[:, None] - [members.mean(axis=0) for members in phonemes]
        nearest = np.linalg.norm(offsets @ self._whitening, axis=2).argmin(axis=1)
        shares = 1 / (1 + (np.linalg.norm(offsets, axis=2) / _HALF_DISTANCE) ** 2)
        return np.asarray(shares * (np.arange(len(phonemes)) == nearest[:, None]))
