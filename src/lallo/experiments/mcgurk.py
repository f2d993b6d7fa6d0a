"""The McGurk effect: the sound of ba-ba with the face of ga-ga, from a simulated person."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from tqdm import tqdm

from lallo.experiments.consonants import consonants_of, sense
from lallo.learning.robot import Robot
from lallo.learning.saying_back import with_lips
from lallo.sim.people import Person
from lallo.sim.speech import speak

WEIGHTS = tuple(step / 10 for step in range(11))
STIMULI = (("baba", "gaga"), ("baba", "baba"), ("gaga", "gaga"))
"""Sound and face: the illusion, then two controls in which they agree."""
ANSWERS = ("b", "d", "g", "other")


@dataclass(frozen=True)
class Answers:
    sound: str
    face: str
    vision_weight: float
    shares: tuple[float, ...]
    """Of each of `ANSWERS`, as the consonant between the two vowels."""


def sweep(
    robot: Robot, speakers: Sequence[Person], trials: int, rng: np.random.Generator
) -> list[Answers]:
    results = []
    for sound, face in STIMULI:
        counts: list[Counter[str]] = [Counter() for _ in WEIGHTS]
        for trial in tqdm(range(trials), f"{sound} with {face}", leave=False, disable=None):
            person, seed = speakers[trial % len(speakers)], rng.integers(2**32)
            # One seed gives both words the same timing, as dubbing would.
            heard, shown = (speak(person, w, np.random.default_rng(seed)) for w in (sound, face))
            track, seen = sense(robot, person, heard, shown, rng)
            for weight, count in zip(WEIGHTS, counts, strict=True):
                label = robot.recogniser.recognise(with_lips(robot, track, seen, weight)).label
                medial = consonants_of(label)[-1:]
                count[medial if medial in ANSWERS else "other"] += 1
        results += [
            Answers(sound, face, weight, tuple(count[answer] / trials for answer in ANSWERS))
            for weight, count in zip(WEIGHTS, counts, strict=True)
        ]
    return results
