"""What the robot makes of an utterance."""

from dataclasses import dataclass

import numpy as np

from lallo.arrays import Array
from lallo.learning.consonants.estimates import HeardSyllable


@dataclass(frozen=True)
class MotorEstimate:
    """A distribution over the vowel's position, and the movement of the whole utterance.

    For a sound that is not speech, every array is empty.
    """

    positions: Array
    """(components, 6)"""
    weights: Array
    """The probability of each of the positions."""
    time_s: Array
    """The frames of the utterance, on its own clock."""
    path: Array
    """(frames, 6): the position at each time."""
    f0_hz: Array
    loudness: Array
    """Amplitude, from 0 to 1."""
    vowel_start_s: float
    vowel_end_s: float
    syllables: tuple[HeardSyllable, ...] = ()
    """Empty unless a consonant was heard."""

    @staticmethod
    def no_speech() -> "MotorEstimate":
        none, nowhere = np.zeros(0), np.zeros((0, 6))
        return MotorEstimate(nowhere, none, none, nowhere, none, none, 0.0, 0.0)

    @property
    def is_speech(self) -> bool:
        return len(self.weights) > 0

    @property
    def position(self) -> Array:
        """The mean of the mixture."""
        mean: Array = self.weights @ self.positions
        return mean

    @property
    def variance(self) -> Array:
        variance: Array = self.weights @ (self.positions - self.position) ** 2
        return variance


@dataclass(frozen=True)
class Percept:
    label: str
    """The likeliest phoneme's label, or "" for no speech."""
    confidence: float
    """The probability that the label is right."""
    position: Array
