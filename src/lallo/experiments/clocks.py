"""How far a session's times are from the truth, when the head keeps a clock of its own."""

import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import cast

import numpy as np

from lallo.arrays import RATE_HZ, Array
from lallo.experiments.rehearsal import rehearsal
from lallo.game.history import played
from lallo.game.study import Block, Study, Timing
from lallo.learning.robot import Robot
from lallo.msgs.lips import Lips
from lallo.msgs.senses import Audio
from lallo.msgs.speech import Speaking
from lallo.nodes.monitor import MonitorNode
from lallo.records.study_folder import StudyFolder
from lallo.sim.icub import IcubSim
from lallo.wire.in_process import InProcess


@dataclass(frozen=True)
class Timekeeping:
    accepted: list[bool]
    """For each turn in which the caregiver said what was called for."""
    babbles_heard: list[bool]
    latency_errors_s: Array
    """Logged minus true latency. It includes the endpoint's error, which echo increases."""
    sound_late_s: Array
    """For each block: how much later than the truth it was timed."""
    lips_late_s: Array
    """For each image: how much later than the sound of the same moment it was timed."""


def timekeeping(robot: Robot, turns: int, seed: int, **simulator: object) -> Timekeeping:
    """One session on the virtual clock, with an attentive caregiver."""
    games = ("imitate_caregiver", "imitate_robot", "imitate_caregiver", "babble")
    block = Block.model_validate({"games": games, "turns": turns})
    study = Study(robot="fresh", seed=seed, calibration=(), timing=Timing(room_s=1), block=(block,))
    with tempfile.TemporaryDirectory() as scratch:
        out, monitor = Path(scratch), MonitorNode()
        StudyFolder.create(out, study, robot)
        with InProcess(rehearsal(out, ["man1"], 0, (), seed=seed, **simulator), monitor) as world:
            speeches, lips, audio = world.tap(Speaking), world.tap(Lips), world.tap(Audio)
            world.run(lambda: monitor.finished)
            body = cast(IcubSim, world.nodes["icub_sim"])
        record = played(StudyFolder(out).log("man1").entries)
    acts = {act.turn: act for act in body.truth if act.faithful}
    sent_s = np.array([speech.time_s for speech in speeches])
    errors_s = [
        turn.latency_s - (sent_s[sent_s > act.end_s][0] - act.end_s)
        for turn in record
        if turn.latency_s and (act := acts.get(turn.number))
    ]
    # The simulator starts at 0 and loses nothing, so a sample's number tells its true time.
    card_hz = RATE_HZ * (1 + body.settings.rate_error_ppm * 1e-6)
    heard_s = np.cumsum([0, *(len(block.samples) for block in audio[:-1])]) / card_hz
    sound_late_s = np.array([block.time_s for block in audio]) - heard_s
    seen_s = np.array(body.filmed_s)[: len(lips)]
    images_late_s = np.array([one.time_s for one in lips]) - seen_s
    accepted = {turn.number: turn.verdict.outcome == "accepted" for turn in record}
    return Timekeeping(
        [accepted[turn.number] for turn in record if turn.number in acts],
        [accepted[turn.number] for turn in record if turn.rules.hears_itself],
        np.array(errors_s),
        sound_late_s,
        images_late_s - np.interp(seen_s, heard_s, sound_late_s),
    )
