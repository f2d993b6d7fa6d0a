"""Files in and out, the motor cluster and the simulator."""

import tempfile
from collections.abc import Iterator
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import soundfile

from lallo.arrays import RATE_HZ
from lallo.experiments.bench.timing import BenchRow, cpu_seconds
from lallo.files.audio import read_audio
from lallo.learning.clustering import cluster
from lallo.msgs.game import Cue
from lallo.sim.icub import IcubSim
from lallo.sim.settings import IcubSimSettings
from lallo.voice.maeda import PARAMETERS
from lallo.wire.in_process import InProcess


def measure(quick: bool) -> Iterator[BenchRow]:
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        for channels, seconds in product((1, 2), (1, 60 if quick else 600)):
            yield _audio(Path(folder) / "sound.wav", channels, seconds, rng)
    for count in (40, 10_000):
        used_s = cpu_seconds(partial(cluster, rng.normal(size=(count, len(PARAMETERS))), rng))
        yield BenchRow("clustering", "api", f"{count} positions", 1 / used_s, "clusterings/s")
    for fps in (0, 15):
        yield _simulator(fps, turns=3 if quick else 20)


def _audio(path: Path, channels: int, seconds: int, rng: np.random.Generator) -> BenchRow:
    import librosa

    samples = rng.integers(-9000, 9000, (seconds * 44_100, channels), np.int16)
    soundfile.write(path, samples, 44_100)
    ours = seconds / cpu_seconds(lambda: read_audio(path))
    theirs = seconds / cpu_seconds(lambda: librosa.load(path, sr=RATE_HZ))
    size = f"{seconds} s of 44.1 kHz {'mono' if channels == 1 else 'stereo'}"
    return BenchRow("read audio", "api", size, ours, "x real time", "librosa.load", theirs)


def _simulator(fps: int, turns: int) -> BenchRow:
    turn_s = 3.0
    with InProcess([IcubSim(IcubSimSettings(fps=fps))]) as wire:

        def play() -> None:
            for turn in range(turns):
                wire.send(Cue(wire.now_s, "woman1", turn, 0, "test", "caregiver", "a", ""))
                wire.run(limit_s=turn_s)

        rate = turns * turn_s / cpu_seconds(play)
    return BenchRow("simulator", "api", f"eye at {fps} fps", rate, "x real time")
