"""The queue between a node's ports and its one thread."""

import threading
from collections import deque

from lallo.msgs.topics import TOPICS

MAX_QUEUED = 4096
"""Over a minute of the busiest topic. A node that falls further behind loses its oldest input."""


class Inbox:
    """Keeps every message in order, but only the latest of a topic whose delivery is "newest"."""

    def __init__(self) -> None:
        self.overflowed = 0
        self._items: deque[object] = deque()
        self._changed = threading.Condition()
        self._closed = False

    def put(self, item: object) -> None:
        topic = TOPICS.get(type(item))
        with self._changed:
            if topic is not None and topic.delivery == "newest":
                self._items = deque(old for old in self._items if type(old) is not type(item))
            if len(self._items) >= MAX_QUEUED:
                self._items.popleft()
                self.overflowed += 1
            self._items.append(item)
            self._changed.notify()

    def take(self, timeout_s: float | None) -> object | None:
        """The next item, or None after the timeout or once the inbox is closed."""
        with self._changed:
            self._changed.wait_for(lambda: self._items or self._closed, timeout_s)
            return self._items.popleft() if self._items and not self._closed else None

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
