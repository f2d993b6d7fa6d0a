"""The experiments of Philippsen, Reinhart and Wrede (2016) on VocalTractLab, and our learner."""

from dataclasses import dataclass
from typing import get_args

import numpy as np

from lallo.arrays import Array
from lallo.goal_babbling.replay import nearest_vowels, preset_formants_hz
from lallo.goal_babbling.trials import ReplayedTrial, Setting
from lallo.goal_babbling.world import TractSpec, World, vowel_shapes
from lallo.learning.goals.skill_babbling import MotorNoise
from lallo.learning.goals.space import Scaling
from lallo.learning.goals.trial import StopOn, competence
from lallo.learning.settings import Preset

FIXED_NOISE = (0.1, 0.15, 0.3, 0.5, 0.75, 1.0)
ALPHAS = (0.45, 0.5, 0.55, 0.6, 0.65, 0.7)
PUBLISHED = {
    "fixed 0.1": (499, 16.7),
    "fixed 0.15": (478, 8.3),
    "fixed 0.3": (411, 2.5),
    "fixed 0.5": (329, 0.0),
    "fixed 0.75": (486, 0.8),
    "fixed 1": (499, 0.8),
    "adaptive 0.55": (262, 0.0),
}
"""Mean iterations, and the percentage of unarticulated vowels."""
TRACED = ("fixed 0.5", "adaptive 0.55", "ours")
HEADER = (
    *("setting", "goal_space", "stop_on", "trials", "converged"),
    *("iterations", "iterations_se", "published_iterations"),
    *("unarticulated_pct", "published_unarticulated_pct"),
    *("competence", "replay_right_pct", "replay_o_u_right_pct"),
)
_REPLAY_S = 0.15


@dataclass(frozen=True)
class Condition:
    name: str
    space: Preset
    noise: MotorNoise | None
    stop_on: StopOn = "centres"
    scaling: Scaling = "group size"
    open_cm2: float | None = None
    """Where given, it replaces the preset's narrowest tube that makes a sound."""

    def setting(self, for_figures: bool) -> Setting:
        """Learning curves cost 30 more sounds an iteration, so only the figures get them."""
        traced = for_figures and self.name in TRACED
        return Setting(self.noise, self.stop_on, traced=traced, replay_s=_REPLAY_S)


def conditions(quick: bool) -> list[Condition]:
    chosen = [Condition(f"fixed {n:g}", "paper", MotorNoise(n, False)) for n in FIXED_NOISE]
    chosen += [Condition(f"adaptive {alpha:g}", "paper", MotorNoise(alpha)) for alpha in ALPHAS]
    chosen += [
        Condition("ours", "default", None),
        Condition("ours, strict", "default", None, "neighbours"),
        Condition("adaptive 0.55, strict", "paper", MotorNoise(), "neighbours"),
        Condition("our learner only", "paper", None),
        Condition("our space only", "default", MotorNoise()),
    ]
    for scaling in get_args(Scaling):
        name = f"adaptive 0.55, {scaling}"
        if scaling != "group size":
            chosen.append(Condition(name, "paper", MotorNoise(), scaling=scaling))
        chosen.append(
            Condition(f"{name}, floor 0.2", "paper", MotorNoise(), "centres", scaling, 0.2)
        )
    return [c for c in chosen if not quick or c.name in (*PUBLISHED, "ours")]


def table_row(condition: Condition, outcomes: list[ReplayedTrial]) -> tuple[object, ...]:
    iterations = np.array([outcome.trial.iterations for outcome in outcomes])
    errors = np.array([outcome.trial.errors for outcome in outcomes])
    presets_hz, labels = preset_formants_hz(TractSpec("vtl")), list(vowel_shapes("vtl"))
    nearest = np.array([nearest_vowels(outcome.formants_hz, presets_hz) for outcome in outcomes])
    right = nearest == np.arange(len(labels))
    published = PUBLISHED.get(condition.name, (None, None))
    return (
        *(condition.name, condition.space, condition.stop_on, len(outcomes)),
        sum(outcome.trial.converged for outcome in outcomes),
        round(iterations.mean()),
        round(iterations.std() / np.sqrt(len(outcomes) - 1)) if len(outcomes) > 1 else None,
        published[0],
        round(100 * np.isinf(errors[..., 0]).mean(), 1),
        published[1],
        round(vowel_competence(outcomes).mean(), 3),
        round(100 * right.mean(), 1),
        round(100 * right[:, np.isin(labels, ("o", "u"))].mean(), 1),
    )


def vowel_competence(outcomes: list[ReplayedTrial]) -> Array:
    """For each vowel, over all trials; like the paper, without unarticulated sounds."""
    return competence(np.hstack([outcome.trial.errors for outcome in outcomes]))


def interpolated_points(world: World) -> Array:
    """Fig. 5: twenty shapes from neutral to each vowel, in the goal space; NaN where closed."""
    ends = world.tract.actions(np.array(list(vowel_shapes(world.spec.name).values())))
    paths = [world.forward(np.linspace(ends[0], end, 20)) for end in ends]
    return np.array([np.where(path.articulated[:, None], path.points, np.nan) for path in paths])
