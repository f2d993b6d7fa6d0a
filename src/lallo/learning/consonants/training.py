"""Learning consonants: by babbling syllables, and from the lessons in which the robot said one."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from lallo import ipa
from lallo.arrays import RATE_HZ, Array
from lallo.hearing import onsets
from lallo.hearing.endpoints import Utterance
from lallo.hearing.frames import HOP_S
from lallo.hearing.frontend import frames_of
from lallo.hearing.onsets import Syllable
from lallo.learning.alignment import Alignment
from lallo.learning.consonants.ear import ConsonantEar, patch
from lallo.learning.consonants.gestures import (
    MANNERS,
    OPEN,
    PLACES,
    Passage,
    cell_of,
    closure_near,
    passages,
)
from lallo.learning.consonants.memory import Consonants
from lallo.learning.consonants.network import ConsonantNetwork
from lallo.learning.consonants.perception import CLOSURE_S, last_sound, vowel_of
from lallo.learning.lesson import Lesson
from lallo.learning.motor_cluster import CORNERS
from lallo.learning.robot import Robot
from lallo.voice.syllables import Gesture, plan
from lallo.voice.trajectory import STEP_S, through
from lallo.voice.voices import Voice

_WORDS_PER_BABBLE = 0.25
_MANNER_SHARES = (0.48, 0.26, 0.15, 0.11)
_OPEN_SHARE = 0.3
_SILENCE_S = 0.15
_SLACK_S = 0.09
_LEAST_STEPS, _MOST_STEPS = 40, 3000
_PAPER_REPEATS = 8
"""The one frame of a consonant is shown to the paper's map this often, or vowels would drown it."""
_LETTERS = "bdgptkmnŋɲszʃʒfvθðxɣ"
_SPELLING = re.compile(f"([{_LETTERS}])")
_NO_VOWEL = re.compile(f"[{_LETTERS}]|([{_LETTERS}][^{_LETTERS}]){{2,}}")
"""A consonant, or a word such as "bada". A key word such as "had" may well name a vowel."""


def babble_consonants(robot: Robot, babbles: int, rng: np.random.Generator) -> Consonants:
    """Close the mouth at random between babbled vowels, and learn what that sounds like."""
    if robot.preset == "paper":
        return robot.consonants
    words = max(round(_WORDS_PER_BABBLE * babbles), 2 * len(PLACES))
    middle = CORNERS.mean(axis=0)
    found = np.array([[closure_near(middle, rng, 0.5, p) for p in PLACES] for _ in range(words)])
    examples = [example for choices in found for example in _babbled(choices, robot.voice, rng)]
    ear = ConsonantEar(ConsonantNetwork.untrained(rng))
    ear = ear.taught(examples, True, min(words, 400), rng) if examples else ear
    return replace(robot.consonants, babbled=found.mean(axis=0), ear=ear)


def learn_consonants(robot: Robot, lessons: Sequence[Lesson]) -> tuple[Robot, list[Lesson]]:
    """The robot after the lessons' consonants, and the lessons that are left for its vowels."""
    cluster, vision_motor = robot.consonants.cluster, robot.vision_motor
    left: list[Lesson] = []
    examples: list[tuple[Array, int]] = []
    frames: list[tuple[Lesson, Alignment]] = []
    paper, has_ear = robot.preset == "paper", len(robot.consonants.babbled) > 0
    for lesson in lessons:
        said = passages(lesson.said) if lesson.kind != "babble" else []
        spelling = _spelling(lesson.name, len(said))
        if not said or spelling is None:
            if said or _NO_VOWEL.fullmatch(_letters(lesson.name)):
                continue  # what the robot said does not fit the name, which is no vowel's either
            left.append(lesson)
            if has_ear and lesson.kind != "babble" and len(found := _heard(lesson)) == 1:
                examples.append((patch(lesson.utterance.frames, found[0]), OPEN))
            continue
        for index, syllable in _matched(said, _heard(lesson)):
            passage, (name, vowel) = said[index], spelling[index]
            if lesson.kind == "rewarded":
                cluster = cluster.stored(passage.gesture, name)
                if vowel and vowel not in [*robot.cluster.names, *(one.name for one in left)]:
                    left.append(_vowel_lesson(lesson, passage, syllable, vowel))
            position, cell = passage.gesture.position, cell_of(passage.gesture)
            closed_s = lesson.utterance.frames.time_s[[syllable.onset]] + np.mean(CLOSURE_S)
            vision_motor = vision_motor.learn(lesson.lips, closed_s, position[None])
            if has_ear:
                examples.append((patch(lesson.utterance.frames, syllable), cell))
            elif paper and lesson.kind == "imitated" and (known := cluster.at(cell)):
                rows = np.full(_PAPER_REPEATS, last_sound(syllable))
                positions = np.tile(known.gesture.position, (_PAPER_REPEATS, 1))
                frames.append((lesson, Alignment(rows, positions, False)))
    ear = robot.consonants.ear
    if examples:
        closed = sum(cell != OPEN for _, cell in examples)
        steps = min(_LEAST_STEPS + 2 * closed, _MOST_STEPS) if cluster.phonemes else 0
        ear = ear.taught(examples, False, steps, lessons[-1].rng())
    consonants = replace(robot.consonants, cluster=cluster, ear=ear)
    sound_motor = robot.sound_motor.taught(frames)
    robot = replace(
        robot, consonants=consonants, sound_motor=sound_motor, vision_motor=vision_motor
    )
    return robot, left


def _babbled(closures: Array, voice: Voice, rng: np.random.Generator) -> list[tuple[Array, int]]:
    """One word of two syllables, in a voice of random size."""
    from lallo.voice.synthesizer import synthesize

    size = rng.uniform(0.75, 1.05)
    voice = Voice(size**0.8, size**1.2, voice.f0_hz * size**-2.5 * rng.lognormal(0, 0.1))
    vowels = rng.dirichlet([0.5] * len(CORNERS), 2) @ CORNERS + rng.normal(0, 0.2, (2, 6))
    word = []
    for vowel in vowels:
        manner = MANNERS[rng.choice(len(MANNERS), p=_MANNER_SHARES)]
        word += [Gesture(rng.choice(closures), *manner), Gesture(vowel)]
    if starts_open := rng.random() < _OPEN_SHARE:
        word[:1] = [Gesture(vowels[0], voiced=False)] * int(rng.integers(2))
    said = plan([word], voice)
    audio = np.pad(synthesize(said, voice), (round(_SILENCE_S * RATE_HZ), 0))
    frames = frames_of(audio).shifted(-_SILENCE_S)
    felt = {one.release * STEP_S: cell_of(one.gesture) for one in passages(said)}
    felt |= {0.03: OPEN} if starts_open else {}
    return [
        (patch(frames, syllable), cell)
        for syllable in onsets.syllables(Utterance(frames, 0.0, said.duration_s, np.inf))
        for time_s, cell in felt.items()
        if abs(frames.time_s[syllable.onset] - time_s) < _SLACK_S
    ]


def _heard(lesson: Lesson) -> list[Syllable]:
    return onsets.syllables(lesson.utterance)


def _spelling(name: str, consonants: int) -> list[tuple[str, str]] | None:
    """The names of each consonant and of the vowel after it. None if the name is a vowel's.

    One symbol names every consonant of the word: "b" for ba-ba.
    """
    _, *parts = _SPELLING.split(_letters(name))
    pairs = list(zip(parts[::2], parts[1::2], strict=True))
    if not name or [vowel for _, vowel in pairs] == [""]:
        return [(ipa.normalise(name), "")] * consonants
    if len(pairs) != consonants or not all(vowel for _, vowel in pairs):
        return None
    return [(consonant, vowel if _is_one(vowel) else "") for consonant, vowel in pairs]


def _letters(name: str) -> str:
    return re.sub(r"[-. ]", "", ipa.normalise(name))


def _is_one(vowel: str) -> bool:
    return sum(unicodedata.category(letter) == "Ll" for letter in vowel) == 1


def _matched(said: list[Passage], heard: list[Syllable]) -> list[tuple[int, Syllable]]:
    """Which of the robot's consonants goes with which heard syllable. In doubt, none."""
    if len(said) == len(heard):
        return list(enumerate(heard))
    if heard and len({cell_of(one.gesture) for one in said}) == 1:
        return [(0, heard[onsets.main_syllable(heard)])]
    return []


def _vowel_lesson(lesson: Lesson, passage: Passage, syllable: Syllable, name: str) -> Lesson:
    """A word may also teach a vowel that the robot has no name for yet."""
    vowel = vowel_of(lesson.utterance, syllable)
    position = np.median(lesson.said.positions[passage.vowel], axis=0)
    said = through(position, [vowel.duration_s + 10 * HOP_S])
    return replace(lesson, start_s=vowel.start_s, end_s=vowel.end_s, said=said, name=name)
