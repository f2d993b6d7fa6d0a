import numpy as np

from lallo.learning.babbling import babble_trajectory, held, prompt
from lallo.learning.imitation import imitate
from lallo.learning.motor_cluster import CORNERS
from lallo.learning.robot import Robot
from lallo.msgs.learning import RobotVersion
from lallo.msgs.speech import Articulation, Imitate, Speak
from lallo.records.robots import robot_from_bytes
from lallo.voice.trajectory import Trajectory, through
from lallo.wire.node import Messages, Node, Settings


class PositionGeneratorNode(Node[Settings]):
    """Plans what the robot says: babbles, prompts for the caregiver, and imitations."""

    name = "position_generator"
    inputs = (Speak, Imitate, RobotVersion)
    outputs = (Articulation,)

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._robot: Robot | None = None

    def receive(self, message: object, now_s: float) -> Messages:
        match message:
            case RobotVersion() if message.robot:
                self._robot = robot_from_bytes(message.robot)
            case Speak() | Imitate() if self._robot is not None:
                trajectory = self._plan(self._robot, message)
                yield Articulation(message.request, trajectory, self._robot.voice)

    def _plan(self, robot: Robot, wish: Speak | Imitate) -> Trajectory:
        rng = np.random.default_rng(wish.seed)
        if isinstance(wish, Imitate):
            return imitate(robot, wish.estimate, rng, wish.attempt)
        match wish.kind:
            case "babble" | "goal":
                return babble_trajectory(robot, rng)
            case "prompt":
                return prompt(robot, rng, wish.name)
            case "corner":
                return held(robot, CORNERS["iau".index(wish.name)])
            case "probe":  # a sweep of pitch and formants fits its echo at one delay only
                return through(
                    CORNERS, [0, 0.25, 0.5], robot.voice.f0_hz * np.array([1.5, 1.2, 0.9])
                )

    def status(self) -> str:
        robot = self._robot
        return (
            "no robot yet" if robot is None else f"{len(robot.stored_positions)} stored positions"
        )
