import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from lallo.records.erasure import undo


def main(
    folder: Annotated[Path, Argument(help="The study folder.")],
    turn: Annotated[int | None, Option(min=0, help="By default the last.")] = None,
    participant: Annotated[str, Option(help="By default the latest.")] = "",
) -> None:
    """Take back a turn, and rebuild the robot as if it had never been played."""
    change = undo(folder, participant, turn)
    print(f"Turn {change.turn} of {change.participant} is undone.", file=sys.stderr)
