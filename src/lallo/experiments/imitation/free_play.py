"""Recordings played to the whole robot in free play, through the simulated room and microphones."""

import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from lallo import api
from lallo.arrays import RATE_HZ, Array
from lallo.errors import LalloError
from lallo.experiments.latency import UNANSWERED_S, Stopwatch
from lallo.files.audio import write_wav
from lallo.files.table_output import write_table
from lallo.nodes.graph import application
from lallo.sim.acts import read_acts
from lallo.wire.in_process import InProcess
from lallo.wire.launcher import Launcher

_STEP = RATE_HZ // 100
_STUDY = 'robot = "fresh"\nattempts = 1\n[timing]\nroom_s = 1\n'


@dataclass(frozen=True)
class TimedAnswer:
    name: str
    """Of the sound that was played."""
    latency_s: float
    """From its true end to the first block at the loudspeaker. Below 0, the robot interrupted."""
    audio: Array | None
    """None if the robot said nothing."""


def trimmed(audio: Array, range_db: float = 30) -> Array:
    """From the first to the last 10 ms that are within this range of the loudest."""
    power = (audio[: len(audio) // _STEP * _STEP].reshape(-1, _STEP) ** 2).mean(axis=1)
    first, last = np.flatnonzero(power > power.max() / 10 ** (range_db / 10))[[0, -1]]
    return audio[first * _STEP : (last + 1) * _STEP]


def answers(
    robot: api.Robot, sounds: Mapping[str, Array], turns: int, yarp: bool, **body: object
) -> list[TimedAnswer]:
    """A visitor says random ones of the sounds. YARP enters a private network for good."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for name, audio in sounds.items():
            write_wav(folder / f"{name}.wav", trimmed(audio))
        rows = [(f"{name}.wav", "visitor", name) for name in sounds]
        write_table(folder / "sounds.csv", ("file", "speaker", "label"), rows)
        (folder / "study.toml").write_text(_STUDY)
        api.save_robot(robot, folder)
        options: dict[str, dict[str, object]] = {
            "recorder": {"robot": scratch, "study": str(folder / "study.toml")},
            "icub_sim": {"manifests": [folder / "sounds.csv"], "truth_logs": [folder / "truth"]}
            | body,
        }
        app, watch = application("sim", options), Stopwatch()
        with Launcher(app, watch) if yarp else InProcess(app, watch, real_time=False) as world:
            if not world.run(lambda: watch.cue.turn >= turns, 120 + 20 * turns):
                raise LalloError(f"free play is stuck ({watch.status()}). Run it again.")
        acts = [act for act in read_acts(folder / "truth") if act.kind == "reply"]
        acts = [act for act in acts if act.turn < turns]
    found = []
    for act in acts:
        said = (s for s in watch.spoken if act.start_s < s.time_s < act.end_s + UNANSWERED_S)
        speech = next(said, None)
        first_s = min((s for s in watch.sounds_s if s > act.start_s), default=np.inf)
        found.append(TimedAnswer(act.said, first_s - act.end_s, speech.audio if speech else None))
    return found
