"""lallo goal-babble"""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from lallo.cli.goal_options import GeometryOption, Jobs
from lallo.cli.left_out import leaving_out
from lallo.errors import LalloError
from lallo.files.manifest import read_manifest
from lallo.files.tokens import cut_tokens
from lallo.goal_babbling.output import check_outcomes, write_outcomes
from lallo.goal_babbling.robot import check_replaceable, leave_robot, robot_from
from lallo.goal_babbling.trials import ITERATIONS_AMONG_PEOPLE, Setting, run_trials
from lallo.goal_babbling.world import TractName, build_world
from lallo.learning.goals.skill_babbling import MotorNoise
from lallo.learning.goals.trial import MAX_ITERATIONS, StopOn
from lallo.learning.settings import Preset
from lallo.voice.voices import VOICES, VoiceName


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
    geometry: GeometryOption = None,
    jobs: Jobs = 0,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    voice: Annotated[VoiceName, typer.Option(help="The size and pitch of Maeda's tract.")] = "man",
) -> None:
    """Learn the vowels of the ambient speech by goal babbling, with no caregiver."""
    paper = preset == "paper"
    if noise is not None and not (paper and np.isfinite(noise)):
        raise LalloError("--noise is a number for the paper's learner. Add --preset paper.")
    if (speakers or labels) and not ambient:
        raise LalloError("--speakers and --labels choose from a manifest. Add --ambient.")
    if tract == "vtl" and voice != "man":
        raise LalloError("VocalTractLab has one speaker, a man. Use --voice with --tract maeda.")
    # The paper's MFCCs hear the friction that only the full synthesis has.
    geometry = geometry or ("full" if paper else "fitted")
    check_outcomes(out)
    if tract == "maeda":
        check_replaceable(out)
    recordings = read_manifest(ambient or [], speakers.split(","), labels.split(","))
    people, faults = cut_tokens(recordings)
    setting = Setting(
        (MotorNoise() if noise is None else MotorNoise(noise, adaptive=False)) if paper else None,
        stop_on or ("centres" if paper else "neighbours"),
        max_iterations or (ITERATIONS_AMONG_PEOPLE if people and not paper else MAX_ITERATIONS),
    )
    with leaving_out(faults, bool(people)):
        world, speech = build_world(tract, geometry, preset, seed, people, voice=VOICES[voice])
        outcomes = run_trials(
            world, setting, trials=trials, seed=seed, out=out, jobs=jobs, name=tract
        )
        summary = write_outcomes(out, world, speech, outcomes)
        if tract == "maeda":
            best = max(outcomes, key=lambda outcome: outcome.competence)
            robot = robot_from(world.goals.labels, best, people, seed)
            leave_robot(replace(robot, voice=VOICES[voice]), out)
        typer.echo(summary, err=True)
