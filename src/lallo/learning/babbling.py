"""What the robot says of its own accord."""

import numpy as np

from lallo import ipa
from lallo.arrays import Array
from lallo.learning.consonants.imitation import prompt_word
from lallo.learning.motor_cluster import CORNERS
from lallo.learning.robot import Robot
from lallo.voice import maeda
from lallo.voice.trajectory import Trajectory, through

_FIRST_NOISE, _LAST_NOISE = 0.7, 0.15
_HALVING_REWARDS = 10


def noise_level(robot: Robot) -> float:
    """In standard deviations of each parameter. It falls as positions are stored."""
    left = 1 / (1 + len(robot.cluster.positions) / _HALVING_REWARDS)
    return _LAST_NOISE + (_FIRST_NOISE - _LAST_NOISE) * left


def babble_trajectory(robot: Robot, rng: np.random.Generator) -> Trajectory:
    """A glide from near one stored position to near another, or the same one."""
    ends = rng.choice(robot.stored_positions, 2) + rng.normal(0, noise_level(robot), (2, 6))
    f0_hz = robot.voice.f0_hz * np.exp(rng.normal(0, 0.07, 2))
    ends = ends.clip(-maeda.LIMIT, maeda.LIMIT)
    return through(ends, [0, rng.uniform(0.35, 0.5)], f0_hz)


def prompt(robot: Robot, rng: np.random.Generator, name: str = "") -> Trajectory:
    """A vowel or word to be imitated: the named one if the robot knows it, or else any."""
    if word := prompt_word(robot, rng, ipa.normalise(name)):
        return word
    named = [p for p in robot.phonemes if p.label == ipa.normalise(name)]
    choices = [robot.cluster.members(p) for p in named or robot.phonemes]
    if not named and len(choices) < len(CORNERS):
        choices += list(CORNERS[:, None])
    members = choices[rng.integers(len(choices))]
    # A position that was really rewarded, and not one from the phoneme's edge.
    central = np.linalg.norm(members - members.mean(axis=0), axis=1).argsort()
    return held(robot, members[rng.choice(central[: (len(members) + 1) // 2])])


def corner(robot: Robot, vowel: str) -> Trajectory:
    """One of i, a and u, as a newborn says it."""
    return held(robot, CORNERS["iau".index(vowel)])


def probe(robot: Robot) -> Trajectory:
    """A sweep of pitch and formants, which fits its echo at one delay only."""
    return through(CORNERS, [0, 0.25, 0.5], robot.voice.f0_hz * np.array([1.5, 1.2, 0.9]))


def held(robot: Robot, position: Array, duration_s: float = 0.4) -> Trajectory:
    f0_hz = robot.voice.f0_hz * np.array([1.06, 0.94])
    return through([position, position], [0, duration_s], f0_hz)
