import sys
from itertools import count
from pathlib import Path
from typing import Annotated

from typer import Option

from lallo.experiments.demo import demo_study, run_demo
from lallo.learning.settings import Preset
from lallo.records.access import reading
from lallo.records.layout import REPORT
from lallo.voice.voices import VoiceName
from lallo.wire.isolation import private_yarp_obstacle


def main(
    out: Annotated[Path | None, Option(help="An empty folder. By default demo, demo-2...")] = None,
    seed: Annotated[int, Option(min=0, help="Chooses the people and the babbling.")] = 0,
    preset: Annotated[Preset, Option(help="Our method or the paper's.")] = "default",
    voice: Annotated[VoiceName, Option(help="The robot's tract and pitch.")] = "man",
    fast: Annotated[bool, Option("--fast", help="In one process, faster than real time.")] = False,
) -> None:
    """A newborn robot learns vowels and words from simulated caregivers."""
    names = (Path("demo" if number == 1 else f"demo-{number}") for number in count(1))
    out = out or next(name for name in names if not name.exists())
    obstacle = "--fast was given" if fast else private_yarp_obstacle()
    how = (
        f"in one process, since {obstacle}" if obstacle else "as processes on a private yarpserver"
    )
    print(f"Running the modules {how}.", file=sys.stderr)
    run_demo(out, demo_study(seed, preset, voice), "virtual" if obstacle else "yarp")

    from lallo.report.cohorts import cohorts_of, is_right
    from lallo.report.session_report import write_report  # it starts threads, so only now

    with reading(out) as folder:
        write_report(folder, out / REPORT)
    (simulated,) = cohorts_of(folder)
    named = []
    for kind, is_word in (("vowels", False), ("words and sentences", True)):
        if turns := [turn for turn in simulated.scored if turn.is_word == is_word]:
            named.append(f"{sum(map(is_right, turns))} of {len(turns)} {kind}")
    print(
        f"The robot named {' and '.join(named)} of simulated strangers.\n"
        f"Open {out / REPORT}. The robot is in {out / 'robot'}.",
        file=sys.stderr,
    )
