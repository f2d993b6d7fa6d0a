"""Runs one node on the wall clock, whatever carries its messages."""

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from typing import Any

from lallo.errors import LalloError
from lallo.msgs.health import HEARTBEAT_S, Heartbeat
from lallo.wire.inbox import Inbox
from lallo.wire.node import Messages, Node
from lallo.wire.timeline import Timeline

COMMAND_TIMEOUT_S = 10.0
REPEAT_LOG_S = 5.0
"""A fault that comes with every message is logged only this often."""

COMMANDS = {
    "help": "List the commands.",
    "status": "Say what the module is doing, and count its faults.",
    "time": "Tell the time on the modules' common clock, in seconds.",
    "quit": "Close the ports and exit.",
}

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Command:
    words: list[str]
    done: Future[None] = field(default_factory=Future)


def check_output(node: Node[Any], message: object) -> None:
    if type(message) not in node.outputs:
        raise TypeError(f"{node.name} sent a {type(message).__name__}, which is not in its outputs")


def check_command(node: Node[Any], words: list[str]) -> None:
    if not words or words[0] not in node.commands:
        known = ", ".join(COMMANDS | node.commands)
        raise LalloError(f"there is no command '{' '.join(words)[:40]}'. Choose from: {known}.")


class Runner:
    """`serve` is the node's thread. Everything else may be called from any thread."""

    def __init__(
        self,
        name: str,
        build: Callable[[], Node[Any]],
        send: Callable[[object], None],
        timeline: Timeline,
    ) -> None:
        self.name = name
        self.inbox = Inbox()
        self.stopping = threading.Event()
        self.failure: Exception | None = None
        self.warning = ""
        """What the transport adds to the status."""
        self._build, self._send, self._now_s = build, send, timeline.now_s
        self._node: Node[Any] | None = None
        self._started_s = time.time()
        self._refused = self._failed = 0
        self._last_fault = ""
        self._logged_s = -REPEAT_LOG_S

    def serve(self) -> None:
        """Build and start the node, then feed it until `stop` or a `failure` to start."""
        beats = threading.Thread(
            target=self._send_heartbeats, name=f"{self.name} heartbeat", daemon=True
        )
        beats.start()
        try:
            node = self._build()
            try:
                self._emit(node, node.start(self._now_s()))
                self._node = node
                self._send(self._heartbeat())
                self._feed(node)
            finally:
                node.close()
        except Exception as error:
            self.failure = error
            # Under yarpmanager nobody sees the log, so the last heartbeat gives the reason.
            self._send(replace(self._heartbeat(), ready=False, status=f"failed: {error}"))
        finally:
            self.stop()
            beats.join()

    def stop(self) -> None:
        self.stopping.set()
        self.inbox.close()

    def command(self, words: list[str]) -> None:
        """Have the node's thread carry out a command, and wait for it."""
        if self._node is None:
            raise LalloError(f"{self.name} is still starting. Try again in a moment.")
        check_command(self._node, words)
        command = _Command(words)
        self.inbox.put(command)
        try:
            command.done.result(COMMAND_TIMEOUT_S)
        except TimeoutError:
            if command.done.cancel():
                raise LalloError(f"{self.name} is busy and did nothing. Try again.") from None
            command.done.result()

    def refuse(self, port: str, reason: str) -> None:
        """Count a message that the transport had to drop."""
        self._refused += 1
        self._report(f"dropped a message on {port}: {reason}")

    def status(self) -> str:
        counts = {
            "malformed": self._refused,
            "failed": self._failed,
            "overflowed": self.inbox.overflowed,
        }
        faults = ", ".join(f"{count} {what}" for what, count in counts.items() if count)
        last = self._last_fault and f"last: {self._last_fault}"
        notes = "; ".join(filter(None, [self.warning, faults, last]))
        try:
            own = "starting" if self._node is None else self._node.status()
        except Exception as error:  # it is asked while the node works, to show its progress
            own = f"busy, or without a status: {error}"
        return f"{own} ({notes})" if notes else own

    def _feed(self, node: Node[Any]) -> None:
        due_s = time.monotonic()
        while not self.stopping.is_set():
            wait_s = None if node.tick_s is None else max(0.0, due_s - time.monotonic())
            item = self.inbox.take(wait_s)
            if isinstance(item, _Command):
                self._run_command(node, item)
            elif item is not None:
                self._attempt(node, node.receive, item)
            if node.tick_s is not None and time.monotonic() >= due_s:
                # Missed ticks are not made up: a node reads the time that it is given.
                due_s = max(due_s + node.tick_s, time.monotonic())
                self._attempt(node, node.tick)

    def _run_command(self, node: Node[Any], command: _Command) -> None:
        if not command.done.set_running_or_notify_cancel():
            return
        try:
            self._emit(node, node.command(command.words, self._now_s()))
        except Exception as error:
            if not isinstance(error, LalloError):
                self._fail(error)
            command.done.set_exception(LalloError(str(error)))
        else:
            command.done.set_result(None)

    def _attempt(self, node: Node[Any], method: Callable[..., Messages], *item: object) -> None:
        try:
            self._emit(node, method(*item, self._now_s()))
        except Exception as error:
            self._fail(error)

    def _emit(self, node: Node[Any], messages: Messages) -> None:
        for message in messages:
            check_output(node, message)
            self._send(message)

    def _fail(self, error: Exception) -> None:
        self._failed += 1
        if isinstance(error, LalloError):
            self._report(str(error))
        else:
            self._report(f"{type(error).__name__}: {error}", error)

    def _report(self, fault: str, error: Exception | None = None) -> None:
        self._last_fault = fault[:200]
        if time.monotonic() - self._logged_s >= REPEAT_LOG_S:
            self._logged_s = time.monotonic()
            log.error("%s: %s", self.name, self._last_fault, exc_info=error)

    def _heartbeat(self) -> Heartbeat:
        ready = self._node is not None
        return Heartbeat(self.name, self._now_s(), self._started_s, ready, self.status())

    def _send_heartbeats(self) -> None:
        self._send(self._heartbeat())
        while not self.stopping.wait(HEARTBEAT_S):
            self._send(self._heartbeat())
