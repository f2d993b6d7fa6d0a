"""Doing homework: live in the learner, or offline to rebuild a study's robot."""

from collections.abc import Callable
from contextlib import suppress

from lallo.errors import LalloError
from lallo.learning import training
from lallo.msgs.learning import Homework
from lallo.records.curriculum import Curriculum
from lallo.records.robots import robot_bytes, robot_from_bytes


def do_homework(homework: Homework, progress: Callable[[float], None] | None = None) -> bytes:
    """`progress` is told the share of a newborn's babbling that is done."""
    if not homework.robot:
        newborn = training.newborn(homework.preset, homework.seed)
        return robot_bytes(training.babble(newborn, homework.babbles, homework.seed, progress))
    robot = homework.robot
    # One at a time and through the stored form, so that a rebuilt robot equals the live one.
    for lesson in homework.lessons:
        robot = robot_bytes(training.learn(robot_from_bytes(robot), [lesson]))
    if homework.rename:
        with suppress(LalloError):  # the turns that made that phoneme have since been taken back
            robot = robot_bytes(training.rename(robot_from_bytes(robot), *homework.rename))
    return robot


def rebuild(curriculum: Curriculum) -> None:
    """Bring the robot's folder up to date with the record."""
    from tqdm import tqdm

    keys = [step.key for step in curriculum.steps]
    with tqdm(desc="rebuilding the robot", total=len(keys) - 1, unit=" lessons", delay=2) as bar:
        while True:
            homework = curriculum.homework()
            curriculum.hand_in(homework.key, do_homework(homework))
            bar.update(keys.index(homework.key) - bar.n)
            if homework.key == curriculum.key:
                return
