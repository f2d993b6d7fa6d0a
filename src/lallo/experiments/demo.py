"""The demo: three caregivers teach a newborn vowels and words, and three strangers test it."""

import math
import sys
from pathlib import Path

from lallo.errors import LalloError
from lallo.experiments.rehearsal import rehearsal
from lallo.game.schedule import trial_count
from lallo.game.study import Block, Study, Timing
from lallo.learning.presets import parts_of
from lallo.nodes.running import Transport, run_session
from lallo.records.study_folder import StudyFolder
from lallo.sim.people import VOWELS

CAREGIVERS = ("man1", "woman1", "child1")
STRANGERS = ("man2", "woman2", "child2")
WORDS = ("ball", "water", "robot", "I like to talk with you")
_LIVE = 2
"""So many caregivers play in real time, which keeps the demo under three minutes."""
_STUCK_S = 900.0


def demo_study(seed: int, preset: str, voice: str = "man") -> Study:
    cards, echo = "imitate_caregiver", "imitate_robot"
    games = (cards, cards, echo) * 2 + ("babble",) + (cards, cards, echo) * 2 + (cards,)
    blocks = [Block.model_validate({"games": games, "turns": len(games)})]
    if parts_of(preset).says_anything_back:
        blocks.append(Block(games=("imitate_caregiver",), turns=len(WORDS), cards=WORDS))
    return Study.model_validate(
        {
            "robot": "accumulates",
            "name": "demo",
            "preset": preset,
            "voice": voice,
            "seed": seed,
            "inventory": VOWELS,
            "calibration": (),
            "held_out": STRANGERS,
            "timing": Timing(room_s=1.0, rest_s=0.1),
            "block": blocks,
        }
    )


def run_demo(out: Path, study: Study, transport: Transport) -> StudyFolder:
    StudyFolder.create(out, study, None)
    limit_s = _STUCK_S if transport == "yarp" else math.inf
    stopped = LalloError(
        "the demo was interrupted or stuck, as the line above shows. Run it again."
    )
    live, later = CAREGIVERS[:_LIVE], CAREGIVERS[_LIVE:]
    if not run_session(rehearsal(out, live, seed=study.seed), transport, live, limit_s):
        raise stopped
    print("A child teaches and three strangers test, faster than real time.", file=sys.stderr)
    for people, turns in ((later, 0), (STRANGERS, 2 * trial_count(study))):
        if not run_session(rehearsal(out, people, turns, seed=study.seed), "virtual", people):
            raise stopped
    return StudyFolder(out)
