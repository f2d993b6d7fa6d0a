"""The vowel within an utterance."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from lallo.arrays import Array
from lallo.hearing.bands import smoothed
from lallo.hearing.endpoints import Utterance
from lallo.hearing.frames import Frames

_VOWEL_BINS = slice(6, 110)
"""190 to 3400 Hz."""
_VOICING_DB = 15.0
_DROP_DB = 12.0
_FAINT_DB = 18.0
_LEAST_VOICED = 3


@dataclass(frozen=True)
class Nucleus:
    rows: slice
    """Of the utterance's frames."""
    f0_hz: float


def sonority_db(frames: Frames) -> Array:
    """How much like a vowel each frame is: loud and periodic."""
    level_db: Array = 10 * np.log10(frames.power[:, _VOWEL_BINS].sum(axis=1))
    return level_db + _VOICING_DB * frames.voicing


def nucleus(utterance: Utterance) -> Nucleus:
    """The frames around the most sonorous one. The utterance must hold at least one frame."""
    frames = utterance.frames
    sonority = np.where(utterance.inside, smoothed(sonority_db(frames)), -np.inf)
    peak = int(sonority.argmax())
    gaps = np.flatnonzero(sonority < sonority[peak] - _DROP_DB)
    first, stop = gaps[gaps < peak].max(initial=-1) + 1, gaps[gaps > peak].min(initial=len(frames))
    pitches_hz = np.sort(frames.f0_hz[first:stop])
    return Nucleus(slice(int(first), int(stop)), float(pitches_hz[len(pitches_hz) // 2]))


def has_vowel(utterance: Utterance) -> bool:
    if not utterance.inside.any():
        return False
    return int(utterance.frames.voiced[nucleus(utterance).rows].sum()) >= _LEAST_VOICED


def most_prominent(utterances: Iterable[Utterance]) -> Utterance | None:
    """The utterance with the strongest vowel, if any has one. Holds one utterance at a time."""
    return max(filter(has_vowel, utterances), key=_prominence_db, default=None)


def _prominence_db(utterance: Utterance) -> float:
    vowel = utterance.frames[nucleus(utterance).rows]
    return float(10 * np.log10(np.sum(10 ** (sonority_db(vowel) / 10))))


def voiced_rows(utterance: Utterance) -> Array:
    """From the first to the last frame that is voiced and not much fainter than the vowel."""
    frames, vowel = utterance.frames, nucleus(utterance).rows
    sonority = sonority_db(frames)
    clear = utterance.inside & frames.voiced & (sonority > sonority[vowel].max() - _FAINT_DB)
    rows = np.append(np.flatnonzero(clear), [vowel.start, vowel.stop - 1])
    return np.arange(rows.min(), rows.max() + 1)
