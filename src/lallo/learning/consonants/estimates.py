"""What the robot makes of a syllable."""

from dataclasses import dataclass

from lallo.arrays import Array


@dataclass(frozen=True)
class HeardSyllable:
    """A distribution over the consonant's gesture, and one over the vowel's position."""

    release_s: float
    end_s: float
    is_main: bool
    """Whether it is the most prominent of its utterance."""
    closed: float
    """The probability that it begins with a consonant at all."""
    positions: Array
    """(components, 6)"""
    manners: Array
    """For each component, an index in `MANNERS`."""
    weights: Array
    vowel_positions: Array
    vowel_weights: Array
