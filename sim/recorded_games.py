"""The imitation games, played with recordings in place of a caregiver."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from lallo.learning.babbling import babble_trajectory, prompt
from lallo.learning.imitation import imitate
from lallo.learning.lesson import Lesson
from lallo.learning.network import Progress
from lallo.learning.perception import estimate
from lallo.learning.robot import Robot
from lallo.learning.token import Token
from lallo.learning.training import learn
from lallo.sim.stand_in import StandIn, formants_hz
from lallo.voice.synthesizer import synthesize

_PATIENCE = 6
_PATIENCE_FOR_NEW = 40
"""Attempts that the stand-in hears at a vowel that the robot knows, and at one it does not."""


def play(
    robot: Robot,
    tokens: Sequence[Token],
    rng: np.random.Generator,
    progress: Progress | None = None,
    caregivers_imitate: bool = True,
) -> Robot:
    """Each caregiver in turn has the robot imitate them, and then imitates the robot."""
    stand_in = _stand_in(robot, tokens, rng)
    unheard: list[Token] = []
    speakers = list(dict.fromkeys(one.speaker for one in tokens))
    for count, speaker in enumerate(speakers):
        rewards = []
        for one in (one for one in tokens if one.speaker == speaker):
            reward = _robot_imitates(robot, one, stand_in, rng)
            rewards += [reward] if reward else []
            # Each recording trains the map once, in whichever game comes to it first.
            unheard += [] if reward and robot.settings.learns_from_rewards else [one]
        robot = learn(robot, rewards)
        if caregivers_imitate:
            replies = [_caregiver_imitates(robot, one, stand_in, rng) for one in unheard]
            unheard = [one for one, reply in zip(unheard, replies, strict=True) if not reply]
            robot = learn(robot, [reply for reply in replies if reply])
        if progress:
            progress((count + 1) / len(speakers))
    return robot


def _stand_in(robot: Robot, tokens: Sequence[Token], rng: np.random.Generator) -> StandIn:
    vowels = [(one.speaker, one.label, formants_hz(one.vowel)) for one in tokens]
    overheard = [synthesize(babble_trajectory(robot, rng), robot.voice) for _ in range(30)]
    return StandIn(vowels, overheard)


def _robot_imitates(
    robot: Robot, one: Token, stand_in: StandIn, rng: np.random.Generator
) -> Lesson | None:
    heard = estimate(robot, one.utterance, one.speaker)
    attempts = [(False, attempt) for attempt in range(_PATIENCE)]
    if not _knows(robot, one.label):
        # With a first word a caregiver is patient, and in the end settles for less.
        attempts = list(product((False, True), range(_PATIENCE_FOR_NEW)))
    for lenient, attempt in attempts:
        said = imitate(robot, heard, rng, attempt)
        if stand_in.accepts(synthesize(said, robot.voice), one.label, lenient):
            return one.rewarding(said)
    return None


def _caregiver_imitates(
    robot: Robot, one: Token, stand_in: StandIn, rng: np.random.Generator
) -> Lesson | None:
    for _ in range(_PATIENCE if _knows(robot, one.label) else 0):
        said = prompt(robot, rng, one.label)
        if stand_in.accepts(synthesize(said, robot.voice), one.label, lenient=True):
            return one.imitating(said)
    return None


def _knows(robot: Robot, label: str) -> bool:
    return any(phoneme.name == label for phoneme in robot.phonemes)
