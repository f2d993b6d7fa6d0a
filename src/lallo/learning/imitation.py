"""What the robot says back."""

from collections.abc import Iterable, Iterator

import numpy as np

from lallo.arrays import Array
from lallo.hearing.endpoints import Utterance
from lallo.hearing.frames import HOP_S
from lallo.learning import perception
from lallo.learning.alignment import middle
from lallo.learning.consonants.imitation import imitate_word
from lallo.learning.estimates import MotorEstimate
from lallo.learning.motor_cluster import CORNERS
from lallo.learning.robot import Robot
from lallo.voice import maeda
from lallo.voice.trajectory import Trajectory, through

_LEAD_S = 2 * HOP_S
"""The imitation's soft onset comes before the first frame that it follows."""

_ATTRACTION = 0.4
"""How far a vowel is drawn from what was heard towards the position that the robot expects."""
_SMOOTHING_S = 0.02
_STRIDE = 0.07
"""The scale of exploration, as a part of the way from one corner vowel to another."""


def imitate(
    robot: Robot,
    estimate: MotorEstimate,
    rng: np.random.Generator | None = None,
    attempt: int = 0,
) -> Trajectory:
    """Follow the path, timing, loudness and intonation, in the robot's own voice.

    After a refusal the robot stops trusting its phonemes, and explores ever further.
    It answers a sound that is not speech with silence.
    """
    if not estimate.is_speech:
        return through(CORNERS.mean(axis=0), [_LEAD_S], loudness=0.0)
    if word := imitate_word(robot, estimate, rng, attempt):
        return word
    path, time_s = _smoothed(estimate), estimate.time_s
    in_vowel = (time_s >= estimate.vowel_start_s) & (time_s <= estimate.vowel_end_s)
    # A robot that has not babbled knows no positions but its phonemes'.
    attraction = 1.0 if not robot.babbles else _ATTRACTION if attempt == 0 else 0.0
    path += attraction * (estimate.position - middle(path[in_vowel]).mean(axis=0))
    if attempt:
        rng = rng or np.random.default_rng(attempt)
        sides = (CORNERS - CORNERS.mean(axis=0)) * _STRIDE * np.sqrt(attempt - 0.75)
        path += rng.standard_normal(len(sides)) @ sides

    ends = np.r_[0, np.arange(len(time_s)), -1]
    f0_hz = robot.voice.f0_hz * estimate.f0_hz / np.median(estimate.f0_hz[in_vowel])
    return through(
        path[ends].clip(-maeda.LIMIT, maeda.LIMIT),
        np.r_[0, time_s - time_s[0] + _LEAD_S, time_s[-1] - time_s[0] + 2 * _LEAD_S],
        f0_hz[ends].clip(60, 600),
        estimate.loudness[ends],
    )


def imitate_all(robot: Robot, utterances: Iterable[Utterance]) -> Iterator[Trajectory]:
    """Each utterance that is speech, after the pause that puts it where it was heard."""
    now_s = 0.0
    for utterance in utterances:
        heard = perception.estimate(robot, utterance)
        if heard.is_speech:
            said = imitate(robot, heard)
            wait_s = max(0.0, heard.time_s[0] - _LEAD_S - now_s)
            pause = through(said.positions[0], [wait_s], said.f0_hz[0], loudness=0.0)
            yield from (pause, said)
            now_s += pause.duration_s + said.duration_s


def _smoothed(estimate: MotorEstimate) -> Array:
    """Faint frames are misheard, so they lean on their louder neighbours."""
    apart = (estimate.time_s[:, None] - estimate.time_s) / _SMOOTHING_S
    weights = np.exp(-0.5 * np.minimum(apart**2, 100)) * estimate.loudness**2
    path: Array = weights @ estimate.path / weights.sum(axis=1, keepdims=True)
    return path
