"""The vowel within an utterance, and the noise behind it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from lallo.arrays import Array
from lallo.hearing import mel
from lallo.hearing.endpoints import Utterance, utterances
from lallo.hearing.frames import BIN_HZ, SILENCE_DB, Frames, smoothed
from lallo.hearing.harmonics import usual_pitch_hz

_BANK = mel.filter_bank(14, 200, 4000).astype(np.float32)
_LOUDNESS_EXPONENT = 0.4
"""Loudness adds up across bands, so a vowel outweighs a nasal murmur of the same power."""
_VOICING_DB = 15.0
"""What full voicing adds to a frame's sonority."""
_DROP_DB = 12.0
"""The nucleus ends where sonority falls this far below its peak."""
_FAINT_DB = 20.0
_NEIGHBOUR_FRAMES = 5
_BACKGROUND_FRAMES = 5
"""With this many recorded frames around the vowel, digital silence is left out of the noise."""

_BELOW_F2 = (BIN_HZ > 120) & (BIN_HZ < 1300)
_HUM_FRAMES = 130
_PARTIAL_HZ = 110
"""Half the width of one sinusoid in a frame's spectrum."""


@dataclass(frozen=True)
class Nucleus:
    rows: slice
    """Of the utterance's frames."""
    f0_hz: float
    sonority_db: Array
    """For every frame of the utterance."""
    noise: Array
    """The background's power spectrum, from the quieter half of the frames around the vowel."""


def sonority_db(frames: Frames, noise: Array | float = 0.0) -> Array:
    """(frames,): loudness in dB plus a term for voicing. `noise` is power in _BANK's bands."""
    bands = smoothed(frames.power @ _BANK)
    loudness = (np.maximum(bands - noise, 0.03 * bands) ** _LOUDNESS_EXPONENT).sum(axis=1)
    level_db: Array = 10 / _LOUDNESS_EXPONENT * np.log10(loudness)
    return level_db + _VOICING_DB * smoothed(frames.voicing)


@lru_cache(maxsize=4)
def nucleus(utterance: Utterance) -> Nucleus:
    """The frames around the broadest peak of sonority. The utterance must hold a frame."""
    frames = utterance.frames
    bands = smoothed(frames.power @ _BANK)
    quiet = np.minimum(bands[bands.sum(axis=1).argsort()[:4]].mean(axis=0), 0.2 * bands.max(axis=0))
    sonority = np.where(utterance.inside, sonority_db(frames, quiet), -np.inf)
    peak = _broadest_peak(sonority)
    gaps = np.flatnonzero(sonority < sonority[peak] - _DROP_DB)
    first = int(gaps[gaps < peak].max(initial=-1)) + 1
    stop = int(gaps[gaps > peak].min(initial=len(frames)))
    f0_hz = usual_pitch_hz(frames[first:stop])

    around = np.r_[: max(first - 1, 0), min(stop + 1, len(frames)) : len(frames)]
    padding = smoothed(smoothed((frames.level_db < SILENCE_DB + 1).astype(float))) > 0
    if len(recorded := around[~padding[around]]) >= _BACKGROUND_FRAMES:
        around = recorded
    noise = np.zeros(len(BIN_HZ), np.float32)
    if len(around) >= 3:
        quietest = frames.spectrum[around, 4:160].sum(axis=1).argsort()[: max(3, len(around) // 2)]
        noise = frames.power[around[quietest]].mean(axis=0)
    return Nucleus(slice(first, stop), f0_hz, sonority, noise)


def has_vowel(utterance: Utterance) -> bool:
    """False for a cough, a clatter, a beep or a surge of the background."""
    if not utterance.inside.any():
        return False
    vowel = nucleus(utterance)
    voicing = np.sort(utterance.frames.voicing[vowel.rows])
    if len(voicing) < 4 or voicing[-3:].mean() < 0.52:
        return False
    edge = len(voicing) // 4
    power = utterance.frames.power[vowel.rows][edge:-edge].mean(axis=0)
    # A clip cut from running speech has no quiet background, so a clear voice is enough.
    clear_voice = voicing[len(voicing) // 2] > 0.68 and len(voicing) < _HUM_FRAMES
    stands_out = 0 < 2.8 * vowel.noise[_BELOW_F2].sum() < power[_BELOW_F2].sum()  # by 4.5 dB
    own = np.maximum(power - vowel.noise, 0) * (BIN_HZ > 120)
    has_f1 = own[_BELOW_F2].sum() > 0.01 * own.sum()
    has_partials = own[np.abs(BIN_HZ - BIN_HZ[own.argmax()]) > _PARTIAL_HZ].sum() > 2e-3 * own.sum()
    return bool((clear_voice or stands_out) and has_f1 and has_partials)


def most_prominent(blocks: Iterable[Array]) -> Utterance | None:
    """The utterance of this audio with the strongest vowel, if any has one."""
    return max(filter(has_vowel, utterances(blocks)), key=_prominence, default=None)


def voiced_rows(utterance: Utterance) -> Array:
    """From the first to the last frame that is voiced and not much fainter than the vowel."""
    vowel = nucleus(utterance)
    loud = vowel.sonority_db > vowel.sonority_db[vowel.rows].max() - _FAINT_DB
    clear = np.flatnonzero(loud & utterance.frames.voiced)
    rows = np.append(clear, [vowel.rows.start, vowel.rows.stop - 1])
    return np.arange(rows.min(), rows.max() + 1)


def _broadest_peak(sonority: Array) -> int:
    """A click, or the end of an earlier word, may be higher than the vowel but is narrower."""
    padded = np.concatenate([[-np.inf], sonority, [-np.inf]])
    tops = (sonority >= padded[:-2]) & (sonority >= padded[2:]) & (sonority > sonority.max() - 10)
    peaks = np.flatnonzero(tops)[:, None]
    near = np.abs(np.arange(len(sonority)) - peaks) <= _NEIGHBOUR_FRAMES
    return int(
        peaks[(near * _weight(np.minimum(sonority, sonority[peaks]))).sum(axis=1).argmax(), 0]
    )


def _prominence(utterance: Utterance) -> float:
    vowel = nucleus(utterance)
    return float(_weight(vowel.sonority_db[vowel.rows]).sum())


def _weight(sonority: Array) -> Array:
    weight: Array = 10 ** (sonority / 30)
    return weight
