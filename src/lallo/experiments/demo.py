"""The demo: three caregivers teach a newborn nine vowels, and three strangers test it."""

import sys
import time
from pathlib import Path

from lallo.errors import LalloError
from lallo.experiments.rehearsal import rehearsal
from lallo.game.history import played
from lallo.game.study import Block, Study, Timing
from lallo.nodes.running import Transport, run_session
from lallo.records.study_folder import StudyFolder
from lallo.sim.people import VOWELS

CAREGIVERS = ("man1", "woman1", "child1")
STRANGERS = ("man2", "woman2", "child2")
LIVE_S = 140.0
"""On a slow machine the games are cut short here, so that the demo ends within three minutes."""


def demo_study(seed: int, preset: str) -> Study:
    cards, echo = "imitate_caregiver", "imitate_robot"
    games = (
        cards,
        cards,
        echo,
        cards,
        cards,
        echo,
        "babble",
        cards,
        cards,
        echo,
        cards,
        cards,
        cards,
        echo,
    )
    return Study.model_validate(
        {
            "robot": "accumulates",
            "name": "demo",
            "preset": preset,
            "seed": seed,
            "inventory": VOWELS,
            "calibration": (),
            "held_out": STRANGERS,
            "timing": Timing(room_s=1.0, rest_s=0.1),
            "block": [Block.model_validate({"games": games, "turns": len(games)})],
        }
    )


def run_demo(out: Path, study: Study, transport: Transport) -> StudyFolder:
    StudyFolder.create(out, study, None)
    began_s = time.monotonic()
    limit_s = LIVE_S if transport == "yarp" else float("inf")
    if not run_session(rehearsal(out, CAREGIVERS, seed=study.seed), transport, CAREGIVERS, limit_s):
        if time.monotonic() - began_s < limit_s:
            raise LalloError("the demo was interrupted. Run it again.")
        if not any(played(log.entries) for log in StudyFolder(out).logs.values()):
            raise LalloError("the games never began. The last line of progress says why.")
        print("This machine is busy, so the games were cut short.", file=sys.stderr)
    print("Three strangers now test the robot, faster than real time.", file=sys.stderr)
    test = rehearsal(out, STRANGERS, len(VOWELS) * 2, seed=study.seed)
    if not run_session(test, "virtual", STRANGERS):
        raise LalloError("the demo was interrupted. Run it again.")
    return StudyFolder(out)
