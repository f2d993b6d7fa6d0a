"""The lip tracker's measures over time."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace

import numpy as np

from lallo.arrays import Array
from lallo.msgs.lips import Lips


def _empty() -> Array:
    return np.zeros(0)


@dataclass(frozen=True)
class LipTrack:
    """The measures of `Lips` as arrays in order of time. `LipTrack()` is empty: nothing seen."""

    time_s: Array = field(default_factory=_empty)
    found: Array = field(default_factory=lambda: np.zeros(0, bool))
    opening: Array = field(default_factory=_empty)
    width: Array = field(default_factory=_empty)
    rounding: Array = field(default_factory=_empty)
    quality: Array = field(default_factory=_empty)

    @classmethod
    def of(cls, seen: Sequence[Lips]) -> "LipTrack":
        def column(name: str) -> Array:
            kind = bool if name == "found" else float
            return np.array([getattr(lips, name) for lips in seen], kind)

        return cls(*(column(measure.name) for measure in fields(cls)))

    def __len__(self) -> int:
        return len(self.time_s)

    def shifted(self, by_s: float) -> "LipTrack":
        return replace(self, time_s=self.time_s + by_s)

    def between(self, start_s: float, end_s: float) -> "LipTrack":
        return self.where((self.time_s >= start_s) & (self.time_s <= end_s))

    def where(self, kept: Array) -> "LipTrack":
        return LipTrack(*(getattr(self, measure.name)[kept] for measure in fields(self)))
