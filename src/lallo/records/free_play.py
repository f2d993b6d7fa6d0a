"""Play without a participant: the robot answers whatever it hears, and nothing is kept."""

from lallo.errors import LalloError
from lallo.game.room import Room
from lallo.game.study import Study
from lallo.game.turn import PlayedTurn
from lallo.learning.robot import Robot
from lallo.msgs.game import Amendment
from lallo.msgs.learning import Homework, Progress, RobotVersion
from lallo.records.robots import robot_bytes, sha256_of


class FreePlay:
    def __init__(self, study: Study, robot: Robot | None) -> None:
        self.learned = False
        self.study = study
        birth = study.preset, study.seed, study.babbles
        key = sha256_of(robot) or "-".join(map(str, (*birth, study.voice)))
        stored = b"" if robot is None else robot_bytes(robot)
        self._homework = Homework(key, stored, *birth, voice=study.voice or "man")

    def progress(self) -> Progress:
        return Progress(self.study.for_playing(), learned=self.learned)

    def homework(self) -> Homework:
        return self._homework

    def hand_in(self, version: RobotVersion) -> None:
        if version.problem:
            raise LalloError(version.problem)
        self.learned = version.key == self._homework.key

    def note_room(self, room: Room) -> None:
        """Not kept."""

    def add_turn(self, played_turn: PlayedTurn) -> None:
        """Not kept."""

    def amend(self, change: Amendment) -> str:
        raise LalloError("free play keeps no record. Start the recorder with --out.")
