"""Keeps one module's links up, so that modules can start, die and restart in any order.

Ports find each other by name: PREFIX/*/TOPIC:o feeds PREFIX/*/TOPIC:i. A module that starts makes
all its links, in both directions. After that a link is its reader's to mend, since only the reader
learns at once that it broke. The name server's own persistent links would not outlive the server.
"""

from collections.abc import Sequence
from posixpath import basename, dirname

from lallo.msgs.body import MicrophoneSound
from lallo.msgs.topics import TOPICS
from lallo.wire import network
from lallo.wire.application import ACTIONS, SENSES, BodyPorts, Direction
from lallo.wire.ports import Input, Output, Port

MENDING_ROUNDS = 30
"""How often a broken link is tried again. A writer that comes back later links itself."""


class Links:
    def __init__(
        self,
        name: str,
        rpc: Port,
        inputs: Sequence[Input],
        outputs: Sequence[Output],
        body: BodyPorts,
    ) -> None:
        self._name, self._rpc, self._body = name, rpc, body
        self._inputs, self._outputs = inputs, outputs
        self._senses = [port for port in inputs if self._robots(port, SENSES)]
        self._actions = [port for port in outputs if self._robots(port, ACTIONS)]
        self._writers = dict.fromkeys(inputs, 0)
        self._rounds_left = dict.fromkeys(inputs, 0)
        self._absent: set[str] = set()

    def absent(self) -> list[str]:
        """The robot's ports that this module needs and cannot reach."""
        return sorted(self._absent.copy())

    def make(self) -> None:
        names = network.registered()
        for port in self._inputs:
            self._pull(port, self._peers(names, port.kind, "o"))
        for output in self._outputs:
            for target in self._peers(names, output.kind, "i"):
                self._push(output, target)
        self._reach_robot()

    def mend(self) -> None:
        """One round of repairs. With nothing broken it costs one question to the name server."""
        if not network.is_registered(self._rpc.name):
            if network.server_answers():
                for own in (*self._inputs, *self._outputs, self._rpc):
                    own.register()
                self.make()
            return
        for port in self._inputs:
            if port.writers() < self._writers[port]:
                self._rounds_left[port] = MENDING_ROUNDS
            self._writers[port] = port.writers()
        if broken := [port for port in self._inputs if self._rounds_left[port]]:
            names = network.registered()
            for port in broken:
                whole = self._pull(port, self._peers(names, port.kind, "o"))
                self._rounds_left[port] = 0 if whole else self._rounds_left[port] - 1
        self._reach_robot()

    def _robots(self, port: Input | Output, kinds: tuple[type, ...]) -> bool:
        """Whether the other end of this port is on the robot."""
        return port.kind in kinds and port.name != self._body.of(port.kind)

    def _peers(self, names: list[str], kind: type, direction: Direction) -> list[str]:
        return [
            name
            for name in names
            if basename(name) == f"{TOPICS[kind].port}:{direction}"
            and dirname(dirname(name)) == dirname(self._name)
            and dirname(name) != self._name
        ]

    def _pull(self, port: Input, sources: list[str]) -> bool:
        linked = (network.sources_of(port.name) or []) if port.writers() else []
        whole = True
        for source in sources:
            if source in linked:
                continue
            if not network.connect(source, port.name, self._body.carrier(port.kind)):
                whole = False
            elif TOPICS[port.kind].delivery == "latched":
                network.ask(source, ["repeat"])
        self._writers[port] = port.writers()
        return whole

    def _push(self, output: Output, target: str) -> bool:
        linked = network.sources_of(target)
        if linked is None:
            return False
        if output.name in linked:
            return True
        made = network.connect(output.name, target, self._body.carrier(output.kind))
        output.repeat()
        return made

    def _reach_robot(self) -> None:
        """The robot's devices do not link themselves, so these are checked in every round."""
        absent = set()
        for port in self._senses:
            source = self._body.of(port.kind)
            if port.writers() and (source not in self._absent):
                continue
            if not self._pull(port, [source]):
                absent.add(source)
            elif port.kind is MicrophoneSound:
                start_microphone(source)
        for output in self._actions:
            if not self._push(output, self._body.of(output.kind)):
                absent.add(self._body.of(output.kind))
        self._absent = absent


def start_microphone(audio_port: str) -> None:
    """The stock recorder is off until told otherwise. Up to YARP 3.11 the word was `start`."""
    rpc = f"{dirname(audio_port)}/rpc"
    if network.ask(rpc, ["startRecording_RPC"]) == ["fail"]:
        network.ask(rpc, ["start"])
