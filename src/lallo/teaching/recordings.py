"""Recordings of vowels and syllables in place of a caregiver."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from lallo import ipa
from lallo.arrays import RATE_HZ
from lallo.learning.robot import Robot
from lallo.learning.sound_motor import Progress
from lallo.learning.token import Token
from lallo.teaching.games import Caregiver, play
from lallo.teaching.stand_in import StandIn, formants_hz, seen_consonants
from lallo.voice.trajectory import Trajectory

ATTEMPTS, ATTEMPTS_AT_NEW = 6, 80

_CONSONANT_S = 0.12


def teach(
    robot: Robot,
    tokens: Sequence[Token],
    rng: np.random.Generator,
    progress: Progress = lambda _: None,
) -> tuple[Robot, list[int]]:
    """The taught robot, and the attempts that each recording took.

    A recording cannot refuse, so a robot that says anything back has its first imitation kept.
    Any other has to search, and a stand-in judges its attempts.
    """
    if robot.parts.says_anything_back:
        return play(robot, tokens, Caregiver(), rng, progress)
    return play(robot, tokens, stand_in_for(robot, tokens, rng), rng, progress)


def stand_in_for(robot: Robot, tokens: Sequence[Token], rng: np.random.Generator) -> Caregiver:
    """Judges vowels by formants and consonants by the tract's shape.

    After half of ATTEMPTS_AT_NEW refusals, it judges vowels leniently.
    """
    from lallo.voice.synthesizer import synthesize

    vowels = [one for one in tokens if not ipa.is_consonant(one.label)]
    overheard = [synthesize(robot.babble(rng), robot.voice) for _ in range(30)]
    ear = StandIn([(one.speaker, one.label, formants_hz(one.vowel)) for one in vowels], overheard)

    def approves(said: Trajectory, label: str, refusals: int) -> bool:
        if ipa.is_consonant(label):
            return set(seen_consonants(said)) == {label}
        return ear.accepts(synthesize(said, robot.voice), label, 2 * refusals >= ATTEMPTS_AT_NEW)

    return Caregiver(approves, ATTEMPTS, ATTEMPTS_AT_NEW, imitates=True, presents=_presented)


def _presented(one: Token) -> Token:
    """A consonant's syllable comes twice, as in ba-ba, so that a closure lies between vowels."""
    if not ipa.is_consonant(one.label):
        return one
    first = round(max(0.0, one.start_s - _CONSONANT_S) * RATE_HZ)
    once = one.audio[first : round(one.end_s * RATE_HZ)]
    start_s, end_s = one.start_s - first / RATE_HZ, 2 * len(once) / RATE_HZ
    lips = one.lips.between(first / RATE_HZ, one.end_s).shifted(-first / RATE_HZ)
    return replace(one, audio=np.tile(once, 2), start_s=start_s, end_s=end_s, lips=lips)
