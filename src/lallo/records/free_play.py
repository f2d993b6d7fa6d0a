"""Play without a participant. No sound is kept, and what is learned lasts only if it is saved."""

from dataclasses import replace
from pathlib import Path

from lallo.errors import LalloError
from lallo.game.room import Room
from lallo.game.study import Study
from lallo.game.turn import PlayedTurn, Take
from lallo.learning.lesson import Lesson
from lallo.learning.percept import LIKELY
from lallo.learning.robot import Robot
from lallo.msgs.game import Amendment
from lallo.msgs.learning import Homework, Progress, RobotVersion
from lallo.records.robots import (
    ROBOT_FILE,
    load_robot,
    robot_bytes,
    robot_from_bytes,
    save_robot,
    sha256_of,
)


def check_saving(save_to: Path, start: Path | None) -> None:
    """Only the robot that the play starts from may be replaced."""
    stored = save_to / ROBOT_FILE
    if stored.exists() and not (
        start and sha256_of(load_robot(start)) == sha256_of(load_robot(stored))
    ):
        raise LalloError(
            f"there is already a robot in {save_to}. Go on with it by --robot, or save elsewhere."
        )


class FreePlay:
    def __init__(self, study: Study, robot: Robot | None, save_to: Path | None = None) -> None:
        self.learned = False
        self.study, self._save_to = study, save_to
        birth = study.preset, study.seed, study.babbles
        self._first_key = sha256_of(robot) or "-".join(map(str, (*birth, study.voice)))
        stored = b"" if robot is None else robot_bytes(robot)
        self._homework = Homework(self._first_key, stored, *birth, voice=study.voice or "man")
        self._robot, self._lessons = robot, 0

    def progress(self) -> Progress:
        return Progress(self.study.for_playing(), learned=self.learned)

    def homework(self) -> Homework:
        return self._homework

    def hand_in(self, version: RobotVersion) -> None:
        if version.problem:
            raise LalloError(version.problem)
        if version.key == self._homework.key:
            self._robot, self.learned = robot_from_bytes(version.robot), True
            self._homework = replace(self._homework, robot=version.robot, lessons=())
            if self._save_to:
                save_robot(self._robot, self._save_to)

    def note_room(self, room: Room) -> None:
        """Not kept."""

    def add_turn(self, played_turn: PlayedTurn) -> None:
        """A rewarded imitation becomes a word, unless it is long enough to be a conversation."""
        turn, said = played_turn.turn, played_turn.take.said
        is_short = turn.reply.measures.duration_s <= self.study.judging.longest_s
        if not (self._robot and turn.is_word and turn.reward == "yes" and is_short):
            return
        words = self._robot.lexicon.words
        is_known = turn.label in words and turn.confidence >= LIKELY
        name = turn.name or (turn.label if is_known else f"#w{self._robot.lessons + 1}")
        lesson = Lesson("rewarded", "", Take().audio, 0, 0, said[-1], name, is_word=True)
        self._lessons, self.learned = self._lessons + 1, False
        key, lessons = f"{self._first_key}-{self._lessons}", (*self._homework.lessons, lesson)
        self._homework = replace(self._homework, key=key, lessons=lessons)

    def amend(self, change: Amendment) -> str:
        raise LalloError("free play keeps no record. Start the recorder with --out.")
