"""How a robot learns. The paper's method and ours are two settings of the same parts."""

from dataclasses import dataclass
from typing import Literal

Preset = Literal["default", "paper"]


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
    harmonic_sieve: bool = True
    noise_matching: bool = True
    """Whether remembered vowels are heard through the present noise, to be compared fairly."""
    movement: bool = True
    """Whether a vowel's change and duration count, or only its middle."""


PRESETS: dict[Preset, Settings] = {
    "default": Settings(),
    "paper": Settings("paper", learns_from_rewards=False),
}
