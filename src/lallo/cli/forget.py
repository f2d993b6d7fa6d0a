import sys
from pathlib import Path
from typing import Annotated

from typer import Argument

from lallo.errors import LalloError
from lallo.records.erasure import forget


def main(
    folder: Annotated[Path, Argument(help="The study folder.")],
    participant: Annotated[str, Argument(help="Their pseudonym.")],
) -> None:
    """Delete a participant's data for good, and rebuild every robot that learned from them."""
    erased = forget(folder, participant)
    done = [] if erased.problems else [f"{participant} is erased from {folder}."]
    elsewhere = "Copies of the robot that were made elsewhere still know them."
    print(*done, *erased.notes, elsewhere, sep="\n", file=sys.stderr)
    if erased.problems:
        raise LalloError("\n".join(erased.problems))
