"""Hearing, inverting and saying speech back, beside one float32 pass of wav2vec2-base alone."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from lallo import api
from lallo.arrays import RATE_HZ, Array
from lallo.experiments.bench.timing import BenchRow, cpu_seconds, run_lallo
from lallo.experiments.imitation import material
from lallo.experiments.recognisers import bench_package
from lallo.files.audio import write_wav

_UNIT, _PEER, _MODEL = "x real time", "wav2vec2-base, one pass", "facebook/wav2vec2-base-960h"
_PEER_COMMAND = f"""
import sys, soundfile, torch, transformers
model = transformers.Wav2Vec2Model.from_pretrained("{_MODEL}", local_files_only=True).eval()
for path in sys.argv[1:]:
    with torch.inference_mode():
        model(torch.from_numpy(soundfile.read(path, dtype="float32")[0])[None])
"""


def measure(quick: bool) -> Iterator[BenchRow]:
    import torch

    robot = api.load_robot()
    model = bench_package("transformers").Wav2Vec2Model.from_pretrained(_MODEL).eval()
    words = [word.audio for word in material.commands("reporting", 4 if quick else 20)]
    words = [audio for audio in words if material.imitation(robot, audio)]

    @torch.inference_mode()
    def theirs(sounds: list[Array]) -> object:
        return [model(torch.from_numpy(audio)[None]) for audio in sounds]

    def ours(sounds: list[Array]) -> object:
        return [api.imitate(robot, audio, RATE_HZ).audio for audio in sounds]

    running = np.concatenate([word.audio for word in material.rhymes("reporting", 15)])
    for size, sounds in (("a word", words[::4]), ("10 s", [running[: 10 * RATE_HZ]])):
        seconds = sum(map(len, sounds)) / RATE_HZ
        rates = [seconds / cpu_seconds(partial(work, sounds), 2) for work in (ours, theirs)]
        yield BenchRow("imitation", "api", size, rates[0], _UNIT, _PEER, rates[1])
    for sounds in (words[:1], words):
        yield _through_the_command(sounds)


def _through_the_command(sounds: list[Array]) -> BenchRow:
    """With start-up on both sides. Only lallo writes anything."""
    with tempfile.TemporaryDirectory() as folder:
        wavs = [Path(folder, f"{number}.wav") for number in range(len(sounds))]
        for wav, audio in zip(wavs, sounds, strict=True):
            write_wav(wav, audio)
        ours_s = cpu_seconds(partial(run_lallo, "imitate", *wavs, "--out", Path(folder, "said")), 2)
        command = [sys.executable, "-c", _PEER_COMMAND, *map(str, wavs)]
        theirs_s = cpu_seconds(lambda: subprocess.run(command, capture_output=True, check=True), 2)
    seconds, size = sum(map(len, sounds)) / RATE_HZ, f"{len(sounds)} x a word"
    return BenchRow("imitation", "cli", size, seconds / ours_s, _UNIT, _PEER, seconds / theirs_s)
