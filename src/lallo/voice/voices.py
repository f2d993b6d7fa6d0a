"""Tract sizes and pitch. Men, women and children differ more in the pharynx than in the mouth."""

from dataclasses import dataclass
from typing import Literal

from lallo.errors import LalloError

VoiceName = Literal["man", "woman", "child"]

SCALE_RANGE = (0.4, 1.5)
F0_RANGE_HZ = (40.0, 1000.0)


@dataclass(frozen=True)
class Voice:
    """Lengths relative to Maeda's speaker, and the habitual pitch."""

    mouth_scale: float = 1.0
    pharynx_scale: float = 1.0
    f0_hz: float = 120.0

    def __post_init__(self) -> None:
        for name, value, (low, high) in (
            ("mouth_scale", self.mouth_scale, SCALE_RANGE),
            ("pharynx_scale", self.pharynx_scale, SCALE_RANGE),
            ("f0_hz", self.f0_hz, F0_RANGE_HZ),
        ):
            if not low <= value <= high:
                raise LalloError(f"a voice's {name} is {value}. Give {low:g} to {high:g}.")

    @property
    def area_scale(self) -> float:
        return self.mouth_scale * self.pharynx_scale


MAN = Voice()
VOICES = {"man": MAN, "woman": Voice(0.89, 0.80, 210.0), "child": Voice(0.76, 0.64, 270.0)}
