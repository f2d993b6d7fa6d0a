"""A table of phonemes for testing the instrument. The learner must find its own."""

import numpy as np

from lallo.voice.spelling import spell
from lallo.voice.syllables import Gesture, Kind

# Maeda's French vowels, and a few more placed between them.
_VOWELS = {
    "i": (0.5, -2.0, 1.0, -2.0, 1.0, -1.0),
    "e": (0.0, -1.0, 1.0, -2.0, 1.0, -1.0),
    "ɛ": (-1.0, 0.0, 1.0, -2.0, 1.0, -0.5),
    "a": (-2.0, 1.7, -0.3, -0.5, 1.0, -0.5),
    "ɑ": (-1.5, 2.0, 0.0, -0.5, 0.5, -0.5),
    "ɔ": (-0.4, 3.0, 1.5, 0.0, -0.3, 0.0),
    "o": (-0.7, 3.0, 1.5, 0.0, -0.6, 0.0),
    "u": (0.5, 2.0, 1.5, -2.0, -0.8, 1.5),
    "y": (0.5, -1.0, 1.0, -2.0, -0.5, 1.0),
    "ø": (0.0, -0.2, 1.0, -1.5, -0.25, 0.5),
    "œ": (-1.0, -0.5, 0.5, -2.0, 0.2, -0.5),
    "ɪ": (0.1, -1.0, 0.8, -1.5, 0.7, -0.5),
    "æ": (-1.8, 0.0, 0.0, -1.0, 1.2, -1.0),
    "ɐ": (-0.8, 0.8, 0.0, -0.5, 0.3, -0.5),
    "ʌ": (-0.8, 1.8, 0.3, 0.0, 0.2, -0.3),
    "ʊ": (0.0, 2.0, 1.0, -0.5, -0.6, 0.5),
    "ɨ": (0.7, 0.3, 1.2, -0.5, 0.0, -0.3),
    "ə": (0.0, 0.7, 0.0, 0.0, 0.0, 0.0),
}
_LIPS = (0.5, 0.0, 0.0, 0.0, -1.5, 0.0)
_ALVEOLAR = (0.8, -0.5, -1.0, 1.5, 0.3, -0.5)
_VELAR = (0.5, 0.0, 3.0, -0.5, 0.3, 0.0)
_CONSONANTS: dict[str, tuple[tuple[float, ...], Kind, bool]] = {
    "b": (_LIPS, "stop", True),
    "d": (_ALVEOLAR, "stop", True),
    "g": (_VELAR, "stop", True),
    "p": (_LIPS, "stop", False),
    "t": (_ALVEOLAR, "stop", False),
    "k": (_VELAR, "stop", False),
    "m": (_LIPS, "nasal", True),
    "n": (_ALVEOLAR, "nasal", True),
    "ŋ": (_VELAR, "nasal", True),
    "f": (_LIPS, "fricative", False),
    "v": (_LIPS, "fricative", True),
    "s": (_ALVEOLAR, "fricative", False),
    "z": (_ALVEOLAR, "fricative", True),
    "x": (_VELAR, "fricative", False),
    "h": (_VOWELS["ə"], "vowel", False),
}

PHONEMES = {name: Gesture(np.array(position)) for name, position in _VOWELS.items()} | {
    name: Gesture(np.array(position), kind, voiced)
    for name, (position, kind, voiced) in _CONSONANTS.items()
}


def gestures(text: str) -> list[list[Gesture]]:
    return [[PHONEMES[label] for label in word] for word in spell(text, PHONEMES)]
