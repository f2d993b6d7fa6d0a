import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from lallo.cli.outputs import TableOut
from lallo.errors import LalloError
from lallo.files.table_output import write_table
from lallo.records.access import reading
from lallo.records.replay import replay
from lallo.records.study_file import read_study


def main(
    folder: Annotated[Path, Argument(help="The study folder.")],
    study: Annotated[Path | None, Option(help="What if this study's [judging] had held?")] = None,
    out: TableOut = None,
) -> None:
    """Make every decision of a session again from its record, and compare."""
    rules = read_study(study).judging if study else None
    with reading(folder) as recorded:
        decisions = list(replay(recorded, rules))
    write_table(
        out,
        ["participant", "turn", "decision", "recorded", "replayed", "same"],
        [
            [d.participant, d.turn, d.decision, d.recorded, d.replayed, int(d.same)]
            for d in decisions
        ],
    )
    differing = sum(not decision.same for decision in decisions)
    if differing and not study:
        raise LalloError(
            f"{differing} of {len(decisions)} decisions differ. "
            "Replay with the version of lallo that the log's run entry names."
        )
    print(
        f"{len(decisions) - differing} of {len(decisions)} decisions are the same.", file=sys.stderr
    )
