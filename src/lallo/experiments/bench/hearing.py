"""Hearing and imitating, in seconds of audio for each second of CPU, beside librosa and Praat."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from lallo import api
from lallo.arrays import RATE_HZ, Array
from lallo.experiments.bench import peers
from lallo.experiments.bench.inputs import spoken_vowels
from lallo.experiments.bench.timing import BenchRow, cpu_seconds, run_lallo
from lallo.files.audio import write_wav
from lallo.hearing import pitch
from lallo.hearing.frames import HOP
from lallo.hearing.frontend import FrontEnd, frames_of
from lallo.learning.robot import Robot
from lallo.learning.training import BABBLES, learn
from lallo.teaching.recordings import teach
from lallo.voice.trajectory import through

_UNIT = "x real time"
_LIVE_BLOCK = 512


def measure(quick: bool) -> Iterator[BenchRow]:
    rng = np.random.default_rng(0)
    tokens = spoken_vowels(2 if quick else 7, rng)
    robot = teach(api.load_robot(), tokens, rng)[0]
    speech = np.concatenate([token.audio for token in tokens])
    for seconds in (1, 20 if quick else 300):
        yield from _through_the_api(robot, np.resize(speech, seconds * RATE_HZ))
    yield _streamed(speech[: 10 * RATE_HZ])
    said = through(robot.phonemes[0].position, [0.4])
    lesson_s = cpu_seconds(lambda: learn(robot, [tokens[0].imitating(said)]))
    yield BenchRow("learning", "api", "1 lesson", 1 / lesson_s, "lessons/s")
    for count in (100,) if quick else (100, BABBLES):
        rate = count / cpu_seconds(partial(api.babble, count, preset="paper"), 1)
        yield BenchRow("babbling (paper)", "api", f"{count} babbles", rate, "babbles/s")
    with tempfile.TemporaryDirectory() as folder:
        api.save_robot(robot, folder)
        for files, seconds in ((1, 1), (1, 60), (60, 1)) if quick else ((1, 1), (1, 600), (600, 1)):
            yield from _through_commands(
                Path(folder), np.resize(speech, (files, seconds * RATE_HZ))
            )


def _through_the_api(robot: Robot, audio: Array) -> Iterator[BenchRow]:
    seconds, rate = len(audio) / RATE_HZ, partial(peers.times_real_time, audio=audio)
    size, ours, analysis = f"{seconds:g} s", rate(frames_of), peers.praat_analysis(audio)
    for peer, work in (("librosa", peers.librosa_features), ("Praat", peers.praat_features)):
        yield BenchRow("MFCC and pitch", "api", size, ours, _UNIT, peer, rate(work))
    each = rate(lambda sound: list(api.hear_each(robot, sound, RATE_HZ)))
    yield BenchRow("recognition", "api", size, each, _UNIT, *analysis)
    frames = rate(lambda sound: list(api.hear_frames(robot, sound, RATE_HZ)))
    yield BenchRow("recognition of frames", "api", size, frames, _UNIT, *analysis)
    tracks = rate(lambda sound: list(api.motor_tracks(robot, sound, RATE_HZ)))
    yield BenchRow("motor tracks", "api", size, tracks, _UNIT, *analysis)


def _through_commands(robot: Path, sounds: Array) -> Iterator[BenchRow]:
    """With start-up."""
    wavs = [robot / f"{number}.wav" for number in range(len(sounds))]
    for wav, audio in zip(wavs, sounds, strict=True):
        write_wav(wav, audio)
    size = f"{len(sounds)} x {sounds.shape[1] // RATE_HZ} s"
    commands: dict[str, tuple[str | Path, ...]] = {
        "recognition": ("recognise", "--each"),
        "recognition of frames": ("recognise", "--frames"),
        "imitation": ("imitate", "--out", robot / "said"),
    }
    for feature, words in commands.items():
        used_s = cpu_seconds(partial(run_lallo, *words, robot, *wavs), 2)
        yield BenchRow(feature, "cli", size, sounds.size / RATE_HZ / used_s, _UNIT)


def _streamed(audio: Array) -> BenchRow:
    """librosa keeps no state, so each block comes with the samples that its first frame needs."""
    starts, past = (
        range(pitch.SPEAKING.window, len(audio) - _LIVE_BLOCK, _LIVE_BLOCK),
        pitch.SPEAKING.window - HOP,
    )
    front_end, seconds = FrontEnd(), len(starts) * _LIVE_BLOCK / RATE_HZ
    ours = cpu_seconds(lambda: [front_end.push(audio[at : at + _LIVE_BLOCK]) for at in starts])
    theirs = cpu_seconds(
        lambda: [peers.librosa_features(audio[at - past : at + _LIVE_BLOCK]) for at in starts]
    )
    return BenchRow(
        "MFCC and pitch", "api", "32 ms blocks", seconds / ours, _UNIT, "librosa", seconds / theirs
    )
