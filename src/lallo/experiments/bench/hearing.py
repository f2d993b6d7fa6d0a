"""Hearing and imitating, in seconds of audio for each second of CPU, beside librosa and Praat."""

import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import parselmouth

from lallo import api
from lallo.arrays import RATE_HZ, Array
from lallo.experiments.bench.inputs import spoken_vowels
from lallo.experiments.bench.timing import Timing, cpu_seconds, run_lallo
from lallo.hearing import pitch
from lallo.hearing.frames import CEPSTRA, FFT_SIZE, FRAME, HOP, HOP_S
from lallo.hearing.frontend import FrontEnd, frames_of
from lallo.learning.robot import Robot
from lallo.learning.training import BABBLES, learn
from lallo.records.audio_files import write_wav
from lallo.sim.recorded_games import play
from lallo.voice.trajectory import through

_UNIT = "x real time"
_LIVE_BLOCK = 512
_ANALYSIS = "Praat: pitch and formants alone"


def measure(quick: bool) -> Iterator[Timing]:
    rng = np.random.default_rng(0)
    tokens = spoken_vowels(2 if quick else 7, rng)
    # The speed of hearing does not depend on how well the robot has babbled.
    robot = play(api.babble(100), tokens, rng)
    speech = np.concatenate([token.audio for token in tokens])
    for seconds in (1, 20 if quick else 300):
        yield from _through_the_api(robot, np.resize(speech, seconds * RATE_HZ))
    yield _streamed(speech[: 10 * RATE_HZ])
    said = through(robot.phonemes[0].position, [0.4])
    lesson_s = cpu_seconds(lambda: learn(robot, [tokens[0].imitating(said)]))
    yield Timing("learning", "api", "1 lesson", 1 / lesson_s, "lessons/s")
    for count in (100,) if quick else (100, BABBLES):
        rate = count / cpu_seconds(partial(api.babble, count), 1)
        yield Timing("babbling", "api", f"{count} babbles", rate, "babbles/s")
    with tempfile.TemporaryDirectory() as folder:
        api.save_robot(robot, folder)
        for files, seconds in ((1, 1), (1, 60), (60, 1)) if quick else ((1, 1), (1, 600), (600, 1)):
            yield from _through_commands(
                Path(folder), np.resize(speech, (files, seconds * RATE_HZ))
            )


def _through_the_api(robot: Robot, audio: Array) -> Iterator[Timing]:
    seconds = len(audio) / RATE_HZ

    def rate(work: Callable[[Array], object]) -> float:
        return seconds / cpu_seconds(partial(work, audio), 20 if seconds < 10 else 3)

    size, ours, analysis = f"{seconds:g} s", rate(frames_of), rate(_praat_analysis)
    for peer, work in (("librosa", _librosa), ("Praat", _praat)):
        yield Timing("MFCC and pitch", "api", size, ours, _UNIT, peer, rate(work))
    each = rate(lambda sound: list(api.hear_each(robot, sound, RATE_HZ)))
    yield Timing("recognition", "api", size, each, _UNIT, _ANALYSIS, analysis)
    frames = rate(lambda sound: list(api.hear_frames(robot, sound, RATE_HZ)))
    yield Timing("recognition of frames", "api", size, frames, _UNIT, _ANALYSIS, analysis)
    said_back = rate(lambda sound: api.imitate(robot, sound, RATE_HZ).audio)
    yield Timing("imitation", "api", size, said_back, _UNIT)


def _through_commands(robot: Path, sounds: Array) -> Iterator[Timing]:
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
        yield Timing(feature, "cli", size, sounds.size / RATE_HZ / used_s, _UNIT)


def _streamed(audio: Array) -> Timing:
    """librosa keeps no state, so each block comes with the samples that its first frame needs."""
    starts, past = range(pitch.WINDOW, len(audio) - _LIVE_BLOCK, _LIVE_BLOCK), pitch.WINDOW - HOP
    front_end, seconds = FrontEnd(), len(starts) * _LIVE_BLOCK / RATE_HZ
    ours = cpu_seconds(lambda: [front_end.push(audio[at : at + _LIVE_BLOCK]) for at in starts])
    theirs = cpu_seconds(lambda: [_librosa(audio[at - past : at + _LIVE_BLOCK]) for at in starts])
    return Timing(
        "MFCC and pitch", "api", "32 ms blocks", seconds / ours, _UNIT, "librosa", seconds / theirs
    )


def _librosa(audio: Array) -> object:
    import librosa

    framing: dict[str, Any] = {"y": audio, "sr": RATE_HZ, "hop_length": HOP, "center": False}
    mfcc = librosa.feature.mfcc(
        n_mfcc=CEPSTRA + 1, n_fft=FFT_SIZE, win_length=FRAME, n_mels=26, **framing
    )
    return mfcc, librosa.yin(
        fmin=pitch.FLOOR_HZ, fmax=pitch.CEILING_HZ, frame_length=pitch.WINDOW, **framing
    )


def _praat(audio: Array) -> object:
    sound = parselmouth.Sound(audio.astype(float), RATE_HZ)
    half_window_s = FRAME / RATE_HZ / 2  # Praat's window is twice the length given
    return sound.to_mfcc(CEPSTRA, half_window_s, HOP_S), _praat_pitch(sound)


def _praat_analysis(audio: Array) -> object:
    """What a classifier of vowels would start from."""
    sound = parselmouth.Sound(audio.astype(float), RATE_HZ)
    return sound.to_formant_burg(HOP_S), _praat_pitch(sound)


def _praat_pitch(sound: parselmouth.Sound) -> object:
    return sound.to_pitch_ac(HOP_S, pitch.FLOOR_HZ, pitch_ceiling=pitch.CEILING_HZ)
