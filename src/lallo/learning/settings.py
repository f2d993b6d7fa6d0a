"""How a robot learns. The paper's method and ours are two settings of the same parts."""

from dataclasses import dataclass
from typing import Literal

Preset = Literal["default", "paper"]
Rule = Literal["first_maximum", "highest"]
"""The paper's first local maximum, or the fewest clusters within one error of the highest gap."""


@dataclass(frozen=True)
class Settings:
    preset: Preset = "default"
    distance: Literal["euclidean", "mahalanobis"] = "euclidean"
    learns_from_rewards: bool = True
    """Whether a rewarded turn trains the sound-motor map, as well as storing a position."""

    # The rest belong to the default's map, and exist to be switched off one at a time.
    pitch_exponent: float = 0.3
    """Formants are taken to rise as this power of the pitch."""
    varied_babble: bool = True
    """Whether babble is heard through other tracts, pitches, noises and rooms."""
    rehearsals: int = 16
    """In how many imagined surroundings each caregiver's sound is heard again."""
    harmonicity: bool = True
    """Whether the ear is told where the spectrum holds the voice, and where noise."""
    movement: bool = True
    """Whether a vowel's change and duration count, or only its middle."""

    @property
    def clustering_rule(self) -> Rule:
        return "first_maximum" if self.preset == "paper" else "highest"

    @property
    def says_anything_back(self) -> bool:
        """By the motor track. The paper's robot has only the map that its lessons train."""
        return self.preset != "paper"

    @property
    def vision_weight(self) -> float | None:
        """The paper sets one by hand, and does not give it. We weigh lips by their reliability."""
        return 0.5 if self.preset == "paper" else None


PRESETS: dict[Preset, Settings] = {
    "default": Settings(),
    "paper": Settings("paper", learns_from_rewards=False),
}
