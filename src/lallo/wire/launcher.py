"""Runs an application over YARP, with a process for each module."""

import logging
import math
import sys
import time
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any, Self

from lallo.errors import LalloError
from lallo.wire.application import Application, Module
from lallo.wire.arguments import write_arguments
from lallo.wire.children import Process, spawn, stop
from lallo.wire.isolation import PrivateYarp
from lallo.wire.node import Node

POLL_S = 0.1
MAX_FALSE_STARTS = 3
"""A module that fails within SOON_S of its start, this many times in a row, ends the run."""
SOON_S = 60.0

log = logging.getLogger(__name__)


class Launcher:
    """Has the same `run`, `send` and `command` as InProcess. Use it from the main thread.

    An application with an external body joins the robot's YARP network. Any other gets a private
    one (see `enter_private_network`), unless `private` says otherwise. The `monitor` node runs in
    this process, on a thread of its own, and is linked like any module.
    """

    def __init__(
        self, application: Application, monitor: Node[Any], *, private: bool | None = None
    ) -> None:
        self.processes: dict[str, Process] = {}
        self.restarts: Counter[str] = Counter()
        self._application, self._monitor = application, monitor
        private = not application.external_body if private is None else private
        self._server = PrivateYarp() if private else None
        self._spawned_s: dict[str, float] = {}
        self._false_starts: Counter[str] = Counter()
        self._cleanup = ExitStack()

    def __enter__(self) -> Self:
        # Imported here, so that this file needs no YARP.
        from lallo.wire.yarp_module import YarpModule, check_vacant

        application, monitor = self._application, self._monitor
        for module in application.modules:
            module.settings()
        with ExitStack() as cleanup:
            if self._server is not None:
                cleanup.enter_context(self._server)
            name = f"{application.prefix}/{monitor.name}"
            own = YarpModule(type(monitor), lambda: monitor, name, application.body)
            self._own = cleanup.enter_context(own)
            for module in application.modules:
                check_vacant(f"{application.prefix}/{module.name}")
            cleanup.callback(stop, self.processes.values())
            for module in application.modules:
                self._spawn(module)
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    @property
    def now_s(self) -> float:
        return self._own.timeline.now_s()

    def run(self, until: Callable[[], bool] = lambda: False, limit_s: float = math.inf) -> bool:
        """Restart whatever dies until `until()` holds, which gives True, or for `limit_s`."""
        end_s = time.monotonic() + limit_s
        while not until():
            if time.monotonic() >= end_s or self._own.wait(POLL_S):
                return False
            if self._server is not None:
                self._server.start_server()
            for module in self._application.modules:
                if self.processes[module.name].poll() is not None:
                    self._restart(module)
        return True

    def send(self, message: object) -> None:
        """Send a message of one of the monitor's output classes."""
        self._own.send(message)

    def command(self, module: str, words: list[str]) -> None:
        from lallo.wire.network import ask

        match ask(f"{self._application.prefix}/{module}/rpc", words, timeout_s=30.0):
            case None:
                raise LalloError(f"{module} does not answer. Check that it is running.")
            case ["fail", *reason]:
                raise LalloError(" ".join(reason))

    def _restart(self, module: Module) -> None:
        name, code = module.name, self.processes[module.name].returncode
        soon = time.monotonic() - self._spawned_s[name] < SOON_S
        # SIGKILL and a clean exit came from outside, and say nothing about the module.
        self._false_starts[name] = (
            self._false_starts[name] + 1 if soon and code not in (0, -9) else 0
        )
        if self._false_starts[name] >= MAX_FALSE_STARTS:
            raise LalloError(f"the module {name} keeps failing. Its message above says why.")
        log.warning("%s ended with status %d, and is being restarted", name, code)
        self.restarts[name] += 1
        self._spawn(module)

    def _spawn(self, module: Module) -> None:
        arguments = write_arguments(module, self._application)
        command = [sys.executable, "-P", "-m", "lallo", "node", module.node, *arguments]
        self.processes[module.name] = spawn(command, sockets=module.sockets)
        self._spawned_s[module.name] = time.monotonic()
