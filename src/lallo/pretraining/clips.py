"""Training data: clips of any length, stored end to end with one row for each frame."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from lallo.arrays import Array

Columns = dict[str, Array]
"""Named arrays that all have one row for each frame."""


@dataclass(frozen=True)
class Clips:
    bounds: Array
    """Clip n has the rows from `bounds[n]` up to `bounds[n + 1]`."""
    columns: Columns

    @staticmethod
    def of(clips: Iterable[Mapping[str, Array]]) -> "Clips":
        listed = list(clips)
        lengths = [len(next(iter(clip.values()))) for clip in listed]
        columns = {name: np.concatenate([clip[name] for clip in listed]) for name in listed[0]}
        return Clips(np.cumsum([0, *lengths]), columns)

    @staticmethod
    def from_arrays(arrays: Columns) -> "Clips":
        columns = dict(arrays)
        return Clips(columns.pop("bounds"), columns)

    def arrays(self) -> Columns:
        return self.columns | {"bounds": self.bounds}

    def with_columns(self, **columns: Array) -> "Clips":
        return Clips(self.bounds, self.columns | columns)

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def __getitem__(self, clip: int) -> Columns:
        first, stop = self.bounds[clip], self.bounds[clip + 1]
        return {name: column[first:stop] for name, column in self.columns.items()}

    def __iter__(self) -> Iterator[Columns]:
        return map(self.__getitem__, range(len(self)))

    @property
    def frames(self) -> int:
        return int(self.bounds[-1])

    def draw(self, rng: np.random.Generator, longest: int) -> Columns:
        """A random clip, or a random run of `longest` frames of it."""
        clip = int(np.searchsorted(self.bounds, rng.integers(self.frames), "right")) - 1
        first, stop = self.bounds[clip], self.bounds[clip + 1]
        # The run may hang over either end, so that a clip's edges are drawn as often as its middle.
        start = int(np.clip(rng.integers(first - longest // 2, stop - longest // 2), first, None))
        start = max(first, min(start, stop - longest))
        return {name: c[start : min(start + longest, stop)] for name, c in self.columns.items()}
