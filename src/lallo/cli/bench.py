import importlib
import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from typing import Annotated

from typer import Argument, Option

from lallo.cli.batch import Batch
from lallo.cli.outputs import TableOut
from lallo.errors import LalloError
from lallo.experiments import bench
from lallo.experiments.bench.timing import BenchRow
from lallo.files.table_output import write_table

PARTS = [
    "files",
    "goal_babbling",
    "growth",
    "hearing",
    "imitation",
    "lips",
    "modules",
    "ports",
    "sessions",
    "voice",
    "words",
]


def main(
    parts: Annotated[list[str] | None, Argument(help=f"Of: {', '.join(PARTS)}.")] = None,
    quick: Annotated[bool, Option("--quick", help="Smaller inputs.")] = False,
    out: TableOut = None,
) -> None:
    """Time each feature on one core, beside its peer in the same run."""
    if unknown := [part for part in parts or [] if part not in PARTS]:
        raise LalloError(f"there is no benchmark '{unknown[0]}'. Choose from: {', '.join(PARTS)}.")
    header = ["feature", "interface", "size", "rate", "unit", "peer", "peer_rate", "ratio"]
    with Batch("benchmarks") as batch:
        write_table(out, header, batch.rows(parts or PARTS, partial(_rows, quick=quick)))


def _rows(part: str, quick: bool) -> Iterator[list[object]]:
    print(f"Timing {part}.", file=sys.stderr)
    # A process each: YARP and VocalTractLab can be set up only once in a process.
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        timings = process.submit(_measure, part, quick).result()
    for timing in timings:
        peer = [timing.peer_rate, timing.rate / timing.peer_rate] if timing.peer_rate else []
        rate, *others = (float(f"{value:.3g}") for value in [timing.rate, *peer])
        what = [timing.feature, timing.interface, timing.size]
        yield [*what, rate, timing.unit, timing.peer, *(others or (None, None))]


def _measure(part: str, quick: bool) -> list[BenchRow]:
    try:
        return list(importlib.import_module(f"{bench.__name__}.{part}").measure(quick))
    except ModuleNotFoundError as error:
        raise LalloError(f"{part} needs {error.name}. Run: pip install '.[bench]'") from None
