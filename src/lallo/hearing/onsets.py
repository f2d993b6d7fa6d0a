"""Syllables, and the moment at which each one's consonant gives way to its vowel."""

from dataclasses import dataclass

import numpy as np

from lallo.arrays import Array
from lallo.hearing import mel
from lallo.hearing.bands import smoothed
from lallo.hearing.endpoints import Utterance
from lallo.hearing.frames import Frames
from lallo.hearing.nucleus import nucleus, sonority_db
from lallo.hearing.swells import swells

_BANK = mel.filter_bank(8, 350, 3600).astype(np.float32)
"""A murmur or a voice bar is as loud as a vowel below these bands, and faint within them."""
_RANGE_DB = 40.0
_VOICING_DB = 6.0
_DIP_DB = 5.0
_FAINT_DB = 14.0
_AUDIBLE = 0.6
"""A vowel ends when it has fallen this part of the way to the next dip."""
_LEAST_VOICED = 3
_CUT_ROWS, _REMNANT_ROWS = 3, 9
"""A swell that starts and ends this early in a recording is the end of an earlier word."""


@dataclass(frozen=True)
class Syllable:
    """Rows of an utterance's frames."""

    fade: int
    """The last audible row before the consonant's closure, or -1 if no vowel comes before it."""
    onset: int
    """Where the sound swells fastest: for a stop, its release."""
    stop: int
    """The row after the vowel's last."""
    f0_hz: float
    strength_db: float


def syllables(utterance: Utterance) -> list[Syllable]:
    """In order of time. Each is a voiced swell, parted from the next by a dip."""
    if not utterance.inside.any():
        return []
    frames, vowel = utterance.frames, nucleus(utterance)
    openness = _openness_db(frames)
    curve, sonority = smoothed(openness), sonority_db(frames)
    slopes = np.gradient(np.pad(openness, 1, "edge"))[1:-1]
    clear = utterance.inside & frames.voiced & (sonority > sonority[vowel.rows].max() - _FAINT_DB)
    found: list[Syllable] = []
    for dip, peak, end in swells(curve, _DIP_DB):
        onset = dip + int(slopes[dip : peak + 1].argmax())
        audible_db = curve[peak] - min(_AUDIBLE * (curve[peak] - curve[end]), _FAINT_DB)
        stop = peak + 1 + int((curve[peak + 1 : end + 1] >= audible_db).sum())
        pitches_hz = frames.f0_hz[onset:stop][clear[onset:stop]]
        if len(pitches_hz) >= _LEAST_VOICED:
            fade = min(found[-1].stop, onset) - 1 if found else -1
            strength_db = float(10 * np.log10(np.sum(10 ** (sonority[onset:stop] / 10))))
            found.append(Syllable(fade, onset, stop, float(np.median(pitches_hz)), strength_db))
    if len(found) > 1 and found[0].onset <= _CUT_ROWS and found[0].stop <= _REMNANT_ROWS:
        return found[1:]
    if found:
        return found
    first = max(0, vowel.rows.start - _LEAST_VOICED)
    onset = first + int(slopes[first : vowel.rows.start + 1].argmax())
    return [Syllable(-1, onset, vowel.rows.stop, vowel.f0_hz, float(sonority[vowel.rows].max()))]


def main_syllable(found: list[Syllable]) -> int:
    """The index of the strongest, leaving out one that the recording opens in the middle of."""
    return max(range(len(found)), key=lambda n: (found[n].onset > _CUT_ROWS, found[n].strength_db))


def _openness_db(frames: Frames) -> Array:
    bands_db = 10 * np.log10(frames.power @ _BANK)
    openness: Array = np.maximum(bands_db, bands_db.max() - _RANGE_DB).mean(axis=1)
    return openness + _VOICING_DB * frames.voicing
