"""lallo goal-babble"""

from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from lallo.errors import LalloError
from lallo.experiments.goal_output import write_outcomes
from lallo.experiments.goal_people import ITERATIONS_AMONG_PEOPLE
from lallo.experiments.goal_replay import nearest_vowels, wanted_formants_hz
from lallo.experiments.goal_trials import Setting, run_trials
from lallo.experiments.goal_world import Geometry, TractName, build_world
from lallo.learning.goals.skill_babbling import MotorNoise
from lallo.learning.goals.trial import MAX_ITERATIONS, StopOn, competence
from lallo.learning.settings import Preset
from lallo.records.manifest import read_manifest
from lallo.records.tokens import read_tokens


def main(
    out: Annotated[Path, typer.Option(help="The folder. Trials finished there are not rerun.")],
    tract: Annotated[TractName, typer.Option(help="Maeda's, or VocalTractLab.")] = "maeda",
    trials: Annotated[int, typer.Option(min=1, max=1000)] = 1,
    preset: Annotated[Preset, typer.Option(help="Our method, or the paper's.")] = "default",
    ambient: Annotated[
        list[Path] | None,
        typer.Option(help="A manifest of people's vowels, in place of the tract's own six."),
    ] = None,
    speakers: Annotated[str, typer.Option(help="Only these, separated by commas.")] = "",
    labels: Annotated[str, typer.Option(help="Only these, separated by commas.")] = "",
    noise: Annotated[
        float | None,
        typer.Option(min=0, max=5, help="With --preset paper: fixed motor noise, not adaptive."),
    ] = None,
    stop_on: Annotated[
        StopOn | None,
        typer.Option(help="The stop rule's targets. [default: neighbours; the paper's: centres]"),
    ] = None,
    max_iterations: Annotated[
        int | None, typer.Option(min=1, max=2000, help="[default: 500; ours with --ambient: 150]")
    ] = None,
    geometry: Annotated[
        Geometry, typer.Option(help="VocalTractLab's own is exact, and 30 times slower.")
    ] = "fitted",
    jobs: Annotated[int, typer.Option(min=0, help="Processes; 0 is one for each core.")] = 0,
    seed: Annotated[int, typer.Option(min=0)] = 0,
) -> None:
    """Learn the vowels of the ambient speech by goal babbling, with no caregiver."""
    paper = preset == "paper"
    if noise is not None and not (paper and np.isfinite(noise)):
        raise LalloError("--noise is a number for the paper's learner. Add --preset paper.")
    if (speakers or labels) and not ambient:
        raise LalloError("--speakers and --labels choose from a manifest. Add --ambient.")
    if tract == "maeda" and (out / "robot").exists() and not (out / "finished").is_dir():
        raise LalloError(f"{out / 'robot'} was not made by goal babbling. Give another --out.")
    recordings = read_manifest(ambient or [], speakers.split(","), labels.split(","))
    if ambient and not recordings:
        raise LalloError(f"{ambient[0]} lists no recordings. Add a row for each.")
    people = read_tokens(recordings)
    world, speech = build_world(tract, geometry, preset, seed, people)

    setting = Setting(
        (MotorNoise() if noise is None else MotorNoise(noise, adaptive=False)) if paper else None,
        stop_on or ("centres" if paper else "neighbours"),
        max_iterations or (ITERATIONS_AMONG_PEOPLE if people and not paper else MAX_ITERATIONS),
    )
    (out / "finished").mkdir(parents=True, exist_ok=True)
    outcomes = run_trials(
        world, setting, trials=trials, seed=seed, folder=out / "finished", jobs=jobs, name=tract
    )
    names, wanted_hz = world.goals.labels, wanted_formants_hz(world, speech)
    nearest = np.array([nearest_vowels(outcome.formants_hz, wanted_hz) for outcome in outcomes])
    write_outcomes(out, world, outcomes, nearest)
    scores = [competence(outcome.trial.errors).mean() for outcome in outcomes]
    if tract == "maeda":
        from lallo.experiments.goal_robot import robot_from
        from lallo.records.robots import save_robot

        save_robot(robot_from(names, outcomes[int(np.argmax(scores))], people, seed), out / "robot")

    from lallo.report import goal_figures

    around = world.space.hear(speech.sounds)
    reached = world.forward(np.vstack([outcome.trial.actions for outcome in outcomes]))
    goal_figures.goal_space(out / "goal-space.png", world.goals, around, speech.labels, reached)
    learned_hz = np.array([outcome.formants_hz for outcome in outcomes])
    goal_figures.vowel_chart(out / "vowels.png", names, wanted_hz, learned_hz)
    typer.echo(
        f"{sum(outcome.trial.converged for outcome in outcomes)} of {trials} trials converged. "
        f"Mean iterations {np.mean([outcome.trial.iterations for outcome in outcomes]):.0f}, "
        f"competence {np.mean(scores):.3f}. On replay, {(nearest == range(len(names))).sum()} of "
        f"{nearest.size} vowels are nearest the right one.",
        err=True,
    )
