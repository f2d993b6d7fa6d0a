from lallo.hearing.endpoints import Endpointer, Utterance
from lallo.learning.perception import estimate
from lallo.learning.robot import Robot
from lallo.learning.saying_back import hear_track
from lallo.learning.track import MotorTrack
from lallo.msgs.game import Cue
from lallo.msgs.learning import RobotVersion
from lallo.msgs.senses import Features, Heard, Onset
from lallo.records.robots import robot_from_bytes
from lallo.wire.node import Messages, Node, Settings


class SoundMotorNode(Node[Settings]):
    """Finds each utterance, and maps it to the robot's own articulation."""

    name = "sound_motor"
    inputs = (Features, RobotVersion, Cue)
    outputs = (Onset, Heard)

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._endpointer, self._speaker = Endpointer(), ""
        self._robot: Robot | None = None

    def receive(self, message: object, now_s: float) -> Messages:
        match message:
            case RobotVersion() if message.robot:
                self._robot = robot_from_bytes(message.robot)
            case Cue():
                self._speaker = message.participant
            case Features():
                was_sounding = self._endpointer.in_speech
                utterances = self._endpointer.push(message.frames)
                if self._robot is None:
                    return
                for utterance in utterances:
                    yield self._heard(self._robot, utterance, now_s)
                if self._endpointer.in_speech and (utterances or not was_sounding):
                    yield Onset(float(message.frames.time_s[-1]))

    def _heard(self, robot: Robot, utterance: Utterance, now_s: float) -> Heard:
        track = hear_track(robot, utterance) if robot.settings.says_anything_back else MotorTrack()
        return Heard(utterance, estimate(robot, utterance, self._speaker), now_s, track)

    def status(self) -> str:
        return "no robot yet" if self._robot is None else f"robot version {self._robot.version}"
