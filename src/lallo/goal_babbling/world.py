"""The world of a goal babbler: its tract, the speech around it, and the goal space they make."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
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
    Observations,
    Scaling,
    fit_goal_space,
)
from lallo.learning.goals.tract import (
    VTL_VOICED_CM2,
    BabblingTract,
    Geometry,
    maeda_tract,
    vtl_tract,
)
from lallo.learning.settings import Preset
from lallo.learning.token import Token
from lallo.voice.voices import MAN, Voice

TractName = Literal["maeda", "vtl"]
EXAMPLES = 100
_LOOSE_ARTICULATORS = ("HX", "HY", "JX", "JA", "LP", "LD")
_MAEDA_VARIATION = 0.03


@dataclass(frozen=True)
class TractSpec:
    """Says which tract to open. Unlike a tract, it can be sent to another process."""

    name: TractName
    geometry: Geometry = "exact"
    open_cm2: float | None = None
    """VocalTractLab only: a narrower tube is silent. None is `vocaltractlab_static.OPEN_CM2`."""
    voice: Voice = MAN
    """Maeda's tract only."""


@cache
def open_tract(spec: TractSpec) -> BabblingTract:
    if spec.name == "maeda":
        length = (spec.voice.mouth_scale + spec.voice.pharynx_scale) / 2  # a man's is 1
        return maeda_tract(spec.voice, warp=1 / length)
    from lallo.voice.vocaltractlab_static import OPEN_CM2

    return vtl_tract(spec.geometry, spec.open_cm2 or OPEN_CM2)


@dataclass(frozen=True)
class World:
    spec: TractSpec
    space: GoalSpace
    goals: Goals

    @property
    def tract(self) -> BabblingTract:
        return open_tract(self.spec)

    def forward(self, actions: Array) -> Observations:
        """Eq. 4: where the sounds of (n, articulators) actions lie in the goal space."""
        return self.space.hear(self.tract.excerpts(self.tract.shapes(actions)))

    def checked_forward(self, actions: Array) -> Observations:
        """For a sound that hits a goal, the exact geometry must agree that the tract is open.

        A learner that keeps its best sounds would otherwise keep the fitted geometry's mistakes.
        """
        heard = self.forward(actions)
        hits = distances(heard.points, self.goals.centres).min(axis=1) < NEIGHBOURHOOD
        if (self.spec.name, self.spec.geometry) != ("vtl", "fitted") or not hits.any():
            return heard
        is_open = np.ones(len(actions), bool)
        exact = open_tract(replace(self.spec, geometry="exact"))
        is_open[hits] = exact.excerpts(exact.shapes(actions[hits])).any(axis=1)
        return Observations(heard.points, heard.salience * is_open)


def build_world(
    name: TractName,
    geometry: Geometry,
    preset: Preset,
    seed: int,
    people: Sequence[Token] = (),
    *,
    voice: Voice = MAN,
    open_cm2: float | None = None,
    scaling: Scaling = "group size",
) -> tuple[World, Ambient]:
    """The goals are the vowels of `people`, or else the tract's own six."""
    if open_cm2 is None and (preset == "paper" or geometry == "full"):
        open_cm2 = VTL_VOICED_CM2
    spec = TractSpec(name, geometry, open_cm2, voice)
    tract = open_tract(spec)
    if people:
        ambient = from_people(people, tract.excerpts(tract.rest[None])[0])
    else:
        ambient = _own_ambient(name, tract, np.random.default_rng(seed))
    return World(spec, *fit_goal_space(ambient, preset, scaling)), ambient


def vowel_shapes(name: TractName) -> dict[str, Array]:
    """The shapes behind a tract's own ambient speech, neutral first. No learner sees them."""
    if name == "vtl":
        from lallo.voice import vocaltractlab as vtl

        return dict(zip(vtl.VOWELS, vtl.vowel_shapes(), strict=True))
    from lallo.voice.reference_phonemes import PHONEMES

    vowels = {label: np.asarray(PHONEMES[label].position, float)[:6] for label in "aeiou"}
    return {"ə": np.zeros(6), **vowels}


def _own_ambient(name: TractName, tract: BabblingTract, rng: np.random.Generator) -> Ambient:
    """Section II-A: a hundred variations of each of six vowels."""
    vowels = vowel_shapes(name)
    actions = tract.actions(np.repeat(list(vowels.values()), EXAMPLES, axis=0))
    loose = np.isin(tract.parameters, _LOOSE_ARTICULATORS)[tract.half_width > 0]
    spread = np.where(loose, 0.1, 0.01) if name == "vtl" else _MAEDA_VARIATION
    sounds = tract.excerpts(tract.shapes(rng.normal(actions, spread)))
    return Ambient(sounds, np.repeat(list(vowels), EXAMPLES))
