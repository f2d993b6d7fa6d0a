"""lallo reproduce words"""

from pathlib import Path
from typing import Annotated

from typer import Option

from lallo import api
from lallo.cli.outputs import TableOut
from lallo.experiments import words
from lallo.experiments.imitation.material import Split
from lallo.files.table_output import write_table


def main(
    robot: Annotated[Path | None, Option(help="By default the starting robot.")] = None,
    speakers: Annotated[Split, Option(help="Settings were chosen on tuning.")] = "reporting",
    draws: Annotated[int, Option(min=1, max=100, help="Sets of caregivers.")] = 5,
    angle: Annotated[
        float | None, Option(min=-90, max=90, help="Hear with two ears, from so many degrees.")
    ] = None,
    out: TableOut = None,
) -> None:
    """Teach English and Arabic words from one take, and name strangers' takes of them."""
    learner, paper = api.load_robot(robot), api.babble(preset="paper") if angle is None else None
    rows = (
        (corpus, caregivers, name, round(value, 1), count)
        for corpus in ("commands-en", "commands-ar")
        for takes in [words.takes_of(learner, corpus, speakers, angle_deg=angle)]
        for caregivers in (1, 3)
        for name, value, count in words.scores(learner, takes, caregivers, draws, paper)
    )
    write_table(out, ("corpus", "caregivers", "measure", "value", "n"), rows)
