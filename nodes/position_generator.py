from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from pydantic import Field

from lallo.learning.prompts import corner, probe, prompt
from lallo.learning.robot import Robot
from lallo.learning.saying_back import imitate
from lallo.msgs.game import Amendment
from lallo.msgs.learning import Progress, RobotVersion
from lallo.msgs.speech import Articulation, Imitate, Speak
from lallo.msgs.turn import PlayedTurn
from lallo.records.robots import robot_from_bytes
from lallo.voice.trajectory import Trajectory
from lallo.wire.node import Messages, Node, Settings

if TYPE_CHECKING:
    from lallo.game.goal_strategy import GoalStrategy
    from lallo.learning.token import Token


class PositionGeneratorSettings(Settings):
    ambient: tuple[Path, ...] = Field(
        default=(), description="Manifests of people's vowels, as the goals of goal babbling."
    )


class PositionGeneratorNode(Node[PositionGeneratorSettings]):
    """Plans what the robot says: babbles, prompts for the caregiver, and imitations."""

    name = "position_generator"
    inputs = (Speak, Imitate, RobotVersion, PlayedTurn, Progress)
    outputs = (Articulation, Amendment)
    settings_type = PositionGeneratorSettings

    def __init__(self, settings: PositionGeneratorSettings) -> None:
        super().__init__(settings)
        self._robot: Robot | None = None
        self._goals: GoalStrategy | None = None

    def start(self, now_s: float) -> Messages:
        self._people: Sequence[Token] = ()
        if self.settings.ambient:
            from lallo.files.manifest import read_manifest
            from lallo.files.tokens import read_tokens

            self._people = read_tokens(read_manifest(self.settings.ambient))
        return ()

    def receive(self, message: object, now_s: float) -> Messages:
        match message:
            case RobotVersion() if message.robot:
                self._robot = robot_from_bytes(message.robot)
            case Speak() | Imitate() if self._robot is not None:
                trajectory = self._plan(self._robot, message)
                yield Articulation(message.request, trajectory, self._robot.voice)
            case PlayedTurn() if self._goals:
                self._goals.hear(message)
            case Progress() if self._goals:
                yield from self._goals.recorded(message)

    def _plan(self, robot: Robot, wish: Speak | Imitate) -> Trajectory:
        rng = np.random.default_rng(wish.seed)
        if isinstance(wish, Imitate):
            return imitate(robot, wish.track, wish.attempt, rng)
        match wish.kind:
            case "babble":
                return robot.babble(rng)
            case "goal":
                from lallo.game.goal_strategy import GoalStrategy  # it needs Praat and SciPy

                self._goals = self._goals or GoalStrategy(robot, wish.seed, self._people)
                return self._goals.propose()
            case "prompt":
                return prompt(robot, rng, wish.name)
            case "corner":
                return corner(robot, wish.name)
            case "probe":
                return probe(robot)

    def status(self) -> str:
        if self._robot is None:
            return "no robot yet"
        stored = f"{self._robot.lexicon.rewards} rewarded takes"
        return f"{stored}, {self._goals.status()}" if self._goals else stored
