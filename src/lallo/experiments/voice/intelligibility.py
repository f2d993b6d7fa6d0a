"""Can a recogniser tell the robot's consonants apart as well as it does people's?"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from lallo.arrays import RATE_HZ, Array
from lallo.experiments.voice.listeners import CONSONANTS, VOWELS, Listener
from lallo.files.audio import read_audio
from lallo.files.datasets import data_folder
from lallo.files.manifest import read_manifest
from lallo.ipa import normalise
from lallo.voice import reference_phonemes, syllables
from lallo.voice.synthesizer import synthesize
from lallo.voice.voices import Voice

_MARGIN_S = 0.2
_PEAK = 0.5
_NOISE_DB = -55
"""Below the peak. Digital silence is unlike anything that a recogniser was trained on."""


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


def presented(audio: Array, rng: np.random.Generator) -> Array:
    """Robot and people alike: at one level, between equal margins, over the same faint noise."""
    padded = np.pad(audio / np.abs(audio).max(), round(_MARGIN_S * RATE_HZ))
    return (_PEAK * (padded + rng.normal(0, 10 ** (_NOISE_DB / 20), len(padded)))).astype("f")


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
