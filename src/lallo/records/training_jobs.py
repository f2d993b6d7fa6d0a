"""Running training jobs: live in the learner, or offline to rebuild a study's robot."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace

from lallo.errors import LalloError
from lallo.learning import training
from lallo.learning.robot import Robot
from lallo.msgs.learning import TrainingJob
from lallo.records.curriculum import Curriculum
from lallo.records.layout import ROBOT
from lallo.records.robots import load_robot, robot_bytes, robot_from_bytes
from lallo.voice.voices import VOICES


def run_job(job: TrainingJob, progress: Callable[[float], None] | None = None) -> bytes:
    """`progress` is told the share of a newborn's babbling that is done."""
    if not job.robot:
        newborn = training.newborn(job.preset, job.seed)
        babbled = training.babble(newborn, job.babbles, job.seed, progress)
        return robot_bytes(replace(babbled, voice=VOICES[job.voice]))
    robot = job.robot
    # One at a time and through the stored form, so that a rebuilt robot equals the live one.
    for lesson in job.lessons:
        robot = robot_bytes(training.learn(robot_from_bytes(robot), [lesson]))
    if job.rename:
        with suppress(LalloError):  # the turns that made that phoneme have since been taken back
            robot = robot_bytes(training.rename(robot_from_bytes(robot), *job.rename))
    return robot


def rebuild(curriculum: Curriculum) -> None:
    """Bring the robot's folder up to date with the record."""
    if not curriculum.is_learned():
        for key, robot in _catching_up(curriculum):
            curriculum.hand_in(key, robot)


def present_robot(curriculum: Curriculum) -> Robot:
    """The robot that the logs make. One that lags is caught up, and stored if that can be done."""
    if curriculum.is_learned():
        return load_robot(curriculum.home / ROBOT)
    for key, robot in _catching_up(curriculum):
        if curriculum.is_writable:
            with suppress(OSError):  # the next command will learn it again
                curriculum.hand_in(key, robot)
    return robot_from_bytes(robot)


def _catching_up(curriculum: Curriculum) -> Iterator[tuple[str, bytes]]:
    """The key and the robot of each checkpoint that is missing, and at least of the last."""
    from tqdm import tqdm

    keys, job = [step.key for step in curriculum.steps], curriculum.job()
    with tqdm(desc="rebuilding the robot", total=len(keys) - 1, unit=" lessons", delay=2) as bar:
        while True:
            robot = run_job(job)
            yield job.key, robot
            bar.update(keys.index(job.key) - bar.n)
            if job.key == curriculum.key:
                return
            job = curriculum.after(job.key, robot)
