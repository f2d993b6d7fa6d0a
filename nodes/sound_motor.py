from lallo.hearing.endpoints import Endpointer
from lallo.learning.robot import Robot
from lallo.learning.saying_back import hear_track
from lallo.msgs.learning import RobotVersion
from lallo.msgs.senses import Features, Heard, Onset
from lallo.records.robots import robot_from_bytes
from lallo.wire.node import Messages, Node, Settings


class SoundMotorNode(Node[Settings]):
    """Finds each utterance, and maps it to the robot's own articulation."""

    name = "sound_motor"
    inputs = (Features, RobotVersion)
    outputs = (Onset, Heard)

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._endpointer = Endpointer()
        self._robot: Robot | None = None

    def receive(self, message: object, now_s: float) -> Messages:
        match message:
            case RobotVersion() if message.robot:
                self._robot = robot_from_bytes(message.robot)
            case Features():
                was_sounding = self._endpointer.in_speech
                utterances = self._endpointer.push(message.frames)
                if self._robot is None:
                    return
                for utterance in utterances:
                    yield Heard(utterance, hear_track(self._robot, utterance), now_s)
                if self._endpointer.in_speech and (utterances or not was_sounding):
                    yield Onset(float(message.frames.time_s[-1]))

    def status(self) -> str:
        return "no robot yet" if self._robot is None else f"robot version {self._robot.version}"
