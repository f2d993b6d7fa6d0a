"""The latest of everything that the pages show.

The node's thread writes it and the server's reads it. Each attribute is replaced whole or is a
deque, so neither needs a lock. Nothing is computed here: without a browser, nothing is needed.
"""

from collections import deque
from collections.abc import Sequence
from functools import lru_cache

from lallo.arrays import Array
from lallo.console.dispatch import Dispatch
from lallo.game.liveness import Liveness
from lallo.game.study import FACES, CardFace, Study
from lallo.msgs.body import LedCode, LipOverlay
from lallo.msgs.game import STARTING, Cue, Deck, Receipt, Room
from lallo.msgs.health import Heartbeat
from lallo.msgs.learning import Progress, RobotVersion
from lallo.msgs.senses import Audio
from lallo.msgs.speech import Speaking
from lallo.nodes.video_recorder import NO_CAMERA, VideoRecorderNode

_BLOCKS_KEPT = 400


class Scene:
    def __init__(self, modules: Sequence[str]) -> None:
        self.now_s = 0.0
        self.liveness = Liveness(modules)
        self.cue = STARTING
        self.cue_came_s = 0.0
        self.progress = Progress("")
        self.faces: tuple[CardFace, ...] = ()
        self.can_film = self.is_closing = False
        self.room = Room()
        self.robot = RobotVersion("", b"")
        self.led = ""
        self.speaking: Speaking | None = None
        self.overlay: LipOverlay | None = None
        self.overlay_came_s = 0.0
        self.heard: deque[tuple[int, Array]] = deque(maxlen=_BLOCKS_KEPT)
        """Blocks of sound, numbered from 1."""
        self.dispatch = Dispatch()

    @property
    def study(self) -> Study:
        return _study(self.progress.study)

    def note(self, message: object, now_s: float) -> None:
        self.now_s = now_s
        match message:
            case Audio():
                self.heard.append((self.heard[-1][0] + 1 if self.heard else 1, message.samples))
            case Heartbeat():
                self.liveness.note(message, now_s)
                if message.module == VideoRecorderNode.name:
                    self.can_film = message.ready and not message.status.startswith(NO_CAMERA)
            case Receipt():
                self.dispatch.confirm(message, now_s)
            case Deck():
                self.faces = FACES.validate_json(message.faces)
            case LedCode():
                self.led = message.code
            case LipOverlay():
                self.overlay, self.overlay_came_s = message, now_s
            case Cue():
                self.cue, self.cue_came_s = message, now_s
                # A conductor that was restarted meanwhile has lost the name.
                naming = self.dispatch.naming
                if message.phase == "reward" and naming.is_for(message.participant, message.turn):
                    self.dispatch.orders.append(naming)
            case Speaking():
                self.speaking = message
            case Progress():
                self.progress = message
            case RobotVersion():
                self.robot = message
            case Room():
                self.room = message


@lru_cache(maxsize=1)
def _study(text: str) -> Study:
    """The default study is used until the recorder's first Progress arrives."""
    return Study.model_validate_json(text) if text else Study(robot="accumulates")
