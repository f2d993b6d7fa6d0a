"""lallo correct"""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument

from lallo.records.corrections import correct
from lallo.records.grid_edits import describe, differences


def main(
    folder: Annotated[Path, Argument(help="The study folder.")],
    textgrids: Annotated[list[Path], Argument(help="Edited TextGrids, or folders of them.")],
) -> None:
    """Import corrected boundaries, verdicts and targets, and rebuild the robots from them."""
    done = correct(folder, textgrids)
    changes = [
        f"{old.participant}, turn {old.number}: "
        f"{describe(old, part)} is now {describe(new.turn, part)}."
        for old, new in done.changes
        for part in differences(old, new.turn)
    ]
    summary = f"{len(done.changes)} of {done.files} TextGrids had changes."
    print(*done.notes, *changes, summary, sep="\n", file=sys.stderr)
