"""The one clock by which all modules tell the time, on whichever hosts they run."""

import time
from collections import deque

_READINGS_KEPT = 8
_DRIFT = 2e-4
"""The greatest drift between two clocks, in seconds per second."""


class Timeline:
    """Monotonic time plus an offset. It starts at the time of day, and ignores later jumps."""

    def __init__(self) -> None:
        self._offset_s = time.time() - time.monotonic()
        self._bounds: deque[tuple[float, float, float]] = deque(maxlen=_READINGS_KEPT)

    def now_s(self) -> float:
        return time.monotonic() + self._offset_s

    def follow(self, asked_s: float, told_s: float, answered_s: float) -> None:
        """The timekeeper's clock read `told_s` between two of this host's monotonic times.

        That bounds the offset (Cristian's algorithm). An offset within the bounds is left as it is,
        so modules on the timekeeper's own host gain no jitter from a busy machine.
        """
        self._bounds.append((answered_s, told_s - answered_s, told_s - asked_s))
        low_s, high_s = self._bounds[-1][1:]
        for then_s, least_s, most_s in reversed(self._bounds):
            drift_s = _DRIFT * (answered_s - then_s)
            if least_s - drift_s > high_s or most_s + drift_s < low_s:
                break  # of a timekeeper that has since been replaced
            low_s, high_s = max(low_s, least_s - drift_s), min(high_s, most_s + drift_s)
        if not low_s <= self._offset_s <= high_s:
            self._offset_s = (low_s + high_s) / 2
