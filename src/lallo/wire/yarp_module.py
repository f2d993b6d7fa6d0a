"""One node as a YARP module: its ports, its rpc commands and its life."""

import signal
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack
from posixpath import basename, dirname
from typing import Any, Self, TypeVar

from lallo.errors import LalloError
from lallo.wire import network
from lallo.wire.application import TIMEKEEPER, BodyPorts, is_body, outputs_of, port_name
from lallo.wire.bottles import MalformedError, Vocab, items, parse
from lallo.wire.codec import to_reply
from lallo.wire.links import Links
from lallo.wire.node import Node
from lallo.wire.ports import Input, Output, Port, Rpc
from lallo.wire.runner import COMMANDS, Runner
from lallo.wire.time_link import TimeLink
from lallo.wire.timeline import Timeline

P = TypeVar("P", bound=Port | TimeLink)

MEND_S = 1.0
SIGNAL_POLL_S = 0.25
GRACE_S = 5.0
"""How long a node that is told to stop may take to finish what it is doing."""
MAX_COMMAND_BYTES = 4096


class YarpModule:
    """Entering opens and links the ports, then builds and runs the node on a thread of its own."""

    def __init__(
        self, node_type: type[Node[Any]], build: Callable[[], Node[Any]], name: str, body: BodyPorts
    ) -> None:
        self.timeline = Timeline()
        self.runner = Runner(basename(name), build, self.send, self.timeline)
        self._node_type, self._name, self._body = node_type, name, body
        self._outputs: dict[type, Output] = {}
        self._cleanup = ExitStack()

    def __enter__(self) -> Self:
        network.join()
        check_vacant(self._name)
        try:
            links = self._open()
            links.make()
            work = [self.runner.serve, lambda: self._maintain(links)]
            # A body keeps its own clock, as the robot does.
            if self.runner.name != TIMEKEEPER and not is_body(self._node_type):
                keeper_rpc = f"{dirname(self._name).rstrip('/')}/{TIMEKEEPER}/rpc"
                keeper = self._keep(TimeLink(f"{self._name}/time", keeper_rpc, self.timeline))
                keeper.read()
                work.append(lambda: self._keep_time(keeper))
        except BaseException:
            self._cleanup.close()
            raise
        for job in work:
            thread = threading.Thread(target=job, daemon=True)
            thread.start()
            self._cleanup.callback(thread.join, GRACE_S)
        return self

    def __exit__(self, *_: object) -> None:
        self.runner.stop()
        self._cleanup.close()

    def send(self, message: object) -> None:
        self._outputs[type(message)].send(message)

    def wait(self, timeout_s: float | None = None) -> bool:
        """Whether the module has been told to stop. Raises what kept its node from starting."""
        stopped = self.runner.stopping.wait(timeout_s)
        if self.runner.failure is not None:
            raise self.runner.failure
        return stopped

    def _open(self) -> Links:
        node_type, name, refuse = self._node_type, self._name, self.runner.refuse
        inputs = []
        for kind in node_type.inputs:
            own = port_name(node_type, name, kind, "i", self._body)
            inputs.append(self._keep(Input(own, kind, self.runner.inbox.put, refuse)))
        for kind in outputs_of(node_type):
            own = port_name(node_type, name, kind, "o", self._body)
            self._outputs[kind] = self._keep(Output(own, kind, refuse, self._body.speaker_yarp))
        rpc = self._keep(Rpc(f"{name}/rpc", self._answer, refuse))
        return Links(name, rpc, inputs, list(self._outputs.values()), self._body)

    def _keep(self, port: P) -> P:
        self._cleanup.callback(port.close)
        return port

    def _maintain(self, links: Links) -> None:
        while True:
            absent = links.absent
            self.runner.warning = f"no link to {' or '.join(absent)}" if absent else ""
            if self.runner.stopping.wait(MEND_S):
                return
            links.mend()
            for output in self._outputs.values():
                if output.latched:
                    output.greet()

    def _keep_time(self, keeper: TimeLink) -> None:
        while not self.runner.stopping.wait(MEND_S):
            keeper.read()

    def _answer(self, data: memoryview) -> bytes:
        try:
            match words := _words(data):
                case ["help"]:
                    commands = COMMANDS | self._node_type.commands
                    return to_reply("many", *(f"{word}: {text}" for word, text in commands.items()))
                case ["status"]:
                    return to_reply("ok", self.runner.status())
                case ["time"]:
                    return to_reply("ok", repr(self.timeline.now_s()))
                case ["quit"]:
                    self.runner.stop()
                case _:
                    self.runner.command(words)
        except (LalloError, MalformedError) as error:
            return to_reply("fail", str(error))
        return to_reply("ok")


def check_vacant(name: str) -> None:
    if network.is_alive(f"{name}/rpc"):
        raise LalloError(f"{name} is already running. Stop it first.")


def serve(
    node_type: type[Node[Any]], build: Callable[[], Node[Any]], name: str, body: BodyPorts
) -> None:
    """Be this module until SIGTERM, SIGINT or `quit`."""
    module = YarpModule(node_type, build, name, body)
    for number in (signal.SIGTERM, signal.SIGINT):
        # From a new thread, since the signal may arrive while this one holds the lock.
        signal.signal(number, lambda *_: threading.Thread(target=module.runner.stop).start())
    with module:
        # A thread of YARP's may take the signal. Python handles it only when this one next wakes.
        while not module.wait(SIGNAL_POLL_S):
            pass
        time.sleep(0.05)  # lets the reply to `quit` leave


def _words(data: memoryview) -> list[str]:
    if len(data) > MAX_COMMAND_BYTES:
        raise MalformedError(f"a command is at most {MAX_COMMAND_BYTES} bytes")
    words = items(parse(data))
    if not all(isinstance(word, str | int | float | Vocab) for word in words):
        raise MalformedError("a command holds only words and numbers")
    return [word.word if isinstance(word, Vocab) else str(word) for word in words]
