"""Consonants from real speakers whom the robot has not met, with the vowel-only control."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from tqdm import tqdm

from lallo import api
from lallo.arrays import RATE_HZ, Array
from lallo.files.audio import read_audio
from lallo.files.manifest import Recording, read_manifest
from lallo.files.tokens import read_tokens
from lallo.learning.robot import Robot
from lallo.learning.token import Token
from lallo.teaching.recordings import teach

_TEST_EVERY = 4
"""Every fourth speaker, in order of name, is for testing. The starting map overheard them all."""
_TRANSITION = 0.5
"""The share of the vowel that the control cuts off, to remove the formant transition."""
_FADE_S, _SILENCE_S = 0.01, 0.15
_NOISE_DB = 10.0


@dataclass(frozen=True)
class ConsonantScore:
    test: str
    speakers: int
    clips: int
    balanced_accuracy: float
    unheard: int
    """Clips that got no label. They count as wrong."""


def recorded_scores(
    babbled: Robot, speech: Path, labels: Sequence[str], rng: np.random.Generator
) -> Iterator[ConsonantScore]:
    """Teach three quarters of speechocean-cv's speakers, as `lallo teach` does, and test."""
    manifest = speech / "speechocean-cv" / "manifest.csv"
    unseen = sorted({one.speaker for one in read_manifest(manifest)})[::_TEST_EVERY]
    recordings = read_manifest(manifest, labels=labels)
    tests = [one for one in recordings if one.speaker in unseen]
    lessons = [one for one in recordings if one.speaker not in unseen]
    tokens = read_tokens(lessons, skip_faint=True)
    robot = teach(babbled, tokens, rng)[0]
    sounds = [read_audio(one.file) for one in tests]
    yield _score("speechocean-cv", robot, tests, sounds)

    babble = read_audio(speech / "noise" / "audio" / "babble8.flac")
    noisy = [_in_noise(audio, babble, rng) for audio in sounds]
    yield _score(f"speechocean-cv, {_NOISE_DB:g} dB babble", robot, tests, noisy)
    for name in ("mrt-words", "klettres-cv"):
        others = read_manifest(speech / name / "manifest.csv", labels=labels)
        yield _score(name, robot, others, [read_audio(one.file) for one in others])

    control = teach(babbled, [_without_consonant(token) for token in tokens], rng)[0]
    tails = [
        _tail(a, one.start_s or 0, one.end_s or 0) for a, one in zip(sounds, tests, strict=True)
    ]
    yield _score("speechocean-cv, vowel-only control", control, tests, tails)


def _score(
    test: str, robot: Robot, truth: Sequence[Recording], sounds: Sequence[Array]
) -> ConsonantScore:
    heard = np.array(
        [api.hear(robot, a, RATE_HZ).label for a in tqdm(sounds, test, leave=False, disable=None)]
    )
    labels = np.array([one.label for one in truth])
    recalls = [(heard[labels == label] == label).mean() for label in np.unique(labels)]
    speakers = len({one.speaker for one in truth})
    return ConsonantScore(
        test, speakers, len(truth), float(np.mean(recalls)), int((heard == "").sum())
    )


def _in_noise(audio: Array, noise: Array, rng: np.random.Generator) -> Array:
    """The noise runs before and after the clip too. The ratio is over the whole clip."""
    padded = np.pad(audio, RATE_HZ // 2)
    part = noise[rng.integers(len(noise) - len(padded)) :][: len(padded)]
    return np.asarray(
        padded + part * audio.std() / part.std() * 10 ** (-_NOISE_DB / 20), np.float32
    )


def _without_consonant(token: Token) -> Token:
    audio = _tail(token.audio, token.start_s, token.end_s)
    return replace(token, audio=audio, start_s=_SILENCE_S, end_s=len(audio) / RATE_HZ)


def _tail(audio: Array, start_s: float, end_s: float) -> Array:
    """The vowel's second half after silence: forwards, backwards and forwards, for length."""
    middle_s = start_s + _TRANSITION * (end_s - start_s)
    tail = audio[round(middle_s * RATE_HZ) : round(end_s * RATE_HZ)]
    tail = np.concatenate([tail, tail[::-1], tail])
    faded = tail * np.minimum(np.arange(len(tail)) / (_FADE_S * RATE_HZ), 1)
    return np.pad(faded, (round(_SILENCE_S * RATE_HZ), 0)).astype(np.float32)
