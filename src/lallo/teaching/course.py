"""The recordings of a manifest, sorted into vowels, consonants and words, and then taught."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from lallo.files.manifest import Recording
from lallo.files.tokens import cut_tokens
from lallo.ipa import is_consonant, is_vowel
from lallo.learning.robot import Robot
from lallo.learning.sound_motor import Progress
from lallo.learning.token import Token
from lallo.learning.training import learn_word
from lallo.teaching.recordings import teach
from lallo.teaching.words import HeardWord, are_vowels, hear_words
from lallo.voice.voices import MAN


@dataclass(frozen=True)
class Course:
    vowels: Sequence[Token] = ()
    consonants: Sequence[Token] = ()
    words: Sequence[HeardWord] = ()
    faults: Sequence[str] = ()
    """What is wrong with each recording that could not be used."""

    @staticmethod
    def read(robot: Robot, recordings: Sequence[Recording]) -> "Course":
        """A consonant's recording in which no vowel is heard is left out, and is no fault."""
        of_consonants = [one for one in recordings if is_consonant(one.label)]
        of_vowels = [one for one in recordings if not is_consonant(one.label)]
        named = [one for one in of_vowels if not is_vowel(one.label)]
        words, bad_words = hear_words(robot, named if robot.parts.says_anything_back else [])
        if are_vowels(words, any(one.end_s for one in named)):
            words, bad_words = [], []
        elif robot.parts.says_anything_back:
            of_vowels = [one for one in of_vowels if is_vowel(one.label)]
        vowels, faults = cut_tokens(of_vowels, robot.parts.lip_tracker)
        consonants, more = cut_tokens(of_consonants, robot.parts.lip_tracker, skip_faint=True)
        return Course(vowels, consonants, words, faults + bad_words + more)

    def __bool__(self) -> bool:
        return bool(self.vowels or self.consonants or self.words)

    def teach(
        self, robot: Robot, seed: int, progress: Progress = lambda _: None
    ) -> tuple[Robot, list[int]]:
        """The taught robot, and the attempts that each vowel and consonant took."""
        # Positions mean the same on every tract, and the stand-in hears a man's formants best.
        tokens, rng = [*self.vowels, *self.consonants], np.random.default_rng(seed)
        pupil, attempts = teach(replace(robot, voice=MAN), tokens, rng, progress)
        for name, track in self.words:
            pupil = learn_word(pupil, name, track)
        return replace(pupil, voice=robot.voice), attempts
