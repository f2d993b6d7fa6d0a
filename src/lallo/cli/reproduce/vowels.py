"""lallo reproduce vowels"""

from typing import Annotated

import typer
from tqdm import tqdm

from lallo.cli.outputs import TableOut
from lallo.cli.reproduce.parts import chosen_parts, parts_help
from lallo.experiments.vowels.corpus import Split
from lallo.experiments.vowels.recognition import PARTS, Experiment, VowelResult
from lallo.files.table_output import write_table

_HEADER = ("speakers", "method", "measure", "ours", "low", "high", "published")


def main(
    parts: Annotated[str, typer.Option(help=parts_help(PARTS))] = "paper,default,simulated",
    speakers: Annotated[
        Split, typer.Option(help="The test speakers. Settings were chosen on the tuning half.")
    ] = "reporting",
    draws: Annotated[int, typer.Option(min=1, max=10, help="Sets of seven caregivers.")] = 10,
    out: TableOut = None,
    seed: Annotated[int, typer.Option(min=0)] = 0,
) -> None:
    """Recognise and imitate unseen speakers' vowels. Each part takes one to four minutes."""
    chosen = chosen_parts(parts, PARTS)
    experiment = Experiment(speakers, draws, seed)
    rows = (row for part in chosen for row in PARTS[part](experiment))
    write_table(out, _HEADER, map(_cells, tqdm(rows, unit="row", leave=False, disable=None)))


def _cells(row: VowelResult) -> tuple[object, ...]:
    score = row.score
    digits = 1 if row.measure.endswith(")") else 3
    figures = (round(figure, digits) for figure in (score.value, score.low, score.high))
    return row.speakers, row.method, row.measure, *figures, row.published
