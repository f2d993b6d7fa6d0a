"""A robot's preset, and the plain values that go with it. `presets` has what a preset builds."""

from dataclasses import dataclass
from typing import Literal

Preset = Literal["default", "paper"]
Rule = Literal["first_maximum", "highest"]
"""The paper's first local maximum, or the fewest clusters within one error of the highest gap."""


@dataclass(frozen=True)
class Settings:
    preset: Preset = "default"
    distance: Literal["euclidean", "mahalanobis"] = "euclidean"
    """Of the paper's classifier."""
    clustering_rule: Rule = "highest"
    says_anything_back: bool = True
    """Otherwise its first imitations are poor, and it learns no words."""


PRESETS: dict[Preset, Settings] = {
    "default": Settings(),
    "paper": Settings("paper", clustering_rule="first_maximum", says_anything_back=False),
}
