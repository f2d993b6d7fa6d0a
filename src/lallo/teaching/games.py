"""The two imitation games without a clock, for simulated and for recorded caregivers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from lallo.learning.lesson import Lesson
from lallo.learning.prompts import prompt
from lallo.learning.robot import Robot
from lallo.learning.saying_back import hear_track, imitate, with_lips
from lallo.learning.sound_motor import Progress
from lallo.learning.token import Token
from lallo.learning.training import learn
from lallo.voice.trajectory import Trajectory


@dataclass(frozen=True)
class Caregiver:
    """How a caregiver takes what the robot says. The default rewards every first attempt."""

    approves: Callable[[Trajectory, str, int], bool] = lambda *_: True
    """Is given what the robot said, the label that was meant, and the number of refusals."""
    attempts: int = 1
    attempts_at_new: int = 1
    """For a label that the robot has never been rewarded for."""
    imitates: bool = False
    """Whether they also imitate the robot."""
    presents: Callable[[Token], Token] = lambda token: token
    """How they say a token for the robot to imitate."""


def robot_imitates(
    robot: Robot, token: Token, caregiver: Caregiver, rng: np.random.Generator
) -> tuple[Lesson | None, int]:
    """The rewarded lesson, if there is one, and the number of attempts."""
    token = caregiver.presents(token)
    seen = robot.vision_motor.estimate(token.lips)
    track = with_lips(robot, hear_track(robot, token.utterance), seen)
    is_known = token.label in robot.lexicon.by_label
    attempts = len(track) and (caregiver.attempts if is_known else caregiver.attempts_at_new)
    for refusals in range(attempts):
        said = imitate(robot, track, refusals, rng)
        if caregiver.approves(said, token.label, refusals):
            return token.rewarding(said), refusals + 1
    return None, attempts


def caregiver_imitates(
    robot: Robot, token: Token, caregiver: Caregiver, rng: np.random.Generator
) -> Lesson | None:
    """The robot prompts until the caregiver approves. The token is then their reply."""
    for _ in range(caregiver.attempts if token.label in robot.lexicon.by_label else 0):
        said = prompt(robot, rng, token.label)
        if caregiver.approves(said, token.label, caregiver.attempts_at_new):
            return token.imitating(said)
    return None


def play(
    robot: Robot,
    tokens: Sequence[Token],
    caregiver: Caregiver,
    rng: np.random.Generator,
    progress: Progress = lambda _: None,
) -> tuple[Robot, list[int]]:
    """Each speaker in turn plays both games. Also gives the attempts that each token took."""
    speakers = list(dict.fromkeys(one.speaker for one in tokens))
    attempts, unused = [], []
    for count, speaker in enumerate(speakers, 1):
        theirs = [one for one in tokens if one.speaker == speaker]
        turns = [robot_imitates(robot, one, caregiver, rng) for one in theirs]
        attempts += [taken for _, taken in turns]
        robot = learn(robot, [lesson for lesson, _ in turns if lesson])
        if caregiver.imitates:
            unused += theirs
            replies = [caregiver_imitates(robot, one, caregiver, rng) for one in unused]
            unused = [one for one, reply in zip(unused, replies, strict=True) if not reply]
            robot = learn(robot, [reply for reply in replies if reply])
        progress(count / len(speakers))
    return robot, attempts
