"""lallo correct"""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument

from lallo.game.turn import Turn
from lallo.records.corrections import correct
from lallo.records.outcomes import target_of


def main(
    folder: Annotated[Path, Argument(help="The study folder.")],
    textgrids: Annotated[list[Path], Argument(help="Edited TextGrids, or folders of them.")],
) -> None:
    """Import corrected boundaries, verdicts and targets, and rebuild the robots from them."""
    done = correct(folder, textgrids)
    changes = [
        f"{old.participant}, turn {old.number}: {_describe(old)} is now {_describe(new)}."
        for old, new in done.changes
    ]
    summary = f"{len(changes)} of {done.files} TextGrids had changes."
    print(*done.notes, *changes, summary, sep="\n", file=sys.stderr)


def _describe(turn: Turn) -> str:
    span = f"{turn.reply.start_s:.3f}-{turn.reply.end_s:.3f} s"
    return f"{turn.verdict.outcome} [{target_of(turn)}] at {span}"
