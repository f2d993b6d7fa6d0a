"""lallo reproduce lips"""

from pathlib import Path
from typing import Annotated

import typer

from lallo.cli.outputs import TableOut
from lallo.files.datasets import data_folder
from lallo.files.table_output import write_table


def main(
    faces: Annotated[
        Path | None, typer.Option(help="The folder of clips. Default: faces/ in LALLO_DATA.")
    ] = None,
    cross_validate: Annotated[
        Path | None,
        typer.Option(
            help="Test each speaker with a segmenter trained without them. The weights are kept "
            "in this folder; training them takes a quarter of an hour."
        ),
    ] = None,
    folds: Annotated[int, typer.Option(min=1, max=3, help="How many thirds to leave out.")] = 3,
    minutes: Annotated[int, typer.Option(min=0, max=120, help="Length of the long video.")] = 10,
    paper: Annotated[bool, typer.Option(help="Only the rows of the paper's threshold.")] = False,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    out: TableOut = None,
) -> None:
    """The lip tracker on real faces, against tracks that MediaPipe Face Mesh labelled."""
    from lallo.experiments.lips.clips import read_clips
    from lallo.experiments.lips.report import HEADER, lip_results, paper_results

    clips = read_clips(faces or data_folder() / "faces")
    rows = (
        paper_results(clips) if paper else lip_results(clips, cross_validate, folds, minutes, seed)
    )
    write_table(out, HEADER, rows)
