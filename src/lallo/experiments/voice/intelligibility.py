"""Can a recogniser tell the robot's consonants apart as well as it does people's?"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from lallo.arrays import Array
from lallo.experiments.recognisers import presented
from lallo.experiments.voice.listeners import CONSONANTS, VOWELS, Listener
from lallo.files.audio import read_audio
from lallo.files.datasets import data_folder
from lallo.files.manifest import read_manifest
from lallo.ipa import normalise
from lallo.voice import reference_phonemes, syllables
from lallo.voice.synthesizer import synthesize
from lallo.voice.voices import Voice


@dataclass(frozen=True)
class Syllable:
    consonant: str
    vowel: str
    audio: Array


def robot_syllables(voice: Voice, seed: int) -> list[Syllable]:
    """What `lallo say` makes of each of the 27 syllables."""
    return [
        Syllable(consonant, vowel, synthesize(syllables.plan(words, voice), voice, seed))
        for consonant in CONSONANTS
        for vowel in VOWELS
        for words in [reference_phonemes.gestures(consonant + vowel)]
    ]


def human_syllables() -> list[Syllable]:
    return [
        Syllable(normalise(recording.label), recording.extra["vowel"], read_audio(recording.file))
        for recording in read_manifest([data_folder() / "speech/klettres-cv/manifest.csv"])
        if normalise(recording.label) in CONSONANTS and recording.extra["vowel"] in VOWELS
    ]


def confusions(listener: Listener, spoken: Iterable[Syllable], rng: np.random.Generator) -> Array:
    """Counts, with a row for each consonant said and a column for each consonant heard."""
    counts = np.zeros((len(CONSONANTS), len(CONSONANTS)), int)
    for syllable in spoken:
        scores = listener(presented(syllable.audio, rng), syllable.vowel)
        choice = rng.choice(np.flatnonzero(scores == scores.max()))
        counts[CONSONANTS.index(syllable.consonant), choice] += 1
    return counts


def accuracy(counts: Array) -> float:
    """The mean over consonants, as people recorded more of some than of others."""
    return float(np.mean(counts.diagonal() / counts.sum(axis=1)))
