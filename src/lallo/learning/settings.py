"""A robot's preset, by name. `presets` has the parts that each one builds."""

from dataclasses import dataclass
from typing import Literal

Preset = Literal["default", "paper"]
"""The built-in ones. Other packages may add more."""
Rule = Literal["first_maximum", "highest"]
"""The paper's first local maximum, or the fewest clusters within one error of the highest gap."""


@dataclass(frozen=True)
class RobotSettings:
    preset: str = "default"
    distance: Literal["euclidean", "mahalanobis"] = "euclidean"
    """Of the paper's classifier."""
