"""Scores a session's verdicts against what the simulated caregiver really did."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from lallo.experiments.rehearsal import rehearsal
from lallo.game.history import lesson_kind, played
from lallo.game.study import Block, Study
from lallo.game.turn import Turn
from lallo.learning.robot import Robot
from lallo.nodes.monitor import MonitorNode
from lallo.records.study_folder import StudyFolder
from lallo.sim.acts import Act
from lallo.sim.icub import IcubSim
from lallo.wire.in_process import InProcess

FIVE_VOWELS = ("i", "e", "a", "o", "u")
_SHARED_S = 0.03


@dataclass(frozen=True)
class Judged:
    """A turn beside the truth."""

    turn: Turn
    act: Act | None
    """The caregiver's sound that the judged reply overlaps most, or else their act in that turn."""
    own_voice: bool
    """The judged reply overlaps the robot's voice at the microphones."""

    @property
    def faithful(self) -> bool:
        act = self.act
        return act is not None and act.faithful and act.turn == self.turn.number

    @property
    def accepted(self) -> bool:
        return self.turn.verdict.outcome == "accepted"

    @property
    def own_voice_learned(self) -> bool:
        return self.own_voice and lesson_kind(self.turn) is not None


def play(
    study: Study, robot: Robot, participant: str, turns: int = 0, **simulator: object
) -> list[Judged]:
    """One participant's session on the virtual clock. The robot's babbles are left out."""
    with tempfile.TemporaryDirectory() as scratch:
        out, monitor = Path(scratch), MonitorNode()
        StudyFolder.create(out, study, robot)
        with InProcess(rehearsal(out, [participant], turns, **simulator), monitor) as world:
            world.run(lambda: monitor.finished)
            body = cast(IcubSim, world.nodes["icub_sim"])
        record = played(StudyFolder(out).log(participant).entries)
    replies = [act for act in body.truth if act.kind == "reply"]
    return [_beside_truth(turn, replies, body.played_s) for turn in record if turn.game != "babble"]


def awkward_study(inventory: Sequence[str], seed: int) -> Study:
    games = ("imitate_caregiver", "imitate_robot")
    block = Block.model_validate({"games": games, "turns": 1000})
    return Study(robot="fresh", seed=seed, inventory=tuple(inventory), block=(block,))


def first_words_study(seed: int) -> Study:
    """The default study's five vowels, in as many turns as fit into five minutes, then a test."""
    teaching = Block(games=("imitate_caregiver", "imitate_robot"), turns=80)
    test = Block(games=("test",), turns=50)
    return Study(robot="fresh", seed=seed, inventory=FIVE_VOWELS, block=(teaching, test))


def _beside_truth(
    turn: Turn, acts: Sequence[Act], robot_s: Sequence[tuple[float, float]]
) -> Judged:
    start_s, end_s = turn.time_s + turn.reply.start_s, turn.time_s + turn.reply.end_s

    def shared_s(first_s: float, last_s: float) -> float:
        return min(end_s, last_s) - max(start_s, first_s)

    sounding = [act for act in acts if shared_s(act.start_s, act.end_s) > _SHARED_S]
    own = [act for act in acts if act.turn == turn.number]
    heard = max(sounding, key=lambda act: shared_s(act.start_s, act.end_s), default=None)
    # A faithful act that the robot missed counts against it, whatever it judged in its place.
    missed = [act for act in own if act.faithful and turn.verdict.outcome != "accepted"]
    act = missed[0] if missed else heard or next(iter(own), None)
    return Judged(turn, act, any(shared_s(*span_s) > _SHARED_S for span_s in robot_s))
