"""The recorded vowels on which robots are tested, as they are and in noises and rooms."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Literal

import numpy as np

from lallo.arrays import RATE_HZ, Array
from lallo.experiments.vowels.voices import ALTERATIONS
from lallo.files.audio import read_audio
from lallo.files.datasets import HILLENBRAND_VOWELS, data_folder
from lallo.files.manifest import Recording, read_manifest
from lallo.files.tokens import read_tokens
from lallo.hearing.endpoints import Utterance, utterances
from lallo.hearing.surroundings import in_room
from lallo.learning.saying_back import PHRASE_PAUSE
from lallo.learning.token import Token

NOISES = ("babble8", "exercise_bike", "dishes")

Split = Literal["reporting", "tuning", "all"]
"""In order of name, Hillenbrand's speakers go alternately to tuning and to reporting."""


@dataclass(frozen=True, eq=False)
class Stimulus:
    speaker: str
    label: str
    """Where several are right, they are separated by |."""
    phrases: list[Utterance]
    """What the robot found in the file by itself."""


class VowelCorpus:
    def __init__(self, split: Split, seed: int) -> None:
        self._folder = data_folder() / "speech"
        self._seed = seed
        self._all = read_manifest(self._folder / "hillenbrand" / "manifest.csv")
        names = sorted({recording.speaker for recording in self._all})
        chosen = {"tuning": names[::2], "reporting": names[1::2], "all": names}[split]
        self.twelve = [(r, read_audio(r.file)) for r in self._all if r.speaker in chosen]
        self.nine = [(r, audio) for r, audio in self.twelve if r.label in HILLENBRAND_VOWELS]
        draws = (self._folder / "hillenbrand" / "caregiver_draws.json").read_bytes()
        self.draws: list[list[str]] = json.loads(draws)["7 adults"]

    def tokens(self, speakers: list[str]) -> list[Token]:
        return read_tokens(
            [r for r in self._all if r.speaker in speakers and r.label in HILLENBRAND_VOWELS]
        )

    def noise(self, name: str) -> Array:
        return read_audio(self._folder / "noise" / "audio" / f"{name}.flac")

    @cached_property
    def quiet(self) -> list[Stimulus]:
        return self._trials(lambda _, audio: audio)

    @cached_property
    def noisy(self) -> dict[str, list[Stimulus]]:
        """At 10 dB, measured over the published nucleus."""
        return {name: self._in_noise(self.noise(name)) for name in NOISES}

    @cached_property
    def room(self) -> list[Stimulus]:
        rng = np.random.default_rng(self._seed)
        responses = [box_room(rng, rt60_s=0.4) for _ in range(10)]
        return self._trials(lambda _, audio: in_room(audio, responses[rng.integers(10)]))

    @cached_property
    def seminar_room(self) -> list[Stimulus]:
        response = self.noise("rir_seminar_room")[:RATE_HZ]
        return self._trials(lambda _, audio: in_room(audio, response / np.linalg.norm(response)))

    @cached_property
    def rhyme_words(self) -> list[Stimulus]:
        """Words with one of the nine vowels, and no l, r or nasal after it to alter it."""
        return [
            Stimulus(r.speaker, r.extra["vowel"], heard_in(read_audio(r.file)))
            for r in read_manifest(self._folder / "mrt-words" / "manifest.csv")
            if r.extra["vowel"] in HILLENBRAND_VOWELS
            and not re.search("[aeiouw][lrmn]", r.extra["word"])
        ]

    @cached_property
    def sustained(self) -> list[Stimulus]:
        """Belarusian /a/ and /i/, held for seconds. The first lies between English ɑ and ʌ."""
        listed = read_manifest(self._folder / "sustained-vowels" / "manifest.csv")
        labels = {"a": "ɑ|ʌ", "i": "i"}
        return [Stimulus(r.speaker, labels[r.label], heard_in(read_audio(r.file))) for r in listed]

    def altered(self, how: str) -> list[Stimulus]:
        alter, rng = ALTERATIONS[how], np.random.default_rng(self._seed)
        return self._trials(lambda r, audio: alter(audio, (r.start_s or 0, r.end_s or 0), rng))

    def consonant_tokens(self, each: int = 30) -> list[Token]:
        """From speechocean-cv's ten consonants, so many of each."""
        listed = read_manifest(self._folder / "speechocean-cv" / "manifest.csv")
        labels = sorted({one.label for one in listed})
        chosen = [
            r for label in labels for r in [r for r in listed if r.label == label][::3][:each]
        ]
        return read_tokens(chosen, skip_faint=True)

    def _in_noise(self, noise: Array) -> list[Stimulus]:
        rng = np.random.default_rng(self._seed)

        def mixed(recording: Recording, audio: Array) -> Array:
            first, last = (int((t or 0) * RATE_HZ) for t in (recording.start_s, recording.end_s))
            part = noise[rng.integers(len(noise) - len(audio)) :][: len(audio)]
            return np.asarray(audio + part * (audio[first:last].std() / part.std() / 10**0.5))

        return self._trials(mixed)

    def _trials(self, change: Callable[[Recording, Array], Array]) -> list[Stimulus]:
        return [Stimulus(r.speaker, r.label, heard_in(change(r, audio))) for r, audio in self.nine]


def heard_in(audio: Array) -> list[Utterance]:
    return list(utterances([audio], PHRASE_PAUSE))


def box_room(rng: np.random.Generator, rt60_s: float) -> Array:
    """From a talker to a listener 1 to 2 m away, by image sources (Allen and Berkley 1979).

    The map was trained with decaying noise, so these discrete reflections are new to it.
    """
    size_m = rng.uniform([4, 3.5, 2.5], [7, 5, 3])
    talker = size_m * rng.uniform(0.15, 0.4, 3)
    heading = rng.uniform(0, np.pi / 2)
    listener = talker + rng.uniform(1, 2) * np.array([np.cos(heading), np.sin(heading), 0.1])
    cells = np.array(list(product(*(range(-n, n + 1) for n in (180 / size_m).astype(int)))))
    images = cells * size_m + np.where(cells % 2, size_m - talker, talker)
    distances_m, bounces = np.linalg.norm(images - listener, axis=1), np.abs(cells).sum(axis=1)
    delays = np.rint((distances_m - distances_m.min()) / 343 * RATE_HZ).astype(int)
    # Random signs stand for the walls' phase, without which the tail piles up at 0 Hz.
    gains = rng.choice([-1, 1], len(cells)) * distances_m.min() / distances_m
    low, high = 0.5, 1.0
    for _ in range(10):
        reflection = (low + high) / 2
        response = np.bincount(delays, gains * reflection**bounces)[: RATE_HZ // 2]
        low, high = (reflection, high) if _rt60_s(response) < rt60_s else (low, reflection)
    return (response / np.linalg.norm(response)).astype(np.float32)


def _rt60_s(response: Array) -> float:
    """Twice the time in which Schroeder's decay curve falls from -5 to -35 dB."""
    left = np.cumsum(response[::-1] ** 2) / np.sum(response**2)
    return 2 * int(((left < 10**-0.5) & (left > 10**-3.5)).sum()) / RATE_HZ
