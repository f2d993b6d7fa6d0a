"""lallo reproduce play"""

from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Annotated

from typer import Option

from lallo import api
from lallo.cli.outputs import TableOut
from lallo.cli.reproduce.parts import chosen_parts, parts_help, write_measures
from lallo.experiments.imitation.material import Split
from lallo.experiments.imitation.phonetics import Measure
from lallo.experiments.play import hearing, hour, visits

PARTS = ("crowd", "machines", "live", "visitor", "laptop", "hour")


def main(
    parts: Annotated[str, Option(help=parts_help(PARTS))] = "crowd,machines,live",
    robot: Annotated[Path | None, Option(help="By default the starting robot.")] = None,
    speakers: Annotated[Split, Option(help="Settings were chosen on tuning.")] = "reporting",
    minutes: Annotated[float, Option(min=1, max=1440, help="Of the part hour.")] = 60,
    out: TableOut = None,
) -> None:
    """Hear speech among crowds and machines, be taught by a visitor, and play for an hour."""
    chosen = chosen_parts(parts, PARTS)
    player = api.load_robot(robot)
    measures: dict[str, Callable[[], Iterable[Measure]]] = {
        "crowd": lambda: hearing.in_crowd(player, speakers),
        "machines": lambda: hearing.machines(player, speakers),
        "live": lambda: hearing.live(player, speakers),
        "visitor": lambda: _in_subprocess(partial(visits.on_simulator, robot)),
        "laptop": lambda: _in_subprocess(partial(visits.on_laptop, robot, speakers)),
        "hour": lambda: _in_subprocess(partial(hour.long_play, robot, speakers, minutes)),
    }
    write_measures(out, chosen, lambda part: measures[part]())


def _in_subprocess(measure: Callable[[], list[Measure]]) -> list[Measure]:
    """In a process of its own, which may stay in YARP's private network."""
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(measure).result()
