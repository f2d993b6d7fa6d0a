"""The synthesizer and the formant solver beside VocalTractLab and Praat."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from lallo.experiments.bench import peers
from lallo.experiments.bench.peers import Peer
from lallo.experiments.bench.timing import BenchRow, cpu_seconds, run_lallo
from lallo.files.table_output import write_table
from lallo.voice import maeda, reference_phonemes, static, syllables
from lallo.voice.synthesizer import Synthesizer, synthesize
from lallo.voice.trajectory import STEP_S
from lallo.voice.voices import VOICES

SOUND = "moving tract to sound"
FORMANTS = "position to F1-F4"
REAL_TIME = "x real time"
POSITIONS = "positions per CPU second"


def measure(quick: bool) -> Iterator[BenchRow]:
    rng = np.random.default_rng(0)
    sound_peer, tube_peer = peers.vocaltractlab_calls()
    with tempfile.TemporaryDirectory() as folder:
        yield from _sound(_text(200 if quick else 2000, rng), sound_peer, Path(folder))
        yield from _formants(50_000 if quick else 200_000, rng, tube_peer, Path(folder))


def _sound(text: str, peer: Peer, folder: Path) -> Iterator[BenchRow]:
    long = syllables.plan(reference_phonemes.gestures(text))
    minute, word = long[: round(60 / STEP_S)], syllables.plan(reference_phonemes.gestures("bada"))
    synthesize(word)
    rate = word.duration_s / cpu_seconds(lambda: synthesize(word), 20)
    yield BenchRow(SOUND, "api", "one word", rate, REAL_TIME, *peer)
    yield BenchRow(SOUND, "api", "one word", rate, REAL_TIME, *peers.praat_synthesizer())
    for name, voice in VOICES.items():
        rate = minute.duration_s / cpu_seconds(partial(synthesize, minute, voice))
        yield BenchRow(SOUND, "api", f"a minute, {name}", rate, REAL_TIME, *peer)
    stream, blocks = Synthesizer(), [minute[start : start + 8] for start in range(0, 2000, 8)]
    rate = 2000 * STEP_S / cpu_seconds(lambda: [stream.render(block) for block in blocks])
    yield BenchRow(SOUND, "api", "40 ms blocks", rate, REAL_TIME, *peer)

    say = ("--out", folder / "said.wav")
    start_up_s = cpu_seconds(lambda: run_lallo("say", "a", *say))
    rate = long.duration_s / (cpu_seconds(lambda: run_lallo("say", text, *say)) - start_up_s)
    size = f"{long.duration_s / 60:.0f} minutes, less start-up"
    yield BenchRow(SOUND, "cli", size, rate, REAL_TIME, *peer)
    yield BenchRow("lallo say a", "cli", "start to end", 1 / start_up_s, "runs per CPU second")


def _formants(count: int, rng: np.random.Generator, peer: Peer, folder: Path) -> Iterator[BenchRow]:
    positions = rng.uniform(-maeda.LIMIT, maeda.LIMIT, (count, len(maeda.PARAMETERS)))
    for size, repeats in ((1, 200), (40, 50), (count, 3)):
        rate = size / cpu_seconds(partial(static.formants, positions[:size]), repeats)
        yield BenchRow(FORMANTS, "api", f"{size:,} at once", rate, POSITIONS, *peer)
    seconds = []
    for size in (1, count):
        write_table(folder / "positions.csv", maeda.PARAMETERS, positions[:size])
        seconds.append(cpu_seconds(lambda: run_lallo("tract", folder / "positions.csv")))
    rate = count / (seconds[1] - seconds[0])
    yield BenchRow(FORMANTS, "cli", f"{count:,} rows, less start-up", rate, POSITIONS, *peer)


def _text(words: int, rng: np.random.Generator) -> str:
    """Random words of one to three syllables, so that few are planned twice."""
    inventory = [consonant + vowel for consonant in "bdgptkmns" for vowel in "aeɛiɔou"]
    return " ".join("".join(rng.choice(inventory, rng.integers(1, 4))) for _ in range(words))
