"""The latest of everything that the pages show.

The node's thread writes it and the server's reads it. Each attribute is replaced whole or is a
deque, so neither needs a lock. Nothing is computed here: without a browser, nothing is needed.
"""

from collections import deque
from collections.abc import Sequence

from lallo.arrays import Array
from lallo.game.liveness import Liveness
from lallo.game.room import Room
from lallo.game.turn import PlayedTurn, Turn
from lallo.msgs.body import LedCode, LipOverlay
from lallo.msgs.game import STARTING, Amendment, Command, Cue, Reward
from lallo.msgs.health import Heartbeat
from lallo.msgs.learning import Progress, RobotVersion
from lallo.msgs.senses import Audio
from lallo.msgs.speech import Speaking

Order = Reward | Command | Amendment

_BLOCKS_KEPT = 400


class Scene:
    def __init__(self, modules: Sequence[str]) -> None:
        self.now_s = 0.0
        self.liveness = Liveness(modules)
        self.cue = STARTING
        self.progress = Progress("")
        self.room = Room()
        self.robot = RobotVersion("", b"")
        self.led = ""
        self.speaking: Speaking | None = None
        self.overlay: LipOverlay | None = None
        self.overlay_came_s = 0.0
        self.free_turns: tuple[Turn, ...] = ()
        """The last turn of free play, which no record holds."""
        self.heard: deque[tuple[int, Array]] = deque(maxlen=_BLOCKS_KEPT)
        """Blocks of sound, numbered from 1."""
        self.orders: deque[Order] = deque()
        """From the pages, for the node to send."""

    def note(self, message: object, now_s: float) -> None:
        self.now_s = now_s
        match message:
            case Audio():
                self.heard.append((self.heard[-1][0] + 1 if self.heard else 1, message.samples))
            case Heartbeat():
                self.liveness.note(message, now_s)
            case LedCode():
                self.led = message.code
            case LipOverlay():
                self.overlay, self.overlay_came_s = message, now_s
            case Cue():
                self.cue = message
            case Speaking():
                self.speaking = message
            case Progress():
                self.progress = message
            case PlayedTurn() if not message.turn.participant:
                self.free_turns = (message.turn,)
            case RobotVersion():
                self.robot = message
            case Room():
                self.room = message
