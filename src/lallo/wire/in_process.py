"""The transport that needs no YARP: every node in this process."""

import dataclasses
import heapq
import math
import threading
import time
from collections import Counter, deque
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, Self, TypeVar

from lallo.msgs.body import Sound
from lallo.msgs.health import HEARTBEAT_S, Heartbeat
from lallo.wire.application import Application
from lallo.wire.node import Messages, Node
from lallo.wire.runner import Runner, check_command, check_output
from lallo.wire.timeline import Timeline

M = TypeVar("M")
Post = Callable[[str, object], None]
"""Takes the name of the sender, which is empty for the caller, and the message."""

POLL_S = 0.02


class InProcess:
    """Runs nodes on a virtual clock that starts at 0, or with `real_time` on the wall clock.

    On the virtual clock a message takes no time, the order of events is always the same, and a
    node's exception reaches the caller. In real time each node has a thread and the same run loop
    as over YARP. Either way a message goes to every other node that has its class as an input.
    """

    def __init__(
        self,
        nodes: Application | Iterable[Node[Any]],
        monitor: Node[Any] | None = None,
        *,
        real_time: bool = False,
    ) -> None:
        if isinstance(nodes, Application):
            self.nodes = {module.name: module.build() for module in nodes.modules}
        else:
            self.nodes = {node.name: node for node in nodes}
        if monitor is not None:
            self.nodes[monitor.name] = monitor
        self._taps: list[tuple[type, Callable[[Any], None]]] = []
        self._sounds: Counter[tuple[str, type]] = Counter()
        self._clock = (_WallClock if real_time else _VirtualClock)(self.nodes, self._post)

    @property
    def now_s(self) -> float:
        return self._clock.now_s

    def run(self, until: Callable[[], bool] = lambda: False, limit_s: float = math.inf) -> bool:
        """Go on until `until()` holds, which gives True, or for `limit_s` more seconds."""
        return self._clock.run(until, self.now_s + limit_s)

    def send(self, message: object) -> None:
        """Send a message from outside. It is delivered in the next `run`, or in this one."""
        self._post("", message)

    def tap(self, kind: type[M]) -> list[M]:
        """A list that receives every later message of this class, or of any with `object`."""
        seen: list[M] = []
        self.watch(kind, seen.append)
        return seen

    def watch(self, kind: type[M], callback: Callable[[M], None]) -> None:
        """Call back as each message of this class is sent, on the sender's thread."""
        self._taps.append((kind, callback))

    def command(self, module: str, words: list[str]) -> None:
        """What the module's rpc port would do. A refusal raises LalloError."""
        self._clock.command(module, words)

    def close(self) -> None:
        self._clock.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _post(self, sender: str, message: object) -> None:
        kind = type(message)
        if isinstance(message, Sound):
            self._sounds[sender, kind] += 1
            message = dataclasses.replace(message, sequence=self._sounds[sender, kind])
        for wanted, callback in self._taps:
            if isinstance(message, wanted):
                callback(message)
        for name, node in self.nodes.items():
            if name != sender and kind in node.inputs:
                self._clock.deliver(name, message)


class _VirtualClock:
    def __init__(self, nodes: dict[str, Node[Any]], post: Post) -> None:
        self.now_s = 0.0
        self._nodes, self._post = nodes, post
        self._unstarted = deque(nodes)
        self._open: list[Node[Any]] = []
        self._pending: deque[tuple[str, object]] = deque()
        self._timers: list[tuple[float, int, int, float, Callable[[], None]]] = []
        for name in nodes:
            self._every(HEARTBEAT_S, partial(self._beat, name))
        for name, node in nodes.items():
            if node.tick_s is not None:
                self._every(node.tick_s, partial(self._tick, name))

    def deliver(self, name: str, message: object) -> None:
        self._pending.append((name, message))

    def run(self, until: Callable[[], bool], end_s: float) -> bool:
        while True:
            self._settle()
            if until():
                return True
            if not self._timers or self._timers[0][0] > end_s:
                self.now_s = end_s
                return False
            self.now_s, order, count, period_s, action = heapq.heappop(self._timers)
            # Multiplied and rounded, so that rounding errors neither add up nor reorder ties.
            next_s = round((count + 1) * period_s, 9)
            heapq.heappush(self._timers, (next_s, order, count + 1, period_s, action))
            action()

    def command(self, name: str, words: list[str]) -> None:
        check_command(self._nodes[name], words)
        self._settle()
        self._emit(name, self._nodes[name].command(words, self.now_s))
        self._settle()

    def close(self) -> None:
        while self._open:
            self._open.pop().close()

    def _every(self, period_s: float, action: Callable[[], None]) -> None:
        self._timers.append((0.0, len(self._timers), 0, period_s, action))

    def _settle(self) -> None:
        while self._unstarted:
            name = self._unstarted.popleft()
            self._open.append(self._nodes[name])
            self._emit(name, self._nodes[name].start(self.now_s))
        while self._pending:
            name, message = self._pending.popleft()
            self._emit(name, self._nodes[name].receive(message, self.now_s))

    def _tick(self, name: str) -> None:
        self._emit(name, self._nodes[name].tick(self.now_s))

    def _beat(self, name: str) -> None:
        self._post(name, Heartbeat(name, self.now_s, 0.0, True, self._nodes[name].status()))

    def _emit(self, name: str, messages: Messages) -> None:
        for message in messages:
            check_output(self._nodes[name], message)
            self._post(name, message)


class _WallClock:
    def __init__(self, nodes: dict[str, Node[Any]], post: Post) -> None:
        self._timeline = timeline = Timeline()
        self._runners = {
            name: Runner(name, partial(nodes.__getitem__, name), partial(post, name), timeline)
            for name in nodes
        }
        self._threads: list[threading.Thread] = []

    @property
    def now_s(self) -> float:
        return self._timeline.now_s()

    def deliver(self, name: str, message: object) -> None:
        self._runners[name].inbox.put(message)

    def run(self, until: Callable[[], bool], end_s: float) -> bool:
        if not self._threads:
            self._threads = [
                threading.Thread(target=runner.serve, name=name, daemon=True)
                for name, runner in self._runners.items()
            ]
            for thread in self._threads:
                thread.start()
        while not until():
            for runner in self._runners.values():
                if runner.failure is not None:
                    raise runner.failure
            if self.now_s >= end_s:
                return False
            time.sleep(POLL_S)
        return True

    def command(self, name: str, words: list[str]) -> None:
        self._runners[name].command(words)

    def close(self) -> None:
        for runner in self._runners.values():
            runner.stop()
        for thread in self._threads:
            thread.join()
