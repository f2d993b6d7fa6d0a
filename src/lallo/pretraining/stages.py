"""Training as named stages. Each has a share of the time, and is kept once it is done."""

import time
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Protocol, TypeVar

import numpy as np

from lallo.pretraining.clips import Columns

T = TypeVar("T")
OnProgress = Callable[[str, float], object]
"""Is told the stage's name, and the part of the whole training that is done."""


class Store(Protocol):
    def get(self, name: str) -> Columns | None: ...

    def put(self, name: str, arrays: Columns) -> None: ...


@dataclass(frozen=True)
class TrainingStage:
    rng: np.random.Generator
    duration_s: float
    on_progress: Callable[[float], object]

    def progress(self) -> Iterator[float]:
        """The part of the stage's time that has passed, until it is over."""
        yield 0.0  # the first step compiles and loads, which may take longer than a short stage
        start_s = time.monotonic()
        while (done := (time.monotonic() - start_s) / self.duration_s) < 1:
            self.on_progress(done)
            yield done

    def take(self, items: Iterable[T]) -> Iterator[T]:
        """As many as there is time for."""
        return (item for _, item in zip(self.progress(), items, strict=False))

    def rates(self, first: float, last: float) -> Iterator[float]:
        """Learning rates that fall in a straight line."""
        return (first + (last - first) * done for done in self.progress())


class Stages:
    def __init__(self, store: Store, minutes: float, seed: int, on_progress: OnProgress) -> None:
        self._store, self._total_s, self._seed = store, 60 * minutes, seed
        self._on_progress, self._done = on_progress, 0.0

    def run(self, name: str, share: float, work: Callable[[TrainingStage], Columns]) -> Columns:
        """The stored result, or else that of `work`, which may take `share` of the whole time."""
        if (result := self._store.get(name)) is None:
            stage = TrainingStage(
                np.random.default_rng([self._seed, zlib.crc32(name.encode())]),
                share * self._total_s,
                lambda done: self._on_progress(name, self._done + share * done),
            )
            self._store.put(name, result := work(stage))
        self._done += share
        return result
