"""lallo reproduce goal-babbling"""

from functools import cache
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from lallo.cli.goal_options import GeometryOption, Jobs
from lallo.errors import LalloError
from lallo.experiments.goals import reproduction as paper
from lallo.experiments.goals.people import judged_vowels
from lallo.experiments.goals.silence import HEADER as SILENCE_HEADER
from lallo.experiments.goals.silence import voicing_by_area
from lallo.files.datasets import data_folder
from lallo.files.table_output import write_table
from lallo.goal_babbling.replay import preset_formants_hz
from lallo.goal_babbling.trials import ReplayedTrial, run_trials
from lallo.goal_babbling.world import World, build_world
from lallo.learning.goals.ambient import Ambient
from lallo.learning.goals.space import Scaling
from lallo.learning.settings import Preset


def main(
    out: Annotated[
        Path, typer.Option(help="For the table and figures. Trials finished there are not rerun.")
    ] = Path("goal-babbling"),
    quick: Annotated[bool, typer.Option(help="Two trials of the published settings.")] = False,
    trials: Annotated[int | None, typer.Option(min=1, max=1000, help="[default: 20]")] = None,
    people: Annotated[
        bool, typer.Option(help="Instead, learn Hillenbrand's vowels on Maeda's tract.")
    ] = False,
    silence: Annotated[
        bool, typer.Option(help="Instead, measure how narrow a tube VocalTractLab still voices.")
    ] = False,
    setting: Annotated[
        list[str] | None, typer.Option(help="Only this row of the table, and no figures.")
    ] = None,
    geometry: GeometryOption = "fitted",
    jobs: Jobs = 0,
    seed: Annotated[int, typer.Option(min=0)] = 0,
) -> None:
    """Table I and Figures 1 and 3-7 of Philippsen et al. (2016), on VocalTractLab."""
    trials = trials or (2 if quick else 20)
    if people:
        manifest = data_folder() / "speech" / "hillenbrand" / "manifest.csv"
        header = ("trial", "ambient_speakers", "right_of_9", "mistakes", "judge_on_people_pct")
        write_table(None, header, judged_vowels(manifest, trials, seed))
        return
    if silence:
        write_table(None, SILENCE_HEADER, voicing_by_area(seed))
        return

    @cache
    def world_of(space: Preset, scaling: Scaling, open_cm2: float | None) -> tuple[World, Ambient]:
        path = geometry or "fitted"
        return build_world("vtl", path, space, seed, open_cm2=open_cm2, scaling=scaling)

    results, rows = {}, []
    for condition in _named(setting) if setting else paper.conditions(quick):
        results[condition.name] = run_trials(
            world_of(condition.space, condition.scaling, condition.open_cm2)[0],
            condition.setting(for_figures=not setting),
            trials=trials,
            seed=seed,
            out=out,
            jobs=jobs,
            name=condition.name,
        )
        rows.append(paper.table_row(condition, results[condition.name]))
    write_table(out / "table.csv", paper.HEADER, rows)
    write_table(None, paper.HEADER, rows)
    if not setting:
        _draw(out, *world_of("paper", "group size", None), results)
    typer.echo(f"The results are in {out}.", err=True)
    if geometry != "full":
        typer.echo(
            "These learners heard a stand-in for VocalTractLab. For the paper's own set-up, "
            "add: --geometry full --setting 'adaptive 0.55'",
            err=True,
        )


def _named(names: list[str]) -> list[paper.Condition]:
    known = {condition.name: condition for condition in paper.conditions(quick=False)}
    if unknown := [name for name in names if name not in known]:
        raise LalloError(f"there is no setting '{unknown[0]}'. Give one of: {'; '.join(known)}.")
    return [known[name] for name in names]


def _draw(
    out: Path, world: World, ambient: Ambient, results: dict[str, list[ReplayedTrial]]
) -> None:
    from lallo.report import goal_figures as figures

    goals, labels, adaptive = world.goals, world.goals.labels, results["adaptive 0.55"]
    figures.goal_space(
        out / "figure-1.png", goals, world.space.hear(ambient.sounds), ambient.labels
    )
    figures.ambient_weight(out / "figure-3.png", goals)
    fixed = np.array([paper.vowel_competence(results[f"fixed {n:g}"]) for n in paper.FIXED_NOISE])
    figures.competence_by_noise(
        out / "figure-4.png", labels, paper.FIXED_NOISE, fixed, paper.vowel_competence(adaptive)
    )
    figures.interpolations(out / "figure-5.png", labels, paper.interpolated_points(world))
    traced = {name: [outcome.trial for outcome in results[name]] for name in paper.TRACED}
    figures.competence_curves(out / "figure-6.png", labels, traced)
    figures.noise_curves(out / "figure-7.png", labels, traced["adaptive 0.55"])
    for name, outcomes in (("paper", adaptive), ("ours", results["ours"])):
        learned_hz = np.array([outcome.formants_hz for outcome in outcomes])
        figures.vowel_chart(
            out / f"replay-{name}.png", labels, preset_formants_hz(world.spec), learned_hz
        )
