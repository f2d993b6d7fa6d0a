"""lallo reproduce mcgurk"""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from lallo.cli.outputs import FigureOut, TableOut
from lallo.files.table_output import write_table


def main(
    trials: Annotated[int, typer.Option(min=1, max=1000, help="For each stimulus.")] = 20,
    figure: FigureOut = Path("out/mcgurk.png"),
    out: TableOut = None,
    seed: Annotated[int, typer.Option(min=0)] = 0,
) -> None:
    """Play a simulated caregiver's ba-ba with their face saying ga-ga, at each weight on vision."""
    from lallo.experiments.consonants import teach_consonants
    from lallo.experiments.mcgurk import ANSWERS, STIMULI, WEIGHTS, sweep
    from lallo.learning.training import babble, newborn
    from lallo.report.consonant_figures import draw_mcgurk
    from lallo.sim.people import people

    (caregiver,), rows, panels = people(1, seed), [], {}
    robots = {
        preset: teach_consonants(
            babble(newborn(preset, seed), seed=seed), caregiver, np.random.default_rng(seed)
        ).robot
        for preset in ("paper", "default")
    }
    paper = robots["paper"]
    whitened = replace(paper, settings=replace(paper.settings, distance="mahalanobis"))
    for name, robot in (robots | {"paper, Mahalanobis": whitened}).items():
        results = sweep(robot, [caregiver], trials, np.random.default_rng(seed))
        rows += [
            (name, one.sound, one.face, one.vision_weight, *np.round(one.shares, 3))
            for one in results
        ]
        shares = np.reshape([one.shares for one in results], (len(STIMULI), len(WEIGHTS), -1))
        for (sound, face), panel in zip(STIMULI, shares, strict=True):
            panels[f"{name}: hears {sound}, sees {face}"] = panel
    draw_mcgurk(figure, WEIGHTS, ANSWERS, panels)
    write_table(out, ("preset", "sound", "face", "vision_weight", *ANSWERS), rows)
    typer.echo(f"Every figure is simulated. The answers are plotted in {figure}.", err=True)
