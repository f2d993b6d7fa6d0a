"""Goal babbling, against the same sounds through VocalTractLab's plain `synth_block`."""

import subprocess
import sys
import time
from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec
from tempfile import TemporaryDirectory

from lallo.experiments.bench.timing import BenchRow, cpu_seconds
from lallo.goal_babbling.trials import Setting, learn_vowels
from lallo.goal_babbling.world import World, build_world
from lallo.learning.goals.skill_babbling import MotorNoise
from lallo.voice import vocaltractlab as vtl

_PEER = "synth_block, 0.5 s in 201 frames"
_UNIT = "babbled sounds/s"


def measure(quick: bool) -> Iterator[BenchRow]:
    """Only the sounds that a learner hears are counted; its tests are paid for, but not counted."""
    trials = 1 if quick else 5
    if find_spec("vocaltractlab_cython"):
        plain = partial(vtl.synthesize, vtl.vowel_shapes()[1], 0.5, frames=201)
        peer_rate = 1 / cpu_seconds(plain, repeats=1 if quick else 3)
        ours, paper = (build_world("vtl", "fitted", p, 0)[0] for p in ("default", "paper"))
        for size, world, setting in (
            ("VocalTractLab, our learner", ours, Setting()),
            ("VocalTractLab, the paper's learner", paper, Setting(MotorNoise(), "centres")),
        ):
            rate = _sounds_per_s(world, setting, trials)
            yield BenchRow("goal babbling", "api", size, rate, _UNIT, _PEER, peer_rate)
    maeda = build_world("maeda", "exact", "default", 0)[0]
    rate = _sounds_per_s(maeda, Setting(), trials)
    yield BenchRow("goal babbling", "api", "Maeda, our learner", rate, _UNIT)
    seconds = cpu_seconds(_command, repeats=1 if quick else 2)
    yield BenchRow("goal babbling", "cli", "Maeda, one trial", 60 / seconds, "runs/min")


def _sounds_per_s(world: World, setting: Setting, trials: int) -> float:
    before_s = time.process_time()
    sounds = sum(learn_vowels(world, setting, 0, n).sounds for n in range(1, trials + 1))
    return sounds / (time.process_time() - before_s)


def _command() -> None:
    with TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "lallo", "goal-babble", "--out", folder]
        subprocess.run(command, check=True, capture_output=True)
