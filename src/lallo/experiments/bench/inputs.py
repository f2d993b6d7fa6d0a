"""Speech to time things on, from simulated people."""

import numpy as np

from lallo.arrays import RATE_HZ, Array
from lallo.learning.token import Token
from lallo.sim.people import VOWELS, people
from lallo.sim.speech import speak


def spoken_vowels(speakers: int, rng: np.random.Generator) -> list[Token]:
    """Every vowel of each of this many simulated people, in a second of faint noise."""
    return [
        Token(person.name, vowel, _second(speak(person, vowel, rng, 0.35).audio, rng), 0.3, 0.65)
        for person in people(speakers, 0)
        for vowel in VOWELS
    ]


def _second(vowel: Array, rng: np.random.Generator) -> Array:
    audio = rng.normal(0, 1e-3, RATE_HZ).astype(np.float32)
    audio[int(0.3 * RATE_HZ) :][: len(vowel)] += vowel
    return audio
