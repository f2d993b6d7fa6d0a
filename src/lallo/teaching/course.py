"""The recordings of a manifest, sorted into vowels, consonants and words, and then taught."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from lallo.files.manifest import Recording
from lallo.files.tokens import cut_tokens
from lallo.learning.lexicon import Kind
from lallo.learning.robot import Robot
from lallo.learning.segments import settled_kind
from lallo.learning.sound_motor import Progress
from lallo.learning.token import Token
from lallo.learning.training import learn_word
from lallo.teaching.recordings import teach
from lallo.teaching.words import HeardWord, hear_words, vowel_names
from lallo.voice.voices import MAN


def kind_to_teach(robot: Robot, label: str) -> Kind:
    return settled_kind(robot, label) or ("word" if robot.parts.says_anything_back else "vowel")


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
        kinds = {one.label: kind_to_teach(robot, one.label) for one in recordings}
        new = [one for one in recordings if kinds[one.label] == "word"]
        words, bad_words = hear_words(robot, new)
        unknown = [(name, track) for name, track in words if not settled_kind(robot, name)]
        kinds |= dict.fromkeys(vowel_names(unknown, any(one.end_s for one in new)), "vowel")
        of_vowels, of_consonants = (
            [one for one in recordings if kinds[one.label] == kind]
            for kind in ("vowel", "consonant")
        )
        vowels, faults = cut_tokens(of_vowels, robot.parts.lip_tracker)
        consonants, more = cut_tokens(of_consonants, robot.parts.lip_tracker, skip_faint=True)
        words = [(name, track) for name, track in words if kinds[name] == "word"]
        faults += [fault for fault in (*bad_words, *more) if fault not in faults]
        return Course(vowels, consonants, words, faults)

    def __bool__(self) -> bool:
        return bool(self.vowels or self.consonants or self.words)

    def teach(
        self, robot: Robot, seed: int, progress: Progress = lambda _: None
    ) -> tuple[Robot, list[int]]:
        """The taught robot, and the attempts that each vowel and consonant took."""
        # Positions mean the same on every tract, and the stand-in hears a man's formants best.
        vowels = [replace(one, new_entry="vowel") for one in self.vowels]
        tokens, rng = [*vowels, *self.consonants], np.random.default_rng(seed)
        pupil, attempts = teach(replace(robot, voice=MAN), tokens, rng, progress)
        for name, track in self.words:
            pupil = learn_word(pupil, name, track)
        return replace(pupil, voice=robot.voice), attempts
