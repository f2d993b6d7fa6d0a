"""What the robot says to be imitated, or to probe the room."""

from contextlib import suppress

import numpy as np

from lallo import ipa
from lallo.arrays import Array
from lallo.errors import LalloError
from lallo.learning.lexicon import CORNERS
from lallo.learning.robot import Robot
from lallo.learning.saying_back import spoken
from lallo.learning.spoken_text import plan_text
from lallo.learning.syllables import ONSET
from lallo.voice import maeda
from lallo.voice.syllables import Gesture, plan
from lallo.voice.trajectory import Trajectory, through


def prompt(robot: Robot, rng: np.random.Generator, name: str = "") -> Trajectory:
    """Something to be imitated: what is named if the robot can say it, or else any entry."""
    entry = robot.lexicon.by_label.get(ipa.normalise(name))
    if name and entry is None:
        with suppress(LalloError):
            return plan_text(robot, name, robot.voice)
    if entry is None:
        known = list(robot.lexicon.by_label.values())
        spare = len(CORNERS) * (len(robot.phonemes) < len(CORNERS))
        if (choice := int(rng.integers(len(known) + spare))) >= len(known):
            return held(robot, CORNERS[choice - len(known)])
        entry = known[choice]
    if entry.kind == "word":
        return plan_text(robot, entry.label, robot.voice)
    if entry.kind == "consonant":  # twice, with the most open vowel, as in ba-ba
        vowels = np.array([vowel.position for vowel in robot.phonemes])
        vowel = Gesture(vowels[maeda.lip_opening_cm(vowels).argmax()])
        return plan([[entry.gesture, vowel] * 2], robot.voice)
    # A take that was really rewarded, and not one from the vowel's edge.
    central = np.linalg.norm(entry.positions - entry.position, axis=1).argsort()
    take = entry.said[rng.choice(central[: (len(central) + 1) // 2])]
    return spoken(take[ONSET:], robot.voice)


def corner(robot: Robot, vowel: str) -> Trajectory:
    """One of i, a and u, as a newborn says it."""
    return held(robot, CORNERS["iau".index(vowel)])


def probe(robot: Robot) -> Trajectory:
    """A sweep of pitch and formants, which fits its echo at one delay only."""
    return through(CORNERS, [0, 0.25, 0.5], robot.voice.f0_hz * np.array([1.5, 1.2, 0.9]))


def held(robot: Robot, position: Array, duration_s: float = 0.4) -> Trajectory:
    f0_hz = robot.voice.f0_hz * np.array([1.06, 0.94])
    return through([position, position], [0, duration_s], f0_hz)
