"""lallo recognise"""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from lallo import api
from lallo.cli.batch import Batch
from lallo.cli.outputs import TableOut
from lallo.errors import LalloError
from lallo.files.table_output import write_table

Rows = Iterator[tuple[object, ...]]


def main(
    robot: Annotated[Path, typer.Argument(help="A folder made by 'lallo teach' or a session.")],
    files: Annotated[
        list[Path], typer.Argument(help="Audio, or video with sound.", readable=False)
    ],
    frames: Annotated[bool, typer.Option("--frames", help="One row a 30 ms frame.")] = False,
    each: Annotated[bool, typer.Option("--each", help="One row an utterance.")] = False,
    lips: Annotated[bool, typer.Option(help="Watch a video's lips, if taught with video.")] = True,
    out: TableOut = None,
) -> None:
    """Name the most prominent speech in each file. The label is empty if there is none."""
    if frames and each:
        raise LalloError("--frames and --each ask for different tables. Give one of them.")
    listener = api.load_robot(robot)

    def rows(file: Path) -> Rows:
        if frames:
            return _frames(listener, file)
        return (_utterances if each else _whole)(listener, file, lips)

    times = ["time_s"] if frames else ["start_s", "end_s"] if each else []
    with Batch() as batch:
        write_table(out, ["file", *times, "label", "confidence"], batch.rows(files, rows))


def _whole(robot: api.Robot, file: Path, lips: bool) -> Rows:
    percept = api.hear(robot, file, lips=lips)
    yield file, percept.label, round(percept.confidence, 3)


def _utterances(robot: api.Robot, file: Path, lips: bool) -> Rows:
    for heard in api.hear_each(robot, file, lips=lips):
        times_s = round(heard.start_s, 3), round(heard.end_s, 3)
        yield file, *times_s, heard.percept.label, round(heard.percept.confidence, 3)


def _frames(robot: api.Robot, file: Path) -> Rows:
    for heard in api.hear_frames(robot, file):
        columns = heard.time_s.round(3).tolist(), heard.labels, heard.confidence.round(3).tolist()
        yield from ((file, *row) for row in zip(*columns, strict=True))
