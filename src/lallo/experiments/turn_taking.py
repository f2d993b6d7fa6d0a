"""Scores a session's verdicts against what the simulated caregiver really did."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import cast

import numpy as np

from lallo.experiments.rehearsal import rehearsal
from lallo.files.datasets import HILLENBRAND_VOWELS
from lallo.files.manifest import read_manifest
from lallo.game.history import lesson_kind, played
from lallo.game.study import Block, Study
from lallo.game.turn import Turn
from lallo.learning.robot import Robot
from lallo.nodes.monitor import MonitorNode
from lallo.records.study_folder import StudyFolder
from lallo.sim.acts import Act
from lallo.sim.icub import IcubSim
from lallo.sim.people import VOWELS
from lallo.sim.room import Acoustics
from lallo.wire.in_process import InProcess

LAB = Acoustics(reverberation_s=0.5, echo_db=-4, fan_db=-48, surge_db=10)
"""Harder than the simulator's usual room: speech is 25 dB above the fan, and 15 in a surge."""
_SHARED_S = 0.03


@dataclass(frozen=True)
class Judged:
    """A turn with the simulator's ground truth."""

    turn: Turn
    act: Act | None
    """The caregiver's sound that the judged reply overlaps most, or else their act in that turn."""
    own_voice: bool
    """The judged reply overlaps the robot's voice at the microphones."""

    @property
    def faithful(self) -> bool:
        act, turn = self.act, self.turn
        return (
            act is not None and act.faithful and (act.turn == turn.number or act.said == turn.card)
        )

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
        with InProcess(rehearsal(out, [participant], turns, (), **simulator), monitor) as world:
            world.run(lambda: monitor.finished)
            body = cast(IcubSim, world.nodes["icub_sim"])
        record = played(StudyFolder(out).log(participant).entries)
    replies = [act for act in body.truth if act.kind == "reply"]
    return [
        _beside_truth(turn, replies, body.played_s)
        for turn in record
        if not turn.rules.hears_itself
    ]


def awkward_session(
    robot: Robot, participant: str, turns: int, seed: int, manifest: Path | None = None
) -> list[Judged]:
    """Nearly every other turn goes wrong. With a manifest, the voice is that recorded speaker's."""
    block = Block(games=("imitate_caregiver", "imitate_robot"), turns=turns)
    inventory = HILLENBRAND_VOWELS if manifest else tuple(VOWELS)
    study = Study(robot="fresh", seed=seed, inventory=inventory, block=(block,))
    voice = {"manifests": [manifest], "labels": inventory} if manifest else {}
    return play(study, robot, participant, turns, seed=seed, awkward=0.45, room=LAB, **voice)


def recorded_speakers(manifest: Path, seed: int) -> list[str]:
    """One of each group: a man, a woman, a boy and a girl."""
    groups = {
        recording.speaker: recording.extra["group"] for recording in read_manifest([manifest])
    }
    order = np.random.default_rng(seed).permutation(list(groups)).tolist()
    return sorted({groups[speaker]: speaker for speaker in order}.values())


def first_words(robot: Robot, participant: str, seed: int) -> tuple[float, list[bool]]:
    """The default study's teaching: its session time, and which test vowels are named right."""
    usual = Study(robot="fresh").block
    blocks = (*usual[:-1], Block(games=("test",), turns=50))
    judged = play(Study(robot="fresh", seed=seed, block=blocks), robot, participant, seed=seed)
    tests = [j.turn for j in judged if j.turn.rules.is_scored]
    return tests[0].time_s, [turn.label == turn.card for turn in tests]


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
