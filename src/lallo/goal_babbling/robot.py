"""A robot that knows the vowels which an offline trial on Maeda's tract found."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from lallo.errors import LalloError
from lallo.goal_babbling.trials import FINISHED, ReplayedTrial
from lallo.learning.goals.live import VOWEL_S
from lallo.learning.goals.tract import held
from lallo.learning.goals.trial import TOLERANCE
from lallo.learning.lesson import SELF
from lallo.learning.robot import Robot
from lallo.learning.token import Token
from lallo.learning.training import learn, newborn
from lallo.records.robots import ROBOT_FILE, load_robot, save_robot, sha256_of

PEOPLE_PER_VOWEL = 7


def robot_from(
    labels: Sequence[str], outcome: ReplayedTrial, people: Sequence[Token], seed: int
) -> Robot:
    """Each position found is paired with the robot's own sound, and with a few people's."""
    robot, rng, lessons = newborn("default", seed), np.random.default_rng(seed), []
    for goal in np.flatnonzero(outcome.trial.errors[:, 0] < 3 * TOLERANCE).tolist():
        said = held(outcome.shapes[goal], VOWEL_S, robot.voice)
        alike = [token for token in people if token.label == labels[goal]]
        tokens = [Token.whole(SELF, labels[goal], outcome.audio[goal])]
        tokens += [alike[n] for n in rng.permutation(len(alike))[:PEOPLE_PER_VOWEL]]
        lessons += [token.rewarding(said) for token in tokens]
    return learn(robot, lessons)


def leave_robot(robot: Robot, out: Path) -> None:
    _marker(robot, out).touch()
    save_robot(robot, out / "robot")


def check_replaceable(out: Path) -> None:
    folder = out / "robot"
    if (folder / ROBOT_FILE).exists() and not _marker(load_robot(folder), out).exists():
        raise LalloError(
            f"{folder} was not made by goal babbling, or was taught since. Give another --out."
        )


def _marker(robot: Robot, out: Path) -> Path:
    return out / FINISHED / f"robot-{sha256_of(robot)[:16]}"
