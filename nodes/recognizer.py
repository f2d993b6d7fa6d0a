from collections import deque
from dataclasses import replace

from lallo.learning.robot import Robot
from lallo.learning.saying_back import with_lips
from lallo.msgs.learning import RobotVersion
from lallo.msgs.lips import SeenLips
from lallo.msgs.senses import Heard, Understood
from lallo.records.robots import robot_from_bytes
from lallo.wire.node import Messages, Node, Settings

_IMAGES_KEPT = 600


class RecognizerNode(Node[Settings]):
    """Fuses sound and lips, and names the utterance by the robot's lexicon."""

    name = "recognizer"
    inputs = (Heard, SeenLips, RobotVersion)
    outputs = (Understood,)

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._robot: Robot | None = None
        self._key, self._last = "", "nothing heard yet"
        self._seen: deque[SeenLips] = deque(maxlen=_IMAGES_KEPT)

    def receive(self, message: object, now_s: float) -> Messages:
        match message:
            case RobotVersion() if message.robot:
                self._robot, self._key = robot_from_bytes(message.robot), message.key
                self._robot.recogniser.prepare()
                self._seen.clear()  # they came through the last version's map
            case SeenLips() if len(message):
                self._seen.append(message)
            case Heard() if self._robot is not None:
                first_s, last_s = message.utterance.frames.time_s[[0, -1]]
                seen = SeenLips.joined([s for s in self._seen if first_s <= s.time_s[0] <= last_s])
                track = with_lips(self._robot, message.track, seen)
                percept = self._robot.recogniser.recognise(track)
                self._last = f"last heard: {percept.label or 'no speech'}"
                yield Understood(replace(message, track=track), percept, self._key)

    def status(self) -> str:
        return self._last
