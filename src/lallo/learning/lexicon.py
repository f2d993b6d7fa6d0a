"""The words that the robot knows: for each, a name and the tracks that were rewarded under it."""

from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from lallo.arrays import Array
from lallo.learning.track import CONTROLS, MotorTrack

MOST_TAKES = 12
"""Of one word. The oldest makes way for a new one, which bounds the time to recognise."""


@dataclass(frozen=True, eq=False)
class Lexicon:
    names: tuple[str, ...] = ()
    """One for each track."""
    lengths: tuple[int, ...] = ()
    rows: Array = field(default_factory=lambda: np.zeros((0, len(CONTROLS) + 1), np.float16))
    """The tracks end to end: the controls, then the pitch over the speaker's usual one."""

    @cached_property
    def takes(self) -> Counter[str]:
        return Counter(self.names)

    @cached_property
    def words(self) -> tuple[str, ...]:
        return tuple(self.takes)

    @cached_property
    def tracks(self) -> list[MotorTrack]:
        """At a usual pitch of 1 Hz, to be transposed."""
        parts = np.split(self.rows.astype(np.float32), np.cumsum(self.lengths, dtype=int))[:-1]
        return [MotorTrack(0.0, p[:, :-1], p[:, -1], np.zeros_like(p[:, :-1])) for p in parts]

    def stored(self, name: str, track: MotorTrack) -> "Lexicon":
        takes = [index for index, other in enumerate(self.names) if other == name]
        keep = np.ones(len(self.names), bool)
        keep[takes[: max(len(takes) + 1 - MOST_TAKES, 0)]] = False
        rows = np.column_stack([track.controls, track.f0_hz / track.usual_f0_hz])
        return Lexicon(
            (*(self.names[index] for index in np.flatnonzero(keep)), name),
            (*(self.lengths[index] for index in np.flatnonzero(keep)), len(track)),
            np.vstack([self.rows[keep.repeat(self.lengths)], rows], dtype=np.float16),
        )

    def renamed(self, old: str, new: str) -> "Lexicon":
        return replace(self, names=tuple(new if name == old else name for name in self.names))
