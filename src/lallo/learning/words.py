"""A robot's words beside its phonemes: which of them names a sound, and how a text is said."""

import re
from collections.abc import Iterator
from dataclasses import replace

from lallo import ipa
from lallo.errors import LalloError
from lallo.learning.consonants.imitation import spelled
from lallo.learning.estimates import Percept
from lallo.learning.robot import Robot
from lallo.learning.saying_back import say_back
from lallo.learning.track import MotorTrack
from lallo.learning.word_recogniser import LIKELY
from lallo.voice import syllables
from lallo.voice.trajectory import Trajectory, concatenate, through
from lallo.voice.voices import Voice

_PAUSE_S = 0.1
_MOST_FRAMES = 120_000


def with_words(robot: Robot, phonemes: Percept, track: MotorTrack) -> Percept:
    """A likely word wins. A robot that was taught only words names nothing else."""
    if not robot.lexicon.names:
        return phonemes
    knows_phonemes = len(robot.cluster.positions) or robot.consonants.phonemes
    if not len(track):
        return phonemes if knows_phonemes else replace(phonemes, label="", confidence=0.0)
    word = robot.word_recogniser.recognise(track)
    if word.confidence >= LIKELY or not (knows_phonemes and phonemes.label):
        return word
    return replace(phonemes, confidence=phonemes.confidence * (1 - word.confidence))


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
    if (
        sum(robot.lexicon.lengths[robot.lexicon.names.index(w)] for w in pieces[1::2])
        > _MOST_FRAMES
    ):
        raise LalloError("the words would last over the limit of half an hour. Say fewer.")
    known = {word: robot.word_recogniser.typical_track(word) for word in set(pieces[1::2])}
    for index, piece in enumerate(pieces):
        if index % 2:
            yield say_back(known[piece], voice)
            continue
        try:
            gestures = spelled(robot, piece)
        except LalloError as error:
            also = f". Or these words: {' '.join(words[:50])}" if words else ""
            raise LalloError(f"{error}{also}") from None
        if any(gestures):
            yield syllables.plan(gestures, voice)
