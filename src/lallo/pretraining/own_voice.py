"""The robot says tracks and listens to itself: random ones first, and later its imitations."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy import ndimage

from lallo.arrays import RATE_HZ, Array
from lallo.hearing.frames import VOICED
from lallo.hearing.frontend import frames_of
from lallo.learning.lexicon import CORNERS
from lallo.learning.track import LOUDNESS, POSITION, VELUM, VOICING, MotorTrack, resampled
from lallo.pretraining.clips import Columns
from lallo.pretraining.envelopes import envelopes
from lallo.voice import coarticulation, maeda, static, syllables
from lallo.voice.synthesizer import synthesize
from lallo.voice.voices import MAN, Voice

OWN_LEVEL_DB = -20.0
"""The loudest frame of a word at ordinary loudness."""

_KINDS: tuple[syllables.Kind, ...] = ("stop", "stop", "nasal", "fricative", "fricative")
_OPEN_CM2 = 0.25
_PERTURBATION = np.array([0.3, 0.3, 0.3, 0.3, 0.2, 0.4, 0.25, 0.15, 0.4], np.float32)

Embed = Callable[[Array, int], Array]
"""From audio and its number of frames to the teacher's embedding."""


class Babbler:
    """Makes up words from random vowels, and random constrictions of the lips and the tongue."""

    def __init__(self, rng: np.random.Generator) -> None:
        self._rng = rng
        positions = rng.dirichlet([0.6] * 3, 3000) @ CORNERS + rng.normal(0, 0.7, (3000, 6))
        positions = positions.clip(-maeda.LIMIT, maeda.LIMIT)
        self._vowels = positions[static.min_area_cm2(positions) > _OPEN_CM2]
        self._constrictions: dict[str, list[Array]] = {}
        for position in rng.normal(0, 1.4, (1500, 6)).clip(-maeda.LIMIT, maeda.LIMIT):
            gaps_cm = maeda.gap_model()[0] + position @ maeda.gap_model()[1]
            if gaps_cm[:12].min() > 0.3 > gaps_cm.min():
                place = coarticulation.place_of(position)
                self._constrictions.setdefault(place, []).append(position)

    def word(self) -> Array:
        """Its controls, between two pauses."""
        rng, gestures = self._rng, []
        for _ in range(rng.integers(1, 6)):
            gestures += [self._consonant() for _ in range(rng.choice([0, 1, 1, 1, 1, 2]))]
            gestures.append(syllables.Gesture(rng.choice(self._vowels), voiced=rng.random() < 0.95))
        gestures += [self._consonant()] * (rng.random() < 0.4)
        controls = MotorTrack.of(syllables.plan([gestures])).controls
        speed = np.exp(
            rng.normal(0.2, 0.25) + 0.4 * _smooth_noise(rng, 4 * len(controls), 1, 6)[:, 0]
        )
        places = np.cumsum(speed)
        controls = resampled(controls, places[places < len(controls) - 1])
        controls[:, POSITION] = controls[:, POSITION].clip(-maeda.LIMIT, maeda.LIMIT)
        controls[:, LOUDNESS] *= np.exp(0.3 * _smooth_noise(rng, len(controls), 1, 6)[:, 0] - 0.2)
        pauses = rng.integers(3, 9, 2).tolist()
        padded = np.pad(controls, (pauses, (0, 0)), "edge")
        padded[:, LOUDNESS] = np.pad(controls[:, LOUDNESS], pauses).clip(0, 2)
        return perturbed(padded, rng) if rng.random() < 0.4 else padded

    def _consonant(self) -> syllables.Gesture:
        rng = self._rng
        choices = list(self._constrictions.values())[rng.integers(len(self._constrictions))]
        kind = _KINDS[rng.integers(len(_KINDS))]
        voiced = kind == "nasal" or rng.random() < 0.4
        return syllables.Gesture(choices[rng.integers(len(choices))], kind, voiced)


def perturbed(controls: Array, rng: np.random.Generator) -> Array:
    """A nearby track, which shows the forward map how the sound changes with each control."""
    noise = (
        _smooth_noise(rng, len(controls), len(_PERTURBATION), rng.uniform(1.5, 6))
        * _PERTURBATION
        * rng.uniform(0.3, 1)
    )
    moved: Array = controls + noise
    moved[:, POSITION] = moved[:, POSITION].clip(-maeda.LIMIT, maeda.LIMIT)
    moved[:, LOUDNESS] = (controls[:, LOUDNESS] * np.exp(noise[:, LOUDNESS])).clip(0, 2)
    moved[:, VOICING] = moved[:, VOICING].clip(0, 1)
    moved[:, VELUM] = (controls[:, VELUM] + noise[:, VELUM] * (controls[:, VELUM] + 0.2)).clip(0, 1)
    return moved


def said(controls: Array, f0_hz: Array, rng: np.random.Generator, voice: Voice = MAN) -> Array:
    """Audio that gives one frame for each row."""
    track = MotorTrack(0.0, controls, f0_hz, np.zeros_like(controls))
    return synthesize(track.trajectory(), voice, int(rng.integers(2**31)))


def heard_back(controls: Array, rng: np.random.Generator, embed: Embed) -> Columns:
    """A training clip of the forward map: the controls, and their sound at a random pitch."""
    f0_hz = MAN.f0_hz * _pitch_contour(rng, len(controls))
    audio = said(controls, f0_hz, rng)
    frames = frames_of(audio)
    envelope = envelopes(frames, f0_hz, MAN.f0_hz, OWN_LEVEL_DB)
    return {
        "controls": controls.astype(np.float16),
        "envelope": envelope,
        "voiced": (frames.wide_voicing > VOICED).astype(np.float16),
        "embedding": embed(audio, len(controls)),
    }


def random_voice(rng: np.random.Generator) -> Voice:
    """From a large man to a small child, in whom the pharynx shrinks more than the mouth."""
    usual_hz = np.exp(rng.uniform(np.log(90), np.log(320)))
    size = -0.35 * np.log(usual_hz / MAN.f0_hz) + rng.normal(0, 0.04)
    build = 0.25 * size + rng.normal(0, 0.03)
    mouth, pharynx = np.exp([size - build, size + build]).clip(0.5, 1.45).tolist()
    return Voice(mouth, pharynx, 10.0 * round(usual_hz / 10))


def babble_in_other_voices(rng: np.random.Generator) -> Iterator[Array]:
    """What a robot overhears when it is given no recordings: up to four hours of it."""
    babbler = Babbler(rng)
    for _ in range(1000):
        voice, words = random_voice(rng), [babbler.word() for _ in range(12)]
        sounds = (
            said(one, voice.f0_hz * _pitch_contour(rng, len(one)), rng, voice) for one in words
        )
        yield np.concatenate([np.pad(sound, RATE_HZ // 8) for sound in sounds])


def _pitch_contour(rng: np.random.Generator, frames: int) -> Array:
    """A random falling pitch, relative to the usual one."""
    drift = rng.normal(0, 0.08) + 0.1 * _smooth_noise(rng, frames, 1, 12)[:, 0]
    contour: Array = np.exp(drift + np.linspace(0.08, -0.08, frames))
    return contour


def _smooth_noise(
    rng: np.random.Generator, frames: int, columns: int, sigma_frames: float
) -> Array:
    """Smooth noise of about unit variance."""
    white = rng.standard_normal((frames, columns), np.float32)
    smooth: Array = ndimage.gaussian_filter1d(white, sigma_frames, axis=0)
    return smooth * np.float32(np.sqrt(2 * np.sqrt(np.pi) * sigma_frames))
