"""Simulated men, women and children: the size and habits of each voice."""

import re
import zlib
from dataclasses import dataclass
from typing import Literal

import numpy as np

from lallo.arrays import Array

Kind = Literal["man", "woman", "child"]
KINDS: tuple[Kind, ...] = ("man", "woman", "child")

VOWEL_FORMANTS_HZ = {
    "i": (284, 2161, 2900),
    "e": (355, 1987, 2620),
    "ɛ": (455, 1836, 2550),
    "a": (661, 1365, 2400),
    "ɐ": (510, 1500, 2450),
    "ɨ": (330, 1550, 2350),
    "ɔ": (491, 934, 2400),
    "o": (385, 843, 2400),
    "u": (295, 790, 2300),
}
"""F1 to F3 of a man's European Portuguese oral vowels. The values are approximate."""
VOWELS = tuple(VOWEL_FORMANTS_HZ)

_PITCH_HZ = {"man": 120.0, "woman": 210.0, "child": 260.0}
_FORMANT_SCALE = {"man": 1.0, "woman": 1.18, "child": 1.32}


@dataclass(frozen=True)
class Person:
    name: str
    kind: Kind
    seed: int
    f0_hz: float
    formant_scale: float
    """How much higher their formants are than the average man's."""
    tempo: float
    """Their durations over the average."""
    tilt_db: float
    """The voice source's extra loss at 3 kHz."""
    breathiness_db: float
    open_phase: float
    accent: tuple[tuple[float, ...], ...]
    """Their own factor on each formant of each vowel."""

    def formants_hz(self, vowel: str) -> Array:
        """Their F1 to F3, brought to the size of the average man."""
        return np.multiply(VOWEL_FORMANTS_HZ[vowel], self.accent[VOWELS.index(vowel)])


def person(name: str, seed: int = 0) -> Person:
    """The same person for the same name. man1, woman2 and child3 are of the kinds they say."""
    own_seed = zlib.crc32(f"{seed}:{name}".encode())
    rng = np.random.default_rng(own_seed)
    stem = re.sub(r"[\W\d_]+$", "", name.casefold())
    kind = next((kind for kind in KINDS if kind == stem), KINDS[own_seed % len(KINDS)])
    return Person(
        name=name,
        kind=kind,
        seed=own_seed,
        f0_hz=_PITCH_HZ[kind] * rng.lognormal(0, 0.1),
        formant_scale=_FORMANT_SCALE[kind] * rng.lognormal(0, 0.04),
        tempo=rng.lognormal(0, 0.12),
        tilt_db=rng.uniform(0, 8) + (0 if kind == "man" else 3),
        breathiness_db=rng.uniform(30, 48),
        open_phase=rng.uniform(0.5, 0.7) + (0 if kind == "man" else 0.08),
        accent=tuple(map(tuple, rng.lognormal(0, 0.025, (len(VOWELS), 3)).tolist())),
    )


def people(count: int, seed: int = 0) -> list[Person]:
    """man1, woman1, child1, man2 and so on. Another seed gives other people of those names."""
    return [person(f"{KINDS[index % 3]}{index // 3 + 1}", seed) for index in range(count)]


def formant_scale_at(f0_hz: float) -> float:
    """The size of a voice, as a listener guesses it from its pitch."""
    return float(np.interp(f0_hz, [140, 210, 280], [1.0, 1.18, 1.4]))
