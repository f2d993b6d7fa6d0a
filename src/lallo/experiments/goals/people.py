"""Real people as ambient speech, and other people's vowels as the judge of what was learned."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from lallo.arrays import Array
from lallo.files.datasets import HILLENBRAND_VOWELS
from lallo.files.manifest import read_manifest
from lallo.files.tokens import read_tokens
from lallo.goal_babbling.replay import praat_formants_hz
from lallo.goal_babbling.trials import ITERATIONS_AMONG_PEOPLE, Setting, learn_vowels
from lallo.goal_babbling.world import build_world
from lallo.voice.voices import MAN

_FEW_SPEAKERS = 7
_CEILINGS_HZ = {"man": 5000, "woman": 5500, "boy": 6200, "girl": 6200}


def judged_vowels(manifest: Path, trials: int, seed: int) -> Iterator[tuple[object, ...]]:
    """Each trial splits Hillenbrand's speakers anew: half are ambient speech, half train a judge.

    The judge is a quadratic classifier of log pitch and F1-F3, as Praat measures them.
    """
    from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis

    recordings = read_manifest(manifest, labels=HILLENBRAND_VOWELS)
    tokens = read_tokens(recordings)
    ceilings_hz = [_CEILINGS_HZ[recording.extra["group"]] for recording in recordings]
    measured = np.array(
        [_measure(t.vowel, t.f0_hz, hz) for t, hz in zip(tokens, ceilings_hz, strict=True)]
    )
    labels = np.array([token.label for token in tokens])
    speakers = np.array([token.speaker for token in tokens])
    for number in range(1, trials + 1):
        shuffled = np.random.default_rng([seed, number]).permutation(np.unique(speakers))
        around, judges = np.array_split(shuffled, 2)
        judging = np.isin(speakers, judges)
        judge = QuadraticDiscriminantAnalysis(reg_param=1e-3)
        judge.fit(measured[judging], labels[judging])
        on_people = round(100 * judge.score(measured[~judging], labels[~judging]), 1)
        for count in (_FEW_SPEAKERS, len(around)):
            people = [token for token in tokens if token.speaker in around[:count]]
            world, _ = build_world("maeda", "exact", "default", seed, people)
            trial = learn_vowels(
                world, Setting(max_iterations=ITERATIONS_AMONG_PEOPLE), seed, number
            )
            sounds = [world.tract.speak(shape, 0.5) for shape in world.tract.shapes(trial.actions)]
            heard = judge.predict([_measure(s, MAN.f0_hz, _CEILINGS_HZ["man"]) for s in sounds])
            pairs = zip(world.goals.labels, heard, strict=True)
            mistakes = [f"{meant}>{judged}" for meant, judged in pairs if meant != judged]
            yield number, count, len(heard) - len(mistakes), " ".join(mistakes), on_people


def _measure(audio: Array, f0_hz: float, ceiling_hz: float) -> Array:
    return np.asarray(np.log(np.maximum([f0_hz, *praat_formants_hz(audio, ceiling_hz)], 1)))
