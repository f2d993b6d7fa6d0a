"""Tells motors, gears and beeps from a voice, which is periodic but never quite steady."""

import numpy as np

from lallo.arrays import Array
from lallo.hearing.endpoints import Utterance
from lallo.hearing.frames import BIN_HZ, VOICED

_LOUD_DB = 12.0
_FIRST_FORMANT = (BIN_HZ > 100) & (BIN_HZ < 1300)
_LEAST_LOW_SHARE = 0.4
_EDGE = 2
_BRIEF, _HELD = 10, 40
"""In frames. A voice may by chance be steady for less than the first."""
_FLAT_DB, _HELD_FLAT_DB, _HELD_FLAT_SEMITONES = 0.12, 0.35, 0.06
_SYLLABLES_DB = 2.0
_CLEAR = 0.7


def is_machine(utterance: Utterance) -> bool:
    """By the loud frames of the sound. The spreads are interquartile ranges."""
    frames = utterance.frames[utterance.inside]
    if not len(frames):
        return False
    frames = frames[frames.level_db > frames.level_db.max() - _LOUD_DB]
    voicing = np.maximum(frames.voicing, frames.wide_voicing)
    low_share = frames.power[:, _FIRST_FORMANT].sum(axis=1) / 10 ** (frames.level_db / 10)
    if not ((voicing > VOICED) & (low_share > _LEAST_LOW_SHARE)).any():
        return True
    inner = frames[_EDGE:-_EDGE]
    if len(inner) < _BRIEF:
        return False
    level_db = _spread(inner.level_db)
    if len(inner) < _HELD:
        return level_db < _FLAT_DB
    semitones = 12 * np.log2(inner.wide_f0_hz)
    is_flat = level_db < _HELD_FLAT_DB or _spread(semitones) < _HELD_FLAT_SEMITONES
    has_pitch = np.median(voicing) > _CLEAR and np.median(np.abs(np.diff(semitones))) < 1
    return bool(is_flat or (level_db < _SYLLABLES_DB and not has_pitch))


def _spread(values: Array) -> float:
    low, high = np.percentile(values, [25, 75])
    return float(high - low)
