"""Replay: Praat's formants of the full synthesizer's audio, a check outside the goal space."""

from functools import cache

import numpy as np

from lallo.arrays import RATE_HZ, Array
from lallo.goal_babbling.world import TractSpec, World, open_tract, vowel_shapes
from lallo.hearing.formants import praat_formants
from lallo.learning.goals import features
from lallo.learning.goals.ambient import Ambient
from lallo.learning.goals.learner import distances


def praat_formants_hz(audio: Array, ceiling_hz: float = 5000) -> Array:
    """Median F1-F3 over the middle half of a sound; zero for a formant that is never found."""
    times_s = np.linspace(0.25, 0.75, 15) * len(audio) / RATE_HZ
    values = praat_formants(audio, times_s, ceiling_hz, step_s=0.00625).hz
    return np.asarray(np.ma.median(np.ma.masked_invalid(values), axis=0).filled(0))


@cache
def preset_formants_hz(spec: TractSpec) -> Array:
    """F1-F3 of the tract's own six vowels through its full synthesizer: (6, 3)."""
    tract, shapes = open_tract(spec), vowel_shapes(spec.name).values()
    return np.array([praat_formants_hz(tract.speak(s, 0.25), tract.ceiling_hz) for s in shapes])


def wanted_formants_hz(world: World, ambient: Ambient) -> Array:
    """For each goal: the tract's own preset, or else the people's median on the tract's scale."""
    if not ambient.foreign:
        return preset_formants_hz(world.spec)
    hertz = features.formants_hz(ambient.sounds) * world.tract.warp
    hertz, labels = hertz[hertz.all(axis=1)], ambient.labels[hertz.all(axis=1)]
    return np.array([np.median(hertz[labels == label], axis=0) for label in world.goals.labels])


def nearest_vowels(formants_hz: Array, references_hz: Array) -> Array:
    """The index of the nearest reference in log F1 and F2; -1 for a sound without them."""
    logs = (np.log(np.maximum(hz[:, :2], 1)) for hz in (formants_hz, references_hz))
    return np.where(formants_hz[:, :2].all(axis=1), distances(*logs).argmin(axis=1), -1)
