"""Saying syllables: back to a caregiver, or for them to imitate."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from lallo.arrays import Array
from lallo.errors import LalloError
from lallo.learning.consonants.estimates import HeardSyllable
from lallo.learning.consonants.gestures import MANNERS, PLACES, closure_near, passages
from lallo.learning.estimates import MotorEstimate
from lallo.learning.motor_cluster import CORNERS
from lallo.learning.robot import Robot
from lallo.voice import maeda
from lallo.voice.spelling import spell
from lallo.voice.syllables import Gesture, plan
from lallo.voice.trajectory import STEP_S, Trajectory

_REDUPLICATION = 6.0
"""How much likelier a consonant is for being the same as the one before. First words repeat."""
_DOUBT = 0.35
"""After a refusal, probabilities are raised to this power."""
_CURIOSITY = np.tile([0.05, 0.03, 0.01, 0.01], len(PLACES))
"""What is then added to each, by manner: the easy gestures are tried even if they sound wrong."""
_STRIDE = 0.3
_VOWEL_STRIDE = 0.1
_TRANSITION_STEPS = 16
_CLOSING_STEPS = 26
"""From the end of a held vowel to the next release."""


def imitate_word(
    robot: Robot, estimate: MotorEstimate, rng: np.random.Generator | None, attempt: int
) -> Trajectory | None:
    """None if it is no word. Without a Generator, a robot tries no consonant before its first."""
    heard = estimate.syllables
    if attempt % 2:  # a refusal may mean that a consonant was missed
        heard = tuple(replace(one, closed=1.0) for one in heard)
    closed = [one for one in heard if one.closed >= 0.5]
    if not closed or (rng is None and not robot.consonants.phonemes):
        return None
    rng = rng or np.random.default_rng(attempt)
    if any(one.closed < 0.5 for one in estimate.syllables):
        attempt -= attempt % 2
    choose = _paper_gestures if robot.preset == "paper" else _gestures
    consonants = iter(choose(robot, closed, rng, attempt))
    sides = (CORNERS - CORNERS.mean(axis=0)) * _VOWEL_STRIDE * (attempt > 1)
    stray = rng.standard_normal(len(sides)) @ sides
    word = []
    for one in heard:
        word += [next(consonants)] if one.closed >= 0.5 else []
        vowel = one.vowel_weights @ one.vowel_positions + stray
        word.append(Gesture(vowel.clip(-maeda.LIMIT, maeda.LIMIT)))
    return _timed(plan([word], robot.voice), closed, estimate, robot.voice.f0_hz)


def spelled(robot: Robot, text: str) -> list[list[Gesture]]:
    """Each word of typed IPA, in the phonemes that the robot has learned."""
    known = robot.gestures
    return [[known[label] for label in word] for word in spell(text, known)]


def prompt_word(robot: Robot, rng: np.random.Generator, name: str) -> Trajectory | None:
    """A named word, or a named consonant twice as in ba-ba. With no name, now and then any."""
    consonants = robot.consonants.phonemes
    if not consonants:
        return None
    if name:
        try:
            word = [gesture for part in spelled(robot, name) for gesture in part]
        except LalloError:
            return None
    else:
        choice = int(rng.integers(len(consonants) + len(robot.phonemes)))
        word = [consonant.gesture for consonant in consonants[choice : choice + 1]]
    if all(gesture.kind == "vowel" for gesture in word):
        return None
    if len(word) == 1:
        vowels = robot.cluster.means
        word = [*word, Gesture(vowels[maeda.lip_opening_cm(vowels).argmax()])] * 2
    return plan([word], robot.voice)


def _gestures(
    robot: Robot, heard: Sequence[HeardSyllable], rng: np.random.Generator, attempt: int
) -> list[Gesture]:
    """The likeliest cells; after a refusal, others that are likely."""
    chances = np.array([one.weights for one in heard])
    cells = likeliest = _cells(chances, None)
    for _ in range(2 * (attempt > 0)):  # twice the same cells: it may have been the vowel
        if cells == likeliest:
            doubted = chances**_DOUBT
            doubted = doubted / doubted.sum(axis=1, keepdims=True) + _CURIOSITY
            doubted[:, likeliest] *= 0.3
            cells = _cells(doubted, rng)
    gestures = {}
    for cell in dict.fromkeys(cells):
        place, manner = divmod(cell, len(MANNERS))
        position = heard[0].positions[cell]
        if robot.consonants.cluster.at(cell) is None or attempt:
            position = closure_near(position, rng, _STRIDE, PLACES[place])
        gestures[cell] = Gesture(position, *MANNERS[manner])
    return [gestures[cell] for cell in cells]


def _cells(chances: Array, rng: np.random.Generator | None) -> list[int]:
    """A Markov chain over the syllables: its likeliest steps, or with a Generator a sample."""
    steps = 1 + (_REDUPLICATION - 1) * np.eye(chances.shape[1])
    if rng is not None:
        steps **= 2
    ahead = chances.copy()
    for row in reversed(range(len(chances) - 1)):
        ahead[row] *= steps @ ahead[row + 1] / ahead[row + 1].sum()
    cells: list[int] = []
    for row_odds in ahead:
        odds = row_odds * steps[cells[-1]] if cells else row_odds
        cell = odds.argmax() if rng is None else rng.choice(len(odds), p=odds / odds.sum())
        cells.append(int(cell))
    return cells


def _paper_gestures(
    robot: Robot, heard: Sequence[HeardSyllable], rng: np.random.Generator, attempt: int
) -> list[Gesture]:
    """The nearest known consonant; failing that, one closure ever further from what was heard."""
    cluster, positions = robot.consonants.cluster, np.vstack([one.positions for one in heard])
    if cluster.phonemes and not attempt:
        nearest, _ = cluster.nearest(positions, np.zeros(len(positions), int))
        return [cluster.phonemes[index].gesture for index in nearest]
    position = closure_near(positions[-1], rng, min(_STRIDE * np.sqrt(1 + attempt), 1.0))
    return [Gesture(position, "stop")] * len(heard)


def _timed(
    said: Trajectory, closed: Sequence[HeardSyllable], estimate: MotorEstimate, f0_hz: float
) -> Trajectory:
    """Stretch the vowels until the releases come when the caregiver's did, on their intonation."""
    releases = [passage.release for passage in passages(said)]
    if len(releases) != len(closed):  # a vowel was too narrow to open the tract
        return said
    heard_s = [*(one.release_s for one in closed), estimate.syllables[-1].end_s]
    ends = [*releases, len(said)]
    steps = [np.arange(ends[0], dtype=float)]
    for first, stop, wanted in zip(ends, ends[1:], np.diff(heard_s) / STEP_S, strict=False):
        held_from = min(first + _TRANSITION_STEPS, stop)
        held_to = max(stop - _CLOSING_STEPS, held_from)
        length = max(round(wanted) - (stop - first) + held_to - held_from, _TRANSITION_STEPS // 2)
        held = np.linspace(held_from, held_to, length, endpoint=False)
        steps += [np.arange(first, held_from), held, np.arange(held_to, stop)]
    rows = np.concatenate(steps).astype(int).clip(0, len(said) - 1)
    time_s = heard_s[0] + (np.arange(len(rows)) - ends[0]) * STEP_S
    tune = np.interp(time_s, estimate.time_s, estimate.f0_hz) / np.median(estimate.f0_hz)
    tracks = said.loudness[rows], said.voicing[rows], said.velum[rows]
    return Trajectory(said.positions[rows], (f0_hz * tune).clip(60, 600), *tracks)
