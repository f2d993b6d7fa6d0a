"""lallo reproduce sessions"""

import sys
from collections.abc import Iterator, Sequence
from typing import Annotated

import numpy as np
from typer import Option

from lallo.cli.outputs import TableOut
from lallo.errors import LalloError
from lallo.experiments.latency import answer_latencies
from lallo.experiments.turn_taking import Judged, awkward_session, first_words, recorded_speakers
from lallo.files.datasets import data_folder
from lallo.files.table_output import write_table
from lallo.learning import training
from lallo.wire.isolation import private_yarp_obstacle

Row = tuple[str, str, str, float, int]

PEOPLE = ("man8", "woman8", "child8")


def main(
    turns: Annotated[int, Option(min=10, help="With each awkward caregiver.")] = 200,
    latency_turns: Annotated[int, Option(min=0, help="Over YARP, in real time.")] = 60,
    seed: Annotated[int, Option(min=0)] = 0,
    out: TableOut = None,
) -> None:
    """Turn taking with awkward caregivers, a newborn's first five vowels, and answer latency."""
    rows = [*_latency(latency_turns, seed), *_virtual_sessions(turns, seed)]
    write_table(out, ["experiment", "caregivers", "measure", "value", "n"], rows)


def _latency(turns: int, seed: int) -> Iterator[Row]:
    if obstacle := private_yarp_obstacle() if turns else "no turns were asked for":
        print(f"Latency is left out, since {obstacle}.", file=sys.stderr)
        return
    print(f"{turns} turns over YARP, in real time.", file=sys.stderr)
    found = answer_latencies(turns, seed)
    count = len(found.after_speech_s)
    yield "latency", "simulated", "unanswered", found.unanswered, count + found.unanswered
    for since, times_s in (("speech", found.after_speech_s), ("decision", found.after_decision_s)):
        for percentile in (50, 95) if count else ():
            value = round(1000 * float(np.percentile(times_s, percentile)), 1)
            yield "latency", "simulated", f"ms after {since}, percentile {percentile}", value, count


def _virtual_sessions(turns: int, seed: int) -> Iterator[Row]:
    print("A newborn babbles, and meets each caregiver on the virtual clock.", file=sys.stderr)
    robot = training.babble(training.newborn("default", seed), seed=seed)
    for person in PEOPLE:
        taught_s, named = first_words(robot, person, seed)
        yield "five vowels", f"simulated {person}", "session time, s", round(taught_s), 1
        yield "five vowels", f"simulated {person}", "named right, %", _percent(named), len(named)
    judged = [j for person in PEOPLE for j in awkward_session(robot, person, turns, seed)]
    yield from _acceptance("simulated", judged)
    try:
        manifest = data_folder() / "speech" / "hillenbrand" / "manifest.csv"
    except LalloError as error:
        print(f"Recorded voices are left out: {error}", file=sys.stderr)
        return
    speakers = recorded_speakers(manifest, seed)
    judged = [j for name in speakers for j in awkward_session(robot, name, turns, seed, manifest)]
    yield from _acceptance("Hillenbrand recordings", judged)


def _acceptance(caregivers: str, judged: Sequence[Judged]) -> Iterator[Row]:
    learned = sum(j.own_voice_learned for j in judged)
    yield "turn taking", caregivers, "own voice learned, turns", learned, len(judged)
    for faithful, kind in ((True, "true imitations"), (False, "other replies")):
        accepted = [j.accepted for j in judged if j.faithful == faithful]
        yield "turn taking", caregivers, f"{kind} accepted, %", _percent(accepted), len(accepted)


def _percent(hits: Sequence[bool]) -> float:
    return round(100 * sum(hits) / max(len(hits), 1), 1)
