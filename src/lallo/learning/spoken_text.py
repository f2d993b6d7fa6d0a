"""Typed text, in the words and phonemes that a robot has learned."""

import re
from collections.abc import Iterator

from lallo import ipa
from lallo.errors import LalloError
from lallo.learning.robot import Robot
from lallo.learning.saying_back import spoken
from lallo.learning.word_recogniser import typical
from lallo.voice import syllables
from lallo.voice.spelling import spell
from lallo.voice.syllables import Gesture
from lallo.voice.trajectory import Trajectory, concatenate, through
from lallo.voice.voices import Voice

_PAUSE_S = 0.1
_MOST_FRAMES = 120_000


def plan_text(robot: Robot, text: str, voice: Voice) -> Trajectory:
    """A word that the robot knows is said as it was rewarded, and the rest is spelled out."""
    said: list[Trajectory] = []
    for part in _parts(robot, text, voice):
        said += [through(part.positions[0], [_PAUSE_S], part.f0_hz[0], 0.0)] if said else []
        said.append(part)
    return concatenate(said) if said else syllables.plan([], voice)


def _parts(robot: Robot, text: str, voice: Voice) -> Iterator[Trajectory]:
    words = robot.lexicon.words
    longest_first = "|".join(map(re.escape, sorted(words, key=len, reverse=True))) or "(?!)"
    pieces = re.split(rf"(?<!\w)({longest_first})(?!\w)", ipa.normalise(text))
    takes = {word: robot.lexicon.by_label[word].said for word in set(pieces[1::2])}
    known = {word: typical(said, robot.forward) for word, said in takes.items()}
    if sum(len(known[word]) for word in pieces[1::2]) > _MOST_FRAMES:
        raise LalloError("the words would last over the limit of half an hour. Say fewer.")
    for index, piece in enumerate(pieces):
        if index % 2:
            yield spoken(known[piece], voice)
            continue
        try:
            gestures = _spelled(robot, piece)
        except LalloError as error:
            also = f". Or these words: {' '.join(words[:50])}" if words else ""
            raise LalloError(f"{error}{also}") from None
        if any(gestures):
            yield syllables.plan(gestures, voice)


def _spelled(robot: Robot, text: str) -> list[list[Gesture]]:
    """Each word of typed IPA, in the phonemes that the robot has learned."""
    known = {one.label: one.gesture for one in (*robot.phonemes, *robot.consonants.phonemes)}
    return [[known[label] for label in word] for word in spell(text, known)]
