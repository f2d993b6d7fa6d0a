"""The world of a goal babbler: its tract, the speech around it, and the goal space they make."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Literal

import numpy as np

from lallo.arrays import Array
from lallo.learning.goals.ambient import Ambient, from_people
from lallo.learning.goals.learner import distances
from lallo.learning.goals.space import (
    NEIGHBOURHOOD,
    Goals,
    GoalSpace,
    Heard,
    fit_goal_space,
)
from lallo.learning.goals.tract import Tract, maeda_tract, vtl_tract
from lallo.learning.settings import Preset
from lallo.learning.token import Token

TractName = Literal["maeda", "vtl"]
Geometry = Literal["fitted", "exact"]
EXAMPLES = 100
_LOOSE_ARTICULATORS = ("HX", "HY", "JX", "JA", "LP", "LD")
_MAEDA_VARIATION = 0.03


@cache
def open_tract(name: TractName, geometry: Geometry) -> Tract:
    """One for each process, so that a world crosses to a worker by name."""
    return maeda_tract() if name == "maeda" else vtl_tract(exact_geometry=geometry == "exact")


@dataclass(frozen=True)
class World:
    tract_name: TractName
    geometry: Geometry
    space: GoalSpace
    goals: Goals

    @property
    def tract(self) -> Tract:
        return open_tract(self.tract_name, self.geometry)

    def forward(self, actions: Array) -> Heard:
        """Eq. 4."""
        return self.space.hear(self.tract.excerpts(self.tract.shapes(actions)))

    def checked_forward(self, actions: Array) -> Heard:
        """For a sound that hits a goal, the exact geometry must agree that the tract is open.

        A learner that keeps its best sounds would otherwise keep the fitted geometry's mistakes.
        """
        heard = self.forward(actions)
        hits = distances(heard.points, self.goals.centres).min(axis=1) < NEIGHBOURHOOD
        if (self.tract_name, self.geometry) != ("vtl", "fitted") or not hits.any():
            return heard
        is_open = np.ones(len(actions), bool)
        exact = open_tract("vtl", "exact")
        is_open[hits] = exact.excerpts(exact.shapes(actions[hits])).any(axis=1)
        return Heard(heard.points, heard.salience * is_open)


def build_world(
    name: TractName, geometry: Geometry, preset: Preset, seed: int, people: Sequence[Token] = ()
) -> tuple[World, Ambient]:
    tract = open_tract(name, geometry)
    if people:
        ambient = from_people(people, tract.excerpts(tract.rest[None])[0])
    else:
        ambient = _own_ambient(name, tract, np.random.default_rng(seed))
    return World(name, geometry, *fit_goal_space(ambient, preset)), ambient


def vowel_shapes(name: TractName) -> dict[str, Array]:
    """The shapes behind a tract's own ambient speech, neutral first. No learner sees them."""
    if name == "vtl":
        from lallo.voice import vocaltractlab as vtl

        return dict(zip(vtl.VOWELS, vtl.vowel_shapes(), strict=True))
    from lallo.voice.reference_phonemes import PHONEMES

    vowels = {label: np.asarray(PHONEMES[label].position, float)[:6] for label in "aeiou"}
    return {"ə": np.zeros(6), **vowels}


def _own_ambient(name: TractName, tract: Tract, rng: np.random.Generator) -> Ambient:
    """Section II-A: a hundred variations of each of six vowels."""
    vowels = vowel_shapes(name)
    actions = tract.actions(np.repeat(list(vowels.values()), EXAMPLES, axis=0))
    loose = np.isin(tract.parameters, _LOOSE_ARTICULATORS)[tract.half_width > 0]
    spread = np.where(loose, 0.1, 0.01) if name == "vtl" else _MAEDA_VARIATION
    sounds = tract.excerpts(tract.shapes(rng.normal(actions, spread)))
    return Ambient(sounds, np.repeat(list(vowels), EXAMPLES))
