"""What the robot takes an utterance for."""

from dataclasses import dataclass, field

import numpy as np

from lallo.arrays import Array

LIKELY = 0.5
"""Below this confidence, a sound is more likely something that the robot was never taught."""


@dataclass(frozen=True)
class Percept:
    label: str = ""
    """The likeliest entry's label, or "" for no speech."""
    confidence: float = 0.0
    """The probability that the label is right."""
    position: Array = field(default_factory=lambda: np.zeros(6))
