"""What the robot makes of an utterance."""

from dataclasses import dataclass

from lallo.arrays import Array


@dataclass(frozen=True)
class MotorEstimate:
    """A Gaussian mixture over the vowel's position, and the movement of the whole utterance.

    For a sound that is not speech, every array is empty.
    """

    positions: Array
    """(components, 6)"""
    variances: Array
    """(components, 6)"""
    weights: Array
    time_s: Array
    """The frames of the utterance, on its own clock."""
    path: Array
    """(frames, 6): the position at each time."""
    f0_hz: Array
    loudness: Array
    """Amplitude, from 0 to 1."""
    vowel_start_s: float
    vowel_end_s: float

    @property
    def is_speech(self) -> bool:
        return len(self.weights) > 0

    @property
    def position(self) -> Array:
        """The mean of the mixture."""
        mean: Array = self.weights @ self.positions
        return mean


@dataclass(frozen=True)
class Percept:
    label: str
    """The likeliest phoneme's label, or "" for no speech."""
    confidence: float
    """The probability that the label is right."""
    position: Array
    phoneme_id: int = -1
