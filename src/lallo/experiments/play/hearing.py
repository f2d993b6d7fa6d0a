"""Detection of near speech in noise, and rejection of machine sounds."""

import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from lallo import api
from lallo.arrays import RATE_HZ, Array
from lallo.experiments.imitation import free_play, material
from lallo.experiments.imitation.material import Split
from lallo.experiments.imitation.phonetics import Measure
from lallo.experiments.latency import UNANSWERED_S
from lallo.experiments.play import scenes
from lallo.files.audio import read_audio, write_wav
from lallo.hearing.endpoints import Utterance, utterances
from lallo.learning.saying_back import hear_track
from lallo.sim.talkers import RECORDED_RMS

_WITHIN_S = 0.3
_WHOLE = 0.9
_AUDIBLE_DB = 20
"""Words are trimmed this far below their peak: faint tails would lower the measured level."""


def speech_in(robot: api.Robot, audio: Array) -> list[Utterance]:
    return [sound for sound in utterances([audio]) if len(hear_track(robot, sound))]


def found(
    robot: api.Robot, sounds: Sequence[Array], noise: Array, snr_db: float
) -> tuple[float, float]:
    """(% of the sounds detected as exactly one utterance, false alarms a minute)."""
    audio, spans_s = scenes.among(sounds, noise, snr_db)
    heard_s = np.array([(u.start_s, u.end_s) for u in speech_in(robot, audio)]).reshape(-1, 2)
    starts_s, ends_s = np.array(spans_s).T[:, :, None]
    meets = (heard_s[:, 0] < ends_s) & (heard_s[:, 1] > starts_s)
    fits = (heard_s[:, 0] > starts_s - _WITHIN_S) & (heard_s[:, 1] < ends_s + _WITHIN_S)
    right = (meets.sum(axis=1) == 1) & (meets & fits).any(axis=1)
    return 100 * float(right.mean()), float((~meets.any(axis=0)).sum() * 60 * RATE_HZ / len(audio))


def in_crowd(robot: api.Robot, split: Split) -> Iterator[Measure]:
    crowd = scenes.crowd(split)
    for kind, sounds in (
        ("vowels", scenes.vowels(split, 100)),
        ("words", scenes.words(split, 100)),
    ):
        for snr_db in (15, 10):
            percent, false = found(robot, sounds, crowd, snr_db)
            yield f"{kind} at {snr_db} dB: one short utterance, %", percent, len(sounds)
            yield f"{kind} at {snr_db} dB: false ones a minute", false, len(sounds)
    percent, false = found(robot, sounds, scenes.talkers(split, 3), 15)
    yield "words 15 dB above three talkers: one short utterance, %", percent, len(sounds)
    yield "words 15 dB above three talkers: false ones a minute", false, len(sounds)
    minutes = len(crowd) / RATE_HZ / 60
    alone = len(speech_in(robot, scenes.NOISE_RMS * crowd))
    yield "the crowd alone: false ones a minute", alone / minutes, 1


def machines(robot: api.Robot, split: Split) -> Iterator[Measure]:
    """A sound counts as taken for speech if it gets a motor track."""
    noises = [3 * scenes.NOISE_RMS * noise for noise in scenes.robot_noises(split)]
    for kind, sounds in (("made-up machines", scenes.machines(split, 90)), ("robot-noise", noises)):
        taken = sum(bool(speech_in(robot, sound)) for sound in sounds)
        yield f"{kind} taken for speech", taken, len(sounds)
    held = material.recordings("sustained-vowels")
    speakers = material.speakers_in(held, split)
    vowels = [read_audio(one.file) for one in held if one.speaker in speakers]
    shares = [sum(u.duration_s for u in speech_in(robot, v)) * RATE_HZ / len(v) for v in vowels]
    yield "sustained vowels taken for speech", sum(share > 0 for share in shares), len(vowels)
    yield "sustained vowels heard whole", sum(share > _WHOLE for share in shares), len(vowels)


def answered(
    robot: api.Robot, sounds: Sequence[Array], noise: Array, snr_db: float, turns: int
) -> list[float]:
    """How long each answer took, in free play with one microphone. Infinite if none came."""
    with tempfile.TemporaryDirectory() as scratch:
        write_wav(path := Path(scratch, "noise.wav"), scenes.NOISE_RMS * noise)
        room = {"noises": [path], "noise_db": 20 * np.log10(RECORDED_RMS) - snr_db}
        named = {
            f"word{index}": free_play.trimmed(sound, _AUDIBLE_DB)
            for index, sound in enumerate(sounds)
        }
        body = {"channels": 1, "rate_hz": RATE_HZ, "fps": 0, "block_s": 0.04, "room": room}
        return [
            answer.latency_s for answer in free_play.answers(robot, named, turns, False, **body)
        ]


def live(robot: api.Robot, split: Split) -> Iterator[Measure]:
    sounds = scenes.vowels(split, 40) + scenes.words(split, 40)
    noises = {
        "crowd": scenes.crowd(split),
        "robot-noise": np.concatenate(scenes.robot_noises(split)),
    }
    for kind, noise in noises.items():
        latencies_s = answered(robot, sounds, noise, 10, 80)
        timely_s = [one for one in latencies_s if 0 < one < UNANSWERED_S]
        count = len(latencies_s)
        yield f"{kind} at 10 dB: answered, %", 100 * len(timely_s) / count, count
        if timely_s:
            yield f"{kind}: ms, percentile 95", 1000 * np.percentile(timely_s, 95), len(timely_s)
