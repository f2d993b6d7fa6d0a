"""How a simulated person says vowels, glides and syllables, and how their lips move."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from lallo import ipa
from lallo.arrays import RATE_HZ, Array
from lallo.errors import LalloError
from lallo.sim import klatt
from lallo.sim.people import VOWELS, Person
from lallo.sim.phonetics import (
    CONSONANTS,
    MARGIN_S,
    NASALS,
    PAUSE,
    TimedPhoneme,
    burst_of,
    klatt_parameters,
    shaped_noise,
)

LIP_STEP_S = 0.01
SPEECH_RMS = 0.08

_LIP_MOVE_S = 0.12
_NEUTRAL_WIDTH = 0.5


@dataclass(frozen=True)
class Spoken:
    audio: Array
    opening: Array
    """Every LIP_STEP_S from the first sample: 0 is shut and 1 a wide [a]."""
    width: Array
    """0 is rounded, 0.5 neutral and 1 spread."""
    segments: tuple[TimedPhoneme, ...]

    @property
    def duration_s(self) -> float:
        return len(self.audio) / RATE_HZ

    def lips_at(self, time_s: float) -> tuple[float, float]:
        """Opening and width. The lips leave their rest before the sound, and return after it."""
        times_s = np.arange(len(self.opening)) * LIP_STEP_S
        outside_s = max(-time_s, time_s - self.duration_s, 0.0)
        engaged = max(0.0, 1 - outside_s / _LIP_MOVE_S)
        opening = float(np.interp(time_s, times_s, self.opening))
        width = float(np.interp(time_s, times_s, self.width))
        return engaged * opening, _NEUTRAL_WIDTH + engaged * (width - _NEUTRAL_WIDTH)


def spell(text: str) -> tuple[str, ...]:
    """The phonemes of "a", "ia" or "ba-da ga". Hyphens join syllables; spaces are pauses."""
    return tuple(PAUSE.join(ipa.normalise(text).replace("-", "").replace(".", "").split()))


def can_say(phonemes: Sequence[str]) -> bool:
    """Whether these are known phonemes, with a vowel after each consonant."""
    return (
        bool(phonemes)
        and all(
            phoneme in VOWELS or (after in VOWELS and phoneme in CONSONANTS) or phoneme == PAUSE
            for phoneme, after in zip(phonemes, [*phonemes[1:], ""], strict=True)
        )
        and PAUSE not in (phonemes[0], phonemes[-1])
    )


def check_sayable(said: Sequence[str]) -> None:
    if not can_say(said):
        raise LalloError(
            f"a simulated person cannot say {''.join(said)!r}. "
            f"Use {' '.join(VOWELS)}, each alone or after one of {' '.join(CONSONANTS)}."
        )


def lips_for(formants_hz: Array) -> tuple[float, float]:
    """The opening and width that go with a man's F1 and F2."""
    opening = np.interp(formants_hz[0], [280, 680], [0.2, 1.0])
    width = np.interp(formants_hz[1], [780, 1000, 1350, 2150], [0.0, 0.25, 0.5, 0.95])
    return float(opening), float(width)


def speak(
    person: Person,
    phonemes: str | Sequence[str],
    rng: np.random.Generator,
    duration_s: float | None = None,
) -> Spoken:
    """One token, with random variation. Adjacent vowels glide; `duration_s` is met roughly."""
    said = spell(phonemes) if isinstance(phonemes, str) else tuple(map(_respell, phonemes))
    check_sayable(said)
    segments = _timing(person, said, rng, duration_s)
    targets = {p: person.formants_hz(p) * rng.lognormal(0, 0.025, 3) for p in said if p in VOWELS}
    parameters = klatt_parameters(segments, targets, rng)
    parameters.pitch_hz = _intonation(person, parameters.duration_s, rng)
    audio = klatt.render(parameters, person, rng)
    audio /= _loudest_rms(audio)
    for consonant, vowel in pairwise(segments):
        if consonant.phoneme in CONSONANTS and consonant.phoneme not in NASALS:
            burst = burst_of(consonant.phoneme, targets[vowel.phoneme], person.formant_scale, rng)
            end = round(vowel.start_s * RATE_HZ) + 48
            audio[end - len(burst) : end] += burst
    audio *= SPEECH_RMS * rng.lognormal(0, 0.25)
    return Spoken(audio, *_lips(segments, targets, parameters.duration_s, rng), segments)


def cough(rng: np.random.Generator) -> Spoken:
    """One to three explosive, unvoiced bursts through an open tract."""
    time_s = np.arange(round(rng.uniform(0.22, 0.35) * RATE_HZ)) / RATE_HZ
    envelope = np.minimum(time_s / 0.008, 1) * np.exp(-time_s / rng.uniform(0.06, 0.11))
    envelope = np.concatenate([envelope * 0.75**index for index in range(rng.integers(1, 4))])
    peaks = [(rng.uniform(400, 700), 250), (rng.uniform(1300, 1800), 400), (2700, 900)]
    audio = 2 * SPEECH_RMS * envelope * shaped_noise(len(envelope), peaks, rng)
    opening = 0.3 + 0.4 * envelope[:: round(LIP_STEP_S * RATE_HZ)]
    return Spoken(audio.astype(np.float32), opening, np.full_like(opening, _NEUTRAL_WIDTH), ())


def chatter(rng: np.random.Generator) -> str:
    """A remark of a few made-up words."""
    return PAUSE.join(
        "".join(rng.choice(CONSONANTS) + rng.choice(VOWELS) for _ in range(rng.integers(1, 4)))
        for _ in range(rng.integers(2, 5))
    )


def _respell(phoneme: str) -> str:
    return ipa.normalise(phoneme) or PAUSE


def _timing(
    person: Person, said: Sequence[str], rng: np.random.Generator, duration_s: float | None
) -> tuple[TimedPhoneme, ...]:
    is_vowel = np.isin(said, VOWELS)
    vowel_s = max(0.42 / np.sqrt(is_vowel.sum()), 0.14)
    lengths_s = (
        np.where(is_vowel, vowel_s, 0.085) * rng.lognormal(0, 0.12, len(said)) * person.tempo
    )
    if duration_s is not None:
        stretch = (duration_s - lengths_s[~is_vowel].sum()) / lengths_s[is_vowel].sum()
        lengths_s[is_vowel] *= stretch
    lengths_s = np.maximum(lengths_s, np.where(is_vowel, 0.12, 0.06))
    edges_s = (MARGIN_S + np.append(0, lengths_s.cumsum())).tolist()
    return tuple(map(TimedPhoneme, said, edges_s, edges_s[1:]))


def _intonation(person: Person, duration_s: float, rng: np.random.Generator) -> list[klatt.Point]:
    """Level, falling, rising or arched, by a few semitones."""
    semitones = rng.normal(0, 1) + rng.normal([0.3, 0.6, -1.2], 1.0)
    times_s = [0, rng.uniform(0.3, 0.6) * duration_s, duration_s]
    return list(zip(times_s, person.f0_hz * 2 ** (semitones / 12), strict=True))


def _loudest_rms(audio: Array) -> float:
    frames = audio[: len(audio) // 640 * 640].reshape(-1, 640)
    return float(np.sqrt((frames**2).mean(axis=1).max()))


def _lips(
    segments: Sequence[TimedPhoneme],
    targets: dict[str, Array],
    duration_s: float,
    rng: np.random.Generator,
) -> tuple[Array, Array]:
    points = []
    shape = (0.0, _NEUTRAL_WIDTH)
    for segment in reversed(segments):  # a consonant takes the width of the vowel that follows
        length_s = segment.end_s - segment.start_s
        if segment.phoneme in VOWELS:
            shape = lips_for(targets[segment.phoneme])
            opening, inset_s = shape[0], min(0.4 * length_s, 0.08)
        else:
            opening = (
                shape[0]
                * {"b": 0, "m": 0, "d": 0.4, "n": 0.4, "g": 0.6, PAUSE: 0.5}[segment.phoneme]
            )
            inset_s = 0.002
        points += [
            (t, opening, shape[1]) for t in (segment.end_s - inset_s, segment.start_s + inset_s)
        ]
    times_s, openings, widths = np.array(points[::-1]).T
    steps_s = np.arange(0, duration_s + LIP_STEP_S, LIP_STEP_S)
    return (
        np.clip(np.interp(steps_s, times_s, openings) * rng.lognormal(0, 0.1), 0, 1),
        np.clip(np.interp(steps_s, times_s, widths) + rng.normal(0, 0.05), 0, 1),
    )
