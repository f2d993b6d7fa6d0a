"""Keeps one module's links up, so that modules can start, die and restart in any order.

Ports find each other by name: PREFIX/*/TOPIC:o feeds PREFIX/*/TOPIC:i. Whether a link exists is
always asked of its reader, since a writer learns of a dead link only when it next writes. The name
server's own persistent links are not used, because they would not outlive the server.
"""

from collections.abc import Sequence
from posixpath import basename, dirname

from lallo.msgs.body import MicrophoneSound
from lallo.msgs.topics import TOPICS
from lallo.wire import network
from lallo.wire.application import ACTIONS, SENSES, BodyPorts, Direction
from lallo.wire.ports import Input, Output, Port

CHECK_ROUNDS = (1, 3, 7, 15)
"""Rounds after a change that check all links, as two ends that link at once can undo each other."""
ROUTINE_ROUNDS = 30


class Links:
    def __init__(
        self,
        name: str,
        rpc: Port,
        inputs: Sequence[Input],
        outputs: Sequence[Output],
        body: BodyPorts,
    ) -> None:
        self.absent: list[str] = []
        """The robot's ports that this module needs and cannot reach."""
        self._name, self._rpc, self._body = name, rpc, body
        self._inputs, self._outputs = inputs, outputs
        self._senses = [port for port in inputs if self._faces_robot(port, SENSES)]
        self._actions = [port for port in outputs if self._faces_robot(port, ACTIONS)]
        self._writers = dict.fromkeys(inputs, 0)
        self._stable_rounds = 0

    def make(self) -> None:
        """Make whichever links are missing, in both directions."""
        names = network.registered()
        for port in self._inputs:
            linked = self._sources(port)
            for source in self._peers(names, port.kind, "o"):
                if source not in linked:
                    self._pull(port, source)
            self._writers[port] = port.writers()
        for output in self._outputs:
            for target in self._peers(names, output.kind, "i"):
                self._push(output, target)
        self._reach_robot()

    def mend(self) -> None:
        """One round of upkeep. Most rounds cost one question to the name server."""
        if not network.is_registered(self._rpc.name):
            if not network.server_answers():
                return
            for own in (*self._inputs, *self._outputs, self._rpc):
                own.register()
            self._stable_rounds = 0
        before, self._writers = self._writers, {port: port.writers() for port in self._inputs}
        lost = any(self._writers[port] < count for port, count in before.items())
        self._stable_rounds = 1 if lost else self._stable_rounds + 1
        if self._stable_rounds in CHECK_ROUNDS or self._stable_rounds % ROUTINE_ROUNDS == 0:
            self.make()
        else:
            self._reach_robot()

    def _faces_robot(self, port: Input | Output, kinds: tuple[type, ...]) -> bool:
        return port.kind in kinds and port.name != self._body.of(port.kind)

    def _peers(self, names: list[str], kind: type, direction: Direction) -> list[str]:
        return [
            name
            for name in names
            if basename(name) == f"{TOPICS[kind].port}:{direction}"
            and dirname(dirname(name)) == dirname(self._name)
            and dirname(name) != self._name
        ]

    def _sources(self, port: Input) -> list[str]:
        return (network.sources_of(port.name) or []) if port.writers() else []

    def _pull(self, port: Input, source: str) -> bool:
        made = network.connect(source, port.name, self._body.carrier(port.kind))
        if made and TOPICS[port.kind].delivery == "latched":
            network.ask(source, ["repeat"])
        if made and port.kind is MicrophoneSound:
            start_microphone(source)
        return made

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
        absent = []
        for port in self._senses:
            source = self._body.of(port.kind)
            if source not in self._sources(port) and not self._pull(port, source):
                absent.append(source)
        for output in self._actions:
            if not self._push(output, target := self._body.of(output.kind)):
                absent.append(target)
        self.absent = absent


def start_microphone(audio_port: str) -> None:
    """The stock recorder is off until told otherwise. Up to YARP 3.11 the word was `start`."""
    rpc = f"{dirname(audio_port)}/rpc"
    if network.ask(rpc, ["startRecording_RPC"]):  # success reads as an empty reply
        network.ask(rpc, ["start"])
