"""The clock of the head's computer, with offset, drift and steps, and its network link."""

from collections import deque
from collections.abc import Iterator

import numpy as np


class HeadClock:
    def __init__(self, offset_s: float, drift_ppm: float, step_s: float, period_s: float) -> None:
        self._offset_s, self._drift = offset_s, drift_ppm * 1e-6
        self._step_s, self._period_s = step_s, period_s

    def error_s(self, elapsed_s: float) -> float:
        """Its time minus the true time. Its steps go forward and back in turn."""
        is_stepped = int(elapsed_s / self._period_s) % 2
        return self._offset_s + self._drift * elapsed_s + self._step_s * is_stepped


class DelayedLink:
    """Delivers in order, after a least delay and a random wait."""

    def __init__(self, delay_s: float, jitter_s: float, rng: np.random.Generator) -> None:
        self._delay_s, self._jitter_s, self._rng = delay_s, jitter_s, rng
        self._under_way: deque[tuple[float, object]] = deque()

    def send(self, message: object, now_s: float) -> None:
        wait_s = max(0.0, self._rng.normal(0, self._jitter_s))
        self._under_way.append((now_s + self._delay_s + wait_s, message))

    def arrived(self, now_s: float) -> Iterator[object]:
        while self._under_way and self._under_way[0][0] <= now_s + 1e-6:
            yield self._under_way.popleft()[1]
