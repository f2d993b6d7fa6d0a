from typing import ClassVar

from lallo.msgs.game import STARTING, Cue
from lallo.msgs.health import Heartbeat
from lallo.msgs.learning import Progress
from lallo.wire.node import Messages, Node, Settings


class MonitorNode(Node[Settings]):
    """Keeps the session's latest state, for the command that started it."""

    name = "monitor"
    inputs: ClassVar[tuple[type, ...]] = (Cue, Progress, Heartbeat)

    def __init__(self) -> None:
        super().__init__(Settings())
        self.cue = STARTING
        self.progress = Progress("")
        self._learner = ""

    @property
    def finished(self) -> bool:
        return self.cue.phase == "finished"

    def receive(self, message: object, now_s: float) -> Messages:
        match message:
            case Cue():
                self.cue = message
            case Progress():
                self.progress = message
            case Heartbeat(module="learner"):
                self._learner = message.status
        return ()

    def status(self) -> str:
        cue = self.cue
        if self._learner.startswith("babbling"):
            return self._learner
        if cue.phase == "room":
            return "listening to the room"
        if cue.phase in ("starting", "paused", "finished"):
            return f"{cue.phase}: {cue.note}" if cue.note else cue.phase
        if not cue.participant:
            return f"free play, turn {cue.turn}"
        return f"{cue.participant}, turn {cue.turn}: {cue.game.replace('_', ' ')}"
