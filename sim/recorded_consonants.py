"""The imitation games for consonants, played with recorded syllables in place of a caregiver.

A recording cannot listen. So, as the paper's experimenters did, its stand-in looks at the robot's
tract, and rewards an imitation that closes where and how the label says.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from lallo.arrays import RATE_HZ
from lallo.errors import LalloError
from lallo.files.manifest import Recording
from lallo.ipa import is_consonant
from lallo.learning.babbling import prompt
from lallo.learning.imitation import imitate
from lallo.learning.lesson import Lesson
from lallo.learning.network import Progress
from lallo.learning.perception import estimate
from lallo.learning.robot import Robot
from lallo.learning.token import Token
from lallo.learning.training import learn
from lallo.voice import maeda
from lallo.voice.trajectory import STEP_S, Trajectory

_CHART = {
    "lips": ("b", "p", "m", "f"),
    "tip": ("d", "t", "n", "s"),
    "body": ("g", "k", "ŋ", "x"),
}
"""A voiced and a voiceless stop, a nasal, and a voiceless fricative."""
LABELS = tuple(label for row in _CHART.values() for label in row)

_FIRST_BODY_SECTION, _FIRST_TIP_SECTION = maeda.PHARYNX_SECTIONS, 22
_SHUT_CM2, _HISS_CM2 = 0.01, 0.15
_HELD_S = 0.04
_CONSONANT_S = 0.12
_PATIENCE, _PATIENCE_FOR_NEW = 8, 60
_ROUNDS, _TURNS_PER_ROUND = 3, 4


def split(recordings: Sequence[Recording]) -> tuple[list[Recording], list[Recording]]:
    """Those labelled with a vowel or a word, and those labelled with a consonant."""
    others = [one for one in recordings if one.label not in LABELS]
    if odd := [one.label for one in others if is_consonant(one.label)]:
        raise LalloError(
            f"the robot cannot learn the consonant {odd[0]}. "
            f"Choose --labels among the vowels, the words and {','.join(LABELS)}."
        )
    return others, [one for one in recordings if one.label in LABELS]


def seen_consonants(said: Trajectory) -> list[str]:
    """What a phonetician would write for each constriction that the tract holds."""
    areas_cm2 = maeda.area_function(said.positions)[0][:, 3:]
    sections, least_cm2 = 3 + areas_cm2.argmin(axis=1), areas_cm2.min(axis=1)
    narrow = least_cm2 < np.where(said.voicing > 0.5, _SHUT_CM2, _HISS_CM2)
    edges = np.flatnonzero(np.diff(narrow, prepend=False, append=False))
    seen = []
    for first, stop in edges.reshape(-1, 2).tolist():
        if (stop - first) * STEP_S < _HELD_S:
            continue
        step = (first + stop) // 2
        section, voiceless = sections[step], int(said.voicing[step] < 0.5)
        place = "body" if section < _FIRST_TIP_SECTION else "tip"
        row = _CHART["lips" if section >= maeda.FIRST_LIP_SECTION else place]
        shut = least_cm2[step] < _SHUT_CM2
        column = 2 if said.velum[step] > 0.5 else voiceless if shut else 3
        seen.append(row[column] if section >= _FIRST_BODY_SECTION else "ʡ")
    return seen


def play_consonants(
    robot: Robot,
    tokens: Sequence[Token],
    rng: np.random.Generator,
    progress: Progress | None = None,
) -> Robot:
    """The robot imitates a few of each consonant. Then every caregiver imitates the robot."""
    report = progress or (lambda _: None)
    for count in range(_ROUNDS if tokens else 0):
        turns: Counter[str] = Counter()
        rewards = []
        for one in (tokens[index] for index in rng.permutation(len(tokens))):
            turns[one.label] += 1
            if turns[one.label] <= _TURNS_PER_ROUND:
                rewards += _robot_imitates(robot, one, rng)
        robot = learn(robot, rewards)
        report(0.3 * (count + 1) / _ROUNDS)
    prompts = {one.name: prompt(robot, rng, one.name) for one in robot.consonants.phonemes}
    good = {name: said for name, said in prompts.items() if set(seen_consonants(said)) == {name}}
    robot = learn(robot, [one.imitating(good[one.label]) for one in tokens if one.label in good])
    report(1.0)
    return robot


def _robot_imitates(robot: Robot, one: Token, rng: np.random.Generator) -> list[Lesson]:
    """The stand-in says the syllable twice, as caregivers do, so that a closure is heard."""
    twice = _twice(one)
    heard = estimate(robot, twice.utterance, one.speaker)
    known = robot.consonants.cluster.find(one.label)
    for attempt in range((_PATIENCE if known else _PATIENCE_FOR_NEW) if heard.syllables else 0):
        said = imitate(robot, heard, rng, attempt)
        if set(seen_consonants(said)) == {one.label}:
            return [twice.rewarding(said)]
    return []


def _twice(one: Token) -> Token:
    first = round(max(0.0, one.start_s - _CONSONANT_S) * RATE_HZ)
    once = one.audio[first : round(one.end_s * RATE_HZ)]
    start_s, end_s = one.start_s - first / RATE_HZ, 2 * len(once) / RATE_HZ
    lips = one.lips.between(first / RATE_HZ, one.end_s).shifted(-first / RATE_HZ)
    return replace(one, audio=np.tile(once, 2), start_s=start_s, end_s=end_s, lips=lips)
