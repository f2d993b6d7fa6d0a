"""Hearing, in seconds of audio for each second of CPU, beside librosa and Praat."""

import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from lallo.arrays import RATE_HZ, Array
from lallo.experiments.bench.timing import Timing, cpu_seconds, run_lallo
from lallo.hearing import pitch
from lallo.hearing.endpoints import utterances
from lallo.hearing.frames import CEPSTRA, FFT_SIZE, FRAME, HOP, HOP_S
from lallo.hearing.frontend import FrontEnd, frames_of
from lallo.learning.frame_listener import label_frames
from lallo.learning.perception import estimate, recognise
from lallo.learning.robot import Robot
from lallo.learning.token import Token
from lallo.learning.training import babble, learn, newborn
from lallo.records.audio_files import write_wav
from lallo.records.robots import save_robot
from lallo.sim.people import VOWELS, people
from lallo.sim.recorded_games import play
from lallo.sim.speech import speak
from lallo.voice.trajectory import through

_UNIT = "x real time"
_LIVE_BLOCK = 512
_FILE_BLOCK = 1 << 18


def measure(quick: bool) -> Iterator[Timing]:
    rng = np.random.default_rng(0)
    tokens = spoken_vowels(2 if quick else 7, rng)
    # Speed does not depend on how well the robot has babbled.
    robot = play(babble(newborn(), 100), tokens, rng)
    speech = np.concatenate([token.audio for token in tokens])
    long_s = 20 if quick else 300
    for seconds in (1, long_s):
        yield from _through_the_api(robot, np.resize(speech, seconds * RATE_HZ))
    live = partial(_push_all, speech[: 10 * RATE_HZ])
    yield Timing("MFCC and pitch", "api", "32 ms blocks", 10 / cpu_seconds(live), _UNIT)
    said = through(robot.phonemes[0].position, [0.4])
    lesson_s = cpu_seconds(lambda: learn(robot, [tokens[0].imitating(said)]))
    yield Timing("learning", "api", "1 lesson", 1 / lesson_s, "lessons/s")

    with tempfile.TemporaryDirectory() as folder:
        save_robot(robot, folder)
        for seconds in (1, 60 if quick else 3600):
            write_wav(wav := Path(folder, "speech.wav"), np.resize(speech, seconds * RATE_HZ))
            run = partial(run_lallo, "recognise", folder, wav, "--each")
            yield Timing("recognition", "cli", f"{seconds} s", seconds / cpu_seconds(run, 1), _UNIT)


def spoken_vowels(speakers: int, rng: np.random.Generator) -> list[Token]:
    """Every vowel of each of this many simulated people, in a second of faint noise."""
    return [
        Token(person.name, vowel, _second(speak(person, vowel, rng, 0.35).audio, rng), 0.3, 0.65)
        for person in people(speakers, 0)
        for vowel in VOWELS
    ]


def _through_the_api(robot: Robot, audio: Array) -> Iterator[Timing]:
    seconds = len(audio) / RATE_HZ
    blocks = np.split(audio, range(_FILE_BLOCK, len(audio), _FILE_BLOCK))

    def rate(work: Callable[[], object]) -> float:
        return seconds / cpu_seconds(work, 10 if seconds < 10 else 2)

    def by_utterance() -> object:
        return [recognise(robot, estimate(robot, one)) for one in utterances(blocks)]

    size, ours = f"{seconds:g} s", rate(partial(frames_of, audio))
    for peer, work in (("librosa", _librosa), ("Praat", _praat)):
        yield Timing("MFCC and pitch", "api", size, ours, _UNIT, peer, rate(partial(work, audio)))
    yield Timing("recognition", "api", size, rate(by_utterance), _UNIT)
    by_frame = rate(lambda: list(label_frames(robot, blocks)))
    yield Timing("recognition of frames", "api", size, by_frame, _UNIT)


def _second(vowel: Array, rng: np.random.Generator) -> Array:
    audio = rng.normal(0, 1e-3, RATE_HZ).astype(np.float32)
    audio[int(0.3 * RATE_HZ) :][: len(vowel)] += vowel
    return audio


def _push_all(audio: Array) -> None:
    front_end = FrontEnd()
    for start in range(0, len(audio), _LIVE_BLOCK):
        front_end.push(audio[start : start + _LIVE_BLOCK])


def _librosa(audio: Array) -> object:
    import librosa

    framing: dict[str, Any] = {"y": audio, "sr": RATE_HZ, "hop_length": HOP}
    mfcc = librosa.feature.mfcc(
        n_mfcc=CEPSTRA + 1, n_fft=FFT_SIZE, win_length=FRAME, n_mels=26, **framing
    )
    return mfcc, librosa.yin(
        fmin=pitch.FLOOR_HZ, fmax=pitch.CEILING_HZ, frame_length=pitch.WINDOW, **framing
    )


def _praat(audio: Array) -> object:
    import parselmouth

    sound = parselmouth.Sound(audio.astype(float), RATE_HZ)
    mfcc = sound.to_mfcc(
        CEPSTRA, FRAME / RATE_HZ / 2, HOP_S
    )  # its window is twice the length given
    return mfcc, sound.to_pitch_ac(HOP_S, pitch.FLOOR_HZ, pitch_ceiling=pitch.CEILING_HZ)
