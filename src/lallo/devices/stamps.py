"""A device's time stamps, moved from its own clock to ours."""

import math
from collections import deque

_MEMORY_S = 4.0
_LONGEST_GAP_S = 0.2
"""A gap adds at most this to the stream's time, so a backlog after a stall keeps its offset."""


class StampMap:
    """The clock offset is the least (arrival - stamp) of the last 4 s: no message is early.

    That follows drift and forward steps at once. Times come out late by the link's least delay.
    """

    def __init__(self, *, keep: bool = False) -> None:
        """With `keep` it changes nothing, as suits a recording that is played at another speed."""
        self._keep = keep
        self._stamp_s = self._came_s = -math.inf
        self._stream_s = 0.0
        self._least_offsets: deque[tuple[float, float]] = deque()
        """(stream time, offset) pairs with rising offsets: the queue of a sliding minimum."""

    def ours(self, stamp_s: float, now_s: float) -> float:
        """Call it for every message of one source, as it arrives."""
        if self._keep:
            return stamp_s
        if stamp_s <= self._stamp_s or now_s < self._came_s:  # a clock was set back, or stands
            self._least_offsets.clear()
        self._stream_s += min(abs(now_s - self._came_s), _LONGEST_GAP_S)
        self._stamp_s, self._came_s, offset_s = stamp_s, now_s, now_s - stamp_s
        while self._least_offsets and self._least_offsets[-1][1] >= offset_s:
            self._least_offsets.pop()
        self._least_offsets.append((self._stream_s, offset_s))
        while self._least_offsets[0][0] < self._stream_s - _MEMORY_S:
            self._least_offsets.popleft()
        return stamp_s + self._least_offsets[0][1]
