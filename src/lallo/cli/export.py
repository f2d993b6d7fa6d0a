"""lallo export"""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from lallo.errors import LalloError
from lallo.records.access import reading
from lallo.records.export import export


def main(
    folder: Annotated[Path, Argument(help="The study folder.")],
    out: Annotated[Path, Option(help="A new folder, outside the study's.")],
    sharing: Annotated[
        bool, Option("--sharing", help="Leave out whoever did not consent to sharing.")
    ] = False,
) -> None:
    """Write a study as WAVs, Praat TextGrids, turns.csv and its data dictionary."""
    with reading(folder) as study:
        done = export(study, out, sharing)
    print(f"{out} has {done.turns} turns and {done.recordings} recordings.", file=sys.stderr)
    if done.left_out:
        print(f"Left out, with no consent to sharing: {', '.join(done.left_out)}.", file=sys.stderr)
    if done.problems:
        raise LalloError("\n".join(done.problems))
