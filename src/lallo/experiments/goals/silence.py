"""How narrow a tube VocalTractLab still voices, and how narrow a one the fast path still fits."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from lallo.goal_babbling.world import TractSpec, open_tract
from lallo.learning.goals import features
from lallo.learning.goals.skill_babbling import salience_weights
from lallo.voice import vocaltractlab as vtl

HEADER = ("from_cm2", "to_cm2", "shapes", "passes_eq_10_pct", "fast_path_agrees_pct")
EDGES_CM2 = (0.0, 0.02, 0.05, 0.1, 0.15, 0.2, 0.4)
_MOTOR_NOISE = 0.4
_SOUND_S = 0.12
_AGREEMENT = 0.15  # in log F1 and log F2


def voicing_by_area(seed: int, shapes_per_row: int = 30) -> Iterator[tuple[float, ...]]:
    """Babbled shapes, grouped by their narrowest section, through VocalTractLab's synthesis."""
    rng, tract = np.random.default_rng(seed), open_tract(TractSpec("vtl", "exact", open_cm2=1e-9))
    vowels = vtl.vowel_shapes()
    actions = np.repeat(tract.actions(vowels), 6 * shapes_per_row, axis=0)
    babbled = tract.shapes(rng.normal(rng.permutation(actions), _MOTOR_NOISE))
    narrowest_cm2 = vtl.tubes(babbled)[0].min(axis=1)
    reference = features.salience(np.array([tract.speak(s, _SOUND_S) for s in vowels])).mean()
    for low, high in pairwise(EDGES_CM2):
        shapes = babbled[(low <= narrowest_cm2) & (narrowest_cm2 < high)][:shapes_per_row]
        if not len(shapes):
            continue
        audio = np.array([tract.speak(shape, _SOUND_S) for shape in shapes])
        passes = salience_weights(features.salience(audio) / reference) > 0
        steady = audio[:, audio.shape[1] // 3 :][:, : features.EXCERPT]
        full, fast = (
            np.log1p(features.formants_hz(sounds)[:, :2])
            for sounds in (steady, tract.excerpts(shapes))
        )
        agrees = passes & (np.abs(full - fast).max(axis=1) < _AGREEMENT)
        yield low, high, len(shapes), round(100 * passes.mean()), round(100 * agrees.mean())
