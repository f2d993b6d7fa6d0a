"""The segments of a lesson, and the entry of the lexicon that each belongs to."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from lallo import ipa
from lallo.learning.classifier import ONSET_FRAMES
from lallo.learning.gestures import constriction_cm, gesture_of
from lallo.learning.lesson import Lesson
from lallo.learning.lexicon import Kind, nearest_vowel
from lallo.learning.robot import Robot
from lallo.learning.syllables import ONSET, bare, strength, strongest, syllables, vowel_position
from lallo.learning.track import MotorTrack
from lallo.learning.word_recogniser import distances
from lallo.voice.coarticulation import place_of

_SAME_POSITION = 0.5
"""A steady prompt within this many standard deviations of a rewarded position was that vowel."""
_SAME_TRACK = 0.02
"""A prompt within this `word_recogniser.distances` of a rewarded take was that word."""
_CONSTRICTED_CM = 0.15


@dataclass(frozen=True)
class Segment:
    kind: Kind
    label: str | None
    """Empty for a new entry with no name. None if it is of no entry, and only trains the maps."""
    said: MotorTrack
    heard: MotorTrack
    is_augmented: bool = False
    """Whether to store augmented takes too, as for an isolated vowel."""


def segments_of(robot: Robot, lesson: Lesson, heard: MotorTrack) -> Iterator[Segment]:
    """`heard` is the track of the lesson's sound."""
    said, name = MotorTrack.of(lesson.said), ipa.normalise(lesson.name)
    if lesson.kind == "rewarded":
        yield from _rewarded(robot, lesson, name, said, heard if len(heard) else said)
    elif word := _prompted_word(robot, said):
        yield from [Segment("word", word, said, heard)] if len(heard) else []
    elif theirs := syllables(heard):
        yield from _prompted(robot, lesson, syllables(said), theirs)


def settled_kind(robot: Robot, name: str) -> Kind | None:
    """The kind that the lexicon, or else IPA, gives this name. None if neither has it."""
    if entry := robot.lexicon.by_label.get(name):
        return entry.kind
    return "vowel" if ipa.is_vowel(name) else "consonant" if ipa.is_consonant(name) else None


def _rewarded(
    robot: Robot, lesson: Lesson, name: str, said: MotorTrack, heard: MotorTrack
) -> Iterator[Segment]:
    own, theirs, has_words = syllables(said), syllables(heard), robot.parts.says_anything_back
    name = name or (robot.likely_word(heard) if robot.lexicon.words else "")
    kind, spelling = settled_kind(robot, name) or lesson.new_entry, ipa.open_syllables(name)
    # A robot's first consonant needs a word such as ba-ba. Until then, "go" is only a word.
    may_spell = len(spelling) > 1 or robot.consonants.phonemes or not has_words
    if not kind and len(own) == len(spelling) and may_spell:
        yield from _spelled(robot, spelling, own, theirs if len(theirs) == len(own) else own)
    elif kind == "consonant":
        one, other = _main(lesson, own, theirs)
        if _is_constricted(one) or np.allclose(one.positions[:3], other.positions[:3], atol=0.1):
            yield _consonant(name, one, other)
    elif kind == "vowel" or not (kind or spelling or (has_words and not name and len(theirs) > 1)):
        yield Segment("vowel", name, *_main(lesson, own, theirs), has_words and len(theirs) == 1)
    elif has_words:
        yield Segment("word", name, said, heard)


def _spelled(
    robot: Robot, spelling: list[tuple[str, str]], own: list[MotorTrack], theirs: list[MotorTrack]
) -> Iterator[Segment]:
    named = set(robot.lexicon.by_label)
    for (consonant, vowel), said, heard in zip(spelling, own, theirs, strict=True):
        if settled_kind(robot, consonant) == "consonant":
            yield _consonant(consonant, said, heard)
        if vowel not in named:  # beside a consonant, a vowel falls short of its target
            named.add(vowel)
            yield Segment("vowel", vowel, bare(said), bare(heard))


def _prompted_word(robot: Robot, said: MotorTrack) -> str:
    near = (w for w in robot.lexicon.of_kind("word") if _has_length(w.said, len(said)))
    return next(
        (w.label for w in near if distances(said, w.said, robot.forward).min() < _SAME_TRACK), ""
    )


def _has_length(takes: list[MotorTrack], frames: int) -> bool:
    return any(abs(len(take) - frames) <= 2 for take in takes)


def _prompted(
    robot: Robot, lesson: Lesson, own: list[MotorTrack], theirs: list[MotorTrack]
) -> Iterator[Segment]:
    """The robot spoke first, so the label comes from its own positions."""
    consonants = robot.consonants.phonemes
    if len(own) == 1 or not consonants or lesson.kind == "babble":
        said, heard = _main(lesson, own, theirs)
        vowel, distance = nearest_vowel(robot.phonemes, vowel_position(said))
        is_steady = np.ptp(said.positions[ONSET:], axis=0).max() < _SAME_POSITION
        is_meant = vowel.count and distance < (_SAME_POSITION if is_steady else _SAME_POSITION / 4)
        is_theirs = lesson.kind == "imitated"
        yield Segment("vowel", vowel.label if is_meant and is_theirs else None, said, heard)
        return
    pairs = (
        zip(own, theirs, strict=True) if len(own) == len(theirs) else [_main(lesson, own, theirs)]
    )
    for said, heard in pairs:
        felt = gesture_of(said)
        alike = [
            one.label
            for one in consonants
            if (one.gesture.kind, one.gesture.voiced) == (felt.kind, felt.voiced)
            and place_of(one.position) == place_of(felt.position)
        ]
        if len(alike) == 1:
            yield _consonant(alike[0], said, heard)


def _consonant(label: str, said: MotorTrack, heard: MotorTrack) -> Segment:
    return Segment("consonant", label, said[:ONSET_FRAMES], heard[:ONSET_FRAMES])


def _is_constricted(syllable: MotorTrack) -> bool:
    return bool(constriction_cm(syllable[:ONSET]).min() < _CONSTRICTED_CM)


def _main(
    lesson: Lesson, own: list[MotorTrack], theirs: list[MotorTrack]
) -> tuple[MotorTrack, MotorTrack]:
    """The heard syllable that most fills the lesson's times, and the said one that goes with it."""

    def within(index: int) -> float:
        nucleus = theirs[index][ONSET:]
        inside = (nucleus.time_s >= lesson.start_s) & (nucleus.time_s <= lesson.end_s)
        return strength(theirs[index]) * (float(inside.mean()) + 1e-3)

    index = max(range(len(theirs)), key=within)
    return own[index] if len(own) == len(theirs) else strongest(own), theirs[index]
