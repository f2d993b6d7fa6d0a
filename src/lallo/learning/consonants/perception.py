"""From an utterance to its syllables' gestures, and from those to a word."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from lallo.arrays import Array
from lallo.hearing import onsets
from lallo.hearing.endpoints import Utterance
from lallo.hearing.frames import HOP_S
from lallo.hearing.onsets import Syllable
from lallo.learning.consonants.ear import patch
from lallo.learning.consonants.estimates import HeardSyllable
from lallo.learning.consonants.gestures import MANNERS, OPEN
from lallo.learning.estimates import MotorEstimate, Percept
from lallo.learning.robot import Robot
from lallo.learning.vision_motor import JAW, JAW_SHARE, LIP_HEIGHT, SHUT, SeenLips

CLOSURE_S = (-0.075, 0.0)
"""When the tract is taken to be closed, from the release."""

_LONGEST_FIRST_WORD = 3
_TRANSITION_ROWS = 2
_REACH = 1.2
_IN_A_WORD = 8.0
"""How much likelier a consonant is in a word of several syllables than before a lone vowel."""
_CONCEIVABLE = 0.05
"""A word this likely to have consonants is said with them, once it has been refused without."""
_AJAR = 0.35
"""Lips that are this much lip height apart may as well be shut as open."""
_GLIMPSE = 0.03
"""How often a camera misses a closure, or sees one that is not there."""

_Closure = tuple[float, Array, Array, Array]
"""The probability of a consonant, and its components' positions, manners and weights."""


def hear_syllables(robot: Robot, utterance: Utterance, speaker: str) -> tuple[HeardSyllable, ...]:
    """Empty for a plain vowel. Until it knows a consonant, a robot hears one only as in ba-ba."""
    paper = robot.preset == "paper"
    if not (robot.babbles if paper else len(robot.consonants.babbled)):
        return ()
    found = onsets.syllables(utterance)
    if not (robot.consonants.phonemes or 1 < len(found) <= _LONGEST_FIRST_WORD):
        return ()
    closures = (_by_last_sound if paper else _by_transitions)(robot, utterance, found)
    if _names_only_consonants(robot):
        closures = [(1.0, *closure[1:]) for closure in closures]
    if max(closure[0] for closure in closures) < (0.5 if len(found) == 1 else _CONCEIVABLE):
        return ()
    time_s, main = utterance.frames.time_s, onsets.main_syllable(found)
    return tuple(
        HeardSyllable(
            float(time_s[one.onset]),
            float(time_s[one.stop - 1] + HOP_S / 2),
            index == main,
            *closure,
            *robot.sound_motor.vowel(vowel_of(utterance, one), robot.cluster, speaker),
        )
        for index, (one, closure) in enumerate(zip(found, closures, strict=True))
    )


def vowel_of(utterance: Utterance, syllable: Syllable) -> Utterance:
    frames = utterance.frames[min(syllable.onset + _TRANSITION_ROWS, syllable.stop - 1) :]
    frames = frames[frames.time_s <= utterance.frames.time_s[syllable.stop - 1]]
    return Utterance(frames, float(frames.time_s[0]), float(frames.time_s[-1]), utterance.snr_db)


def last_sound(syllable: Syllable) -> int:
    """The paper's one frame. With no vowel before the closure, its mirror image after it."""
    return syllable.fade if syllable.fade >= 0 else min(syllable.onset + 1, syllable.stop - 1)


def with_lips(
    estimate: MotorEstimate, seen: SeenLips | None, vision_weight: float | None
) -> MotorEstimate:
    """The estimate, with the lips that were seen at each closure."""
    if not seen:
        return estimate
    syllables = tuple(_fused(one, seen, vision_weight) for one in estimate.syllables)
    return replace(estimate, syllables=syllables)


def recognise_word(
    robot: Robot, estimate: MotorEstimate, recognise_vowel: Callable[[MotorEstimate], Percept]
) -> Percept | None:
    """The labels in order; or one consonant, if the robot knows no vowel. None if it is no word."""
    if not (robot.consonants.phonemes and any(one.closed >= 0.5 for one in estimate.syllables)):
        return None
    main = next(one for one in estimate.syllables if one.is_main)
    if _names_only_consonants(robot):
        return _consonant(robot, main)
    parts = []
    for one in estimate.syllables:
        parts += [_consonant(robot, one)] if one.closed >= 0.5 else []
        vowel = replace(estimate, positions=one.vowel_positions, weights=one.vowel_weights)
        vowel = replace(vowel, vowel_start_s=one.release_s, vowel_end_s=one.end_s, syllables=())
        parts.append(recognise_vowel(vowel))
    confidence = float(np.prod([part.confidence for part in parts]))
    return Percept("".join(part.label for part in parts), confidence, estimate.position)


def _names_only_consonants(robot: Robot) -> bool:
    return bool(robot.consonants.phonemes) and not len(robot.cluster.positions)


def _consonant(robot: Robot, heard: HeardSyllable) -> Percept:
    cluster = robot.consonants.cluster
    nearest, distances = cluster.nearest(heard.positions, heard.manners)
    chances = np.bincount(nearest, heard.weights / (1 + (distances / _REACH) ** 2))
    phoneme = cluster.phonemes[chances.argmax()]
    confidence = heard.closed * float(chances.max())
    return Percept(phoneme.label, confidence, heard.weights @ heard.positions)


def _by_transitions(robot: Robot, utterance: Utterance, found: list[Syllable]) -> list[_Closure]:
    """One component for each cell: at the rewarded position, or else where babbling found it."""
    consonants = robot.consonants
    positions = consonants.babbled.repeat(len(MANNERS), axis=0)
    for phoneme in reversed(consonants.phonemes):
        positions[phoneme.cell] = phoneme.gesture.position
    manners = np.arange(OPEN) % len(MANNERS)
    chances = consonants.ear(np.array([patch(utterance.frames, one) for one in found]))
    odds = chances[:, :OPEN] * (_IN_A_WORD if len(found) > 1 else 1.0)
    closed = odds.sum(axis=1) / (odds.sum(axis=1) + chances[:, OPEN])
    pairs = zip(closed.tolist(), odds, strict=True)
    return [(chance, positions, manners, row / row.sum()) for chance, row in pairs]


def _by_last_sound(robot: Robot, utterance: Utterance, found: list[Syllable]) -> list[_Closure]:
    """Only a closure between vowels is heard. A word is taken to begin with it too."""
    heard = [*found[1:2], *found[1:]] or found
    positions = robot.sound_motor.path(utterance)[[last_sound(one) for one in heard]]
    closed = float(len(found) > 1)
    return [(closed, position[None], np.zeros(1, int), np.ones(1)) for position in positions]


def _fused(heard: HeardSyllable, seen: SeenLips, vision_weight: float | None) -> HeardSyllable:
    from_s, until_s = heard.release_s + np.array(CLOSURE_S)
    during = np.flatnonzero((seen.time_s >= from_s) & (seen.time_s <= until_s))
    if not len(during):
        return heard
    frame = during[seen.lip_height[during].argmin()]
    positions, height = heard.positions.copy(), seen.lip_height[frame]
    if len(positions) == 1:  # a point has no alternatives to weigh: it moves, as in the paper
        height -= seen.jaw_share * positions[0, JAW]
        share = 0.5 if vision_weight is None else vision_weight
        positions[0, LIP_HEIGHT] += share * (height - positions[0, LIP_HEIGHT])
        return replace(heard, positions=positions)
    # The lips tell a closure of their own from one behind them, and little more.
    own = positions[:, LIP_HEIGHT] + JAW_SHARE * positions[:, JAW]
    shut = 1 / (1 + (max(height - SHUT, 0) / _AJAR) ** 4)
    shut = 0.5 + seen.quality[frame] * (1 - 2 * _GLIMPSE) * (shut - 0.5)
    likelihoods = np.where(own - SHUT < 2 * _AJAR, shut, 1 - shut)
    # A weight of a half is Bayes' rule.
    share = 0.5 if vision_weight is None else vision_weight
    weights = heard.weights ** max(2 - 2 * share, 1e-3) * likelihoods ** (2 * share)
    return replace(heard, weights=weights / weights.sum())
