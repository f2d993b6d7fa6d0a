import sys
from pathlib import Path
from typing import Annotated

from typer import Argument

from lallo.records.erasure import forget


def main(
    folder: Annotated[Path, Argument(help="The study folder.")],
    participant: Annotated[str, Argument(help="Their pseudonym.")],
) -> None:
    """Delete a participant's data for good, and rebuild every robot that learned from them."""
    exports = forget(folder, participant)
    print(f"{participant} is erased from {folder}.", file=sys.stderr)
    for export in dict.fromkeys(exports):
        print(f"Their data was also exported to {export}. Delete it there.", file=sys.stderr)
    print("Copies of the robot that were made elsewhere still know them.", file=sys.stderr)
