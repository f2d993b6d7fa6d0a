"""Play without a participant. No sound is kept, and what is learned lasts only if it is saved."""

from dataclasses import replace
from pathlib import Path

from lallo.errors import LalloError
from lallo.game.noticing import Noticing
from lallo.game.study import Study
from lallo.game.turn import Take, Turn
from lallo.learning.lesson import Lesson
from lallo.learning.robot import Robot
from lallo.msgs.game import Amendment, Room
from lallo.msgs.learning import Progress, RobotVersion, TrainingJob
from lallo.msgs.turn import PlayedTurn
from lallo.records.robots import (
    ROBOT_FILE,
    load_robot,
    robot_bytes,
    robot_from_bytes,
    save_robot,
    sha256_of,
)
from lallo.records.training_jobs import run_job
from lallo.voice.trajectory import Trajectory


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
        self._job = TrainingJob(self._first_key, stored, *birth, voice=study.voice or "man")
        self._robot, self._changes = robot, 0
        self._kept = b""
        """The robot to save, which learns only what is rewarded."""
        self._noticing = Noticing(study.judging.longest_s)
        self._recent: tuple[Turn, ...] = ()

    def progress(self) -> Progress:
        return Progress(self.study.for_playing(), recent=self._recent, learned=self.learned)

    def job(self) -> TrainingJob:
        return self._job

    def hand_in(self, version: RobotVersion) -> None:
        if version.problem:
            raise LalloError(version.problem)
        if version.key == self._job.key:
            self._robot, self.learned = robot_from_bytes(version.robot), True
            self._job = replace(self._job, robot=version.robot, lessons=(), rename=())
            if not self._kept:
                self._keep(version.robot)

    def note_room(self, room: Room) -> None:
        """Not kept."""

    def add_turn(self, played_turn: PlayedTurn) -> None:
        if self._robot is None:
            return
        noticed = self._noticing.notice(played_turn, self._robot)
        self._recent, name = (noticed.turn,), noticed.turn.name
        if not noticed.takes:
            return
        lessons = tuple(_word_lesson(name, said) for said in noticed.takes)
        rename = (noticed.was_called, name) if noticed.was_called else ()
        job, self._changes, self.learned = self._job, self._changes + 1, False
        self._job = replace(
            job,
            key=f"{self._first_key}-{self._changes}",
            lessons=job.lessons + lessons,
            rename=job.rename or rename,
        )
        if self._save_to and self._kept and noticed.turn.reward == "yes":
            rewarded = replace(job, robot=self._kept, lessons=lessons, rename=rename)
            self._keep(run_job(rewarded))

    def amend(self, change: Amendment) -> str:
        raise LalloError("free play keeps no record. Start the recorder with --out.")

    def _keep(self, robot: bytes) -> None:
        self._kept = robot
        if self._save_to:
            save_robot(robot_from_bytes(robot), self._save_to)


def _word_lesson(name: str, said: Trajectory) -> Lesson:
    """With no sound in it: only the movement is learned."""
    return Lesson("rewarded", "", Take().audio, 0, 0, said, name, new_entry="word")
