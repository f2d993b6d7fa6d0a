"""The acoustics of a simulated person's phonemes: levels, formant transitions and bursts."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lallo.arrays import RATE_HZ, Array
from lallo.sim import klatt
from lallo.sim.people import VOWELS

NASALS = ("m", "n")
CONSONANTS = ("b", "d", "g", *NASALS)
PAUSE = " "
MARGIN_S = 0.02
"""The silence at each end of an utterance."""

_TRANSITION_S = {"b": 0.035, "m": 0.035, "d": 0.05, "n": 0.05, "g": 0.06}
_MURMUR_DB = ((80, 2), (87, 14))
_VOICE_BAR_DB = ((62, 18), (77, 28))
"""The lower and the upper bounds of (voicing amplitude, spectral tilt)."""


@dataclass(frozen=True)
class TimedPhoneme:
    phoneme: str
    start_s: float
    end_s: float


def klatt_parameters(
    segments: Sequence[TimedPhoneme], targets: dict[str, Array], rng: np.random.Generator
) -> klatt.Parameters:
    parameters = klatt.Parameters(segments[-1].end_s + MARGIN_S)
    names = [PAUSE, *(segment.phoneme for segment in segments), PAUSE]
    for before, segment, after in zip(names, segments, names[2:], strict=False):
        name, start_s, end_s = segment.phoneme, segment.start_s, segment.end_s
        if name in VOWELS:
            _add_vowel(parameters, before, segment, after, targets[name], rng)
        elif name in CONSONANTS:
            # Behind a stop's closure only the voice bar is heard; through the nose, a murmur.
            level_db, muffling_db = rng.uniform(*_MURMUR_DB if name in NASALS else _VOICE_BAR_DB)
            if before == PAUSE:
                parameters.voicing_db.append((start_s, 50))
            inside_s = (start_s + 0.012, end_s - 0.004)
            parameters.voicing_db += [(t, level_db) for t in inside_s]
            parameters.muffling_db += [
                (start_s, 0),
                *((t, muffling_db) for t in inside_s),
                (end_s + 0.004, 0),
            ]
            closed_hz = _locus_hz(name, targets[after]) * [0, 1, 1] + [
                450 if name in NASALS else 200,
                0,
                0,
            ]
            parameters.formants_hz += [(t, closed_hz) for t in inside_s]
            if name in NASALS:
                parameters.nasality += [
                    (start_s - 0.04, 0),
                    *((t, 1) for t in inside_s),
                    (end_s + 0.04, 0),
                ]
        else:
            parameters.voicing_db += [(start_s + 0.005, 0), (end_s - 0.005, 0)]
    parameters.voicing_db += [(segments[0].start_s - 0.005, 0), (segments[-1].end_s + 0.005, 0)]
    return parameters


def _add_vowel(
    parameters: klatt.Parameters,
    before: str,
    vowel: TimedPhoneme,
    after: str,
    target_hz: Array,
    rng: np.random.Generator,
) -> None:
    start_s, end_s = vowel.start_s, vowel.end_s
    glide_s = 0.4 * (end_s - start_s)
    rise_s, fall_s = (
        glide_s
        if neighbour in VOWELS
        else min(_TRANSITION_S.get(neighbour, 0.045) * rng.lognormal(0, 0.25), glide_s)
        for neighbour in (before, after)
    )
    drift = rng.lognormal(0, 0.012, 3)
    parameters.formants_hz += [
        (start_s + rise_s, target_hz / drift),
        (end_s - fall_s, target_hz * drift),
    ]
    for neighbour, edge_s in ((before, start_s + 0.002), (after, end_s - 0.002)):
        if neighbour in CONSONANTS:
            parameters.formants_hz.append(
                (edge_s, _locus_hz(neighbour, target_hz) * rng.lognormal(0, 0.035, 3))
            )
    if before == PAUSE:
        parameters.voicing_db += [(start_s, 65), (start_s + 0.03, 90)]
    else:
        parameters.voicing_db.append((start_s + 0.006, 90))
    if after == PAUSE:
        parameters.voicing_db += [(end_s - 0.05, rng.uniform(85, 89)), (end_s, 65)]
    else:
        parameters.voicing_db.append((end_s - 0.01, 89))


def _locus_hz(consonant: str, vowel_hz: Array) -> Array:
    """The formants at the edge of a vowel, by locus equations: F2 is linear in the vowel's F2."""
    f1, f2, f3 = vowel_hz
    if consonant in ("d", "n"):
        edge = (0.42 * f2 + 1100, 2650)
    elif consonant == "g" and f2 > 1200:  # the velar pinch: F2 and F3 nearly meet
        edge = (0.4 * f2 + 1400, 0.4 * f2 + 1750)
    elif consonant == "g":
        edge = (f2 + 250, 2150)
    else:
        edge = (0.75 * f2 + 120, f3 - 250)
    return np.array([0.3 * f1 + 170, *edge])


def burst_of(stop: str, vowel_hz: Array, scale: float, rng: np.random.Generator) -> Array:
    """Diffuse and falling at the lips, diffuse and rising at the ridge, compact at the velum."""
    velar_hz = _locus_hz("g", vowel_hz)[1]
    length_s, level, peaks = {
        "b": (0.009, 0.2, [(600.0, 1400.0)]),
        "d": (0.014, 0.3, [(3700.0, 1800.0)]),
        "g": (0.026, 0.35, [(velar_hz * 1.05, 300.0)]),
    }[stop]
    count = round(length_s * rng.lognormal(0, 0.15) * RATE_HZ)
    noise = shaped_noise(count, [(hz * scale, width) for hz, width in peaks], rng)
    envelope = np.interp(np.arange(count), [0, 16, count - 32, count], [0, 1, 0.4, 0])
    return np.asarray(level * rng.lognormal(-0.2, 0.5) * noise * envelope)


def shaped_noise(
    count: int, peaks: Sequence[tuple[float, float]], rng: np.random.Generator
) -> Array:
    """Noise of unit power, with resonances at (centre, bandwidth) in Hz."""
    hz = np.fft.rfftfreq(count, 1 / RATE_HZ)
    shape = sum(1 / (1 + (2 * (hz - centre) / width) ** 2) for centre, width in peaks)
    noise = np.fft.irfft(np.fft.rfft(rng.standard_normal(count)) * shape, count)
    return np.asarray(noise / noise.std())
