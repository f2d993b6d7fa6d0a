from lallo.learning.vision_motor import VisionMotorMap
from lallo.msgs.learning import RobotVersion
from lallo.msgs.lips import Lips, SeenLips
from lallo.records.robots import robot_from_bytes
from lallo.vision.lips import LipTrack
from lallo.wire.node import Messages, Node, Settings


class VisionMotorNode(Node[Settings]):
    """Maps the caregiver's mouth opening to the robot's own lip height."""

    name = "vision_motor"
    inputs = (Lips, RobotVersion)
    outputs = (SeenLips,)

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._map = VisionMotorMap()

    def receive(self, message: object, now_s: float) -> Messages:
        match message:
            case RobotVersion() if message.robot:
                self._map = robot_from_bytes(message.robot).vision_motor
            case Lips() if len(seen := self._map.estimate(LipTrack.of([message]))):
                yield seen

    def status(self) -> str:
        return f"{self._map.lessons:.0f} lessons seen"
