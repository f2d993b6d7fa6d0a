"""Modules as processes on a private YARP network, with a node that asks and waits for them."""

import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from typing import ClassVar

from lallo.errors import LalloError
from lallo.experiments.bench.timing import process_cpu_s
from lallo.msgs.body import EyeImage, MicrophoneSound
from lallo.msgs.health import Heartbeat
from lallo.msgs.learning import RobotVersion, TrainingJob
from lallo.msgs.lips import Lips
from lallo.msgs.senses import Understood
from lallo.msgs.speech import Articulation, Imitate, Speaking
from lallo.nodes.graph import CORE
from lallo.wire.application import Application, Module
from lallo.wire.launcher import Launcher
from lallo.wire.node import Messages, Node, Settings

_STARTING_S, _PATIENCE_S, _TRIES = 60.0, 10.0, 5
_LINKING_S = 3.0
_STAMPED = ("microphone", "lip_tracker")


class _Driver(Node[Settings]):
    """Stands in for the body, and for the modules that would ask."""

    name = "driver"
    inputs: ClassVar[tuple[type, ...]] = (Understood, Speaking, Lips, RobotVersion, Heartbeat)
    outputs = (MicrophoneSound, EyeImage, Articulation, Imitate, TrainingJob)

    def __init__(self) -> None:
        super().__init__(Settings())
        self.ready: set[str] = set()
        self.answers: SimpleQueue[object] = SimpleQueue()

    def receive(self, message: object, now_s: float) -> Messages:
        if not isinstance(message, Heartbeat):
            self.answers.put(message)
        elif message.ready:
            self.ready.add(message.module)
        return ()


@dataclass
class Modules:
    _world: Launcher
    _driver: _Driver
    _stamp_s: float

    def stamp_after(self, step_s: float) -> float:
        """Capture times as a body would give them, though the messages come much faster."""
        self._stamp_s += step_s
        return self._stamp_s

    def ask(self, request: Sequence[object]) -> object:
        """Send these messages, and wait for the one answer to them."""
        for _ in range(_TRIES if isinstance(request[0], EyeImage) else 1):
            time.sleep(0.002)  # an image is dropped while the last one's write is unfinished
            for message in request:
                self._world.send(message)
            with suppress(Empty):
                answer = self._driver.answers.get(timeout=_PATIENCE_S)
                if isinstance(answer, RobotVersion) and answer.problem:
                    raise LalloError(answer.problem)
                return answer
        raise LalloError("a module gave no answer. Run it again.")

    def cpu_s(self, names: Sequence[str], requests: Iterable[Sequence[object]]) -> float:
        """What these modules use until the last request is answered."""
        pids = [self._world.processes[name].pid for name in names]
        before_s = sum(map(process_cpu_s, pids))
        for request in requests:
            self.ask(request)
        used_s = sum(map(process_cpu_s, pids)) - before_s
        if not self._driver.answers.empty():
            raise LalloError("a request got two answers, so its time is unknown. Run it again.")
        return used_s


@contextmanager
def running(*names: str) -> Iterator[Modules]:
    modules = (Module(n, CORE[n], {"keep_stamps": True} if n in _STAMPED else {}) for n in names)
    with Launcher(Application("bench", tuple(modules)), driver := _Driver()) as world:
        if not world.run(lambda: driver.ready >= set(names), _STARTING_S):
            raise LalloError(f"{min(set(names) - driver.ready)} did not start. Run it again.")
        world.run(limit_s=_LINKING_S)
        yield Modules(world, driver, world.now_s)
