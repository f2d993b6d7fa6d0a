"""Tells motors, gears and beeps from a voice, which is periodic but never quite steady."""

import numpy as np

from lallo.arrays import Array
from lallo.hearing.endpoints import Utterance
from lallo.hearing.frames import BIN_HZ, VOICED

_LOUD_DB = 12.0
"""Only the frames within this of the peak are judged."""
_FIRST_FORMANT = (BIN_HZ > 100) & (BIN_HZ < 1300)
_LEAST_LOW_SHARE = 0.4
"""A voice has a voiced frame with this share of its power in the range of F1."""
_EDGE_FRAMES = 2
_BRIEF, _LASTING, _HELD = 10, 20, 40
"""In frames. The briefer a voice, the steadier it can be by chance."""
_FLAT_DB, _HELD_FLAT_DB, _HELD_FLAT_SEMITONES = 0.12, 0.45, 0.03
"""A level or a pitch whose interquartile range is smaller is too steady for a voice."""
_LEAST_JITTER, _MOST_JITTER = 0.012, 3.0
"""A voice's range of jitter: the median absolute second difference of pitch, in semitones."""
_CLEAR_VOICING, _CLEAR_JITTER = 0.96, 0.02
"""So periodic a sound with this much jitter is a voice, even if clipping has levelled it."""
_SYLLABLES_DB = 2.0
"""Syllables give the level a larger interquartile range than this."""
_ROUGH_VOICING = 0.55
_SNR_DB, _HELD_VOICING = (15, 30), (0.7, 0.85)
"""The least voicing of a held vowel at each of these SNRs, since noise lowers it."""


def is_machine(utterance: Utterance) -> bool:
    """Whether the sound's loud frames are too steady, or too irregular, for a voice.

    A sound whose times were given, as a lesson's are, has already been taken for a voice.
    """
    frames = utterance.frames[utterance.inside]
    if not len(frames) or np.isinf(utterance.snr_db):
        return False
    frames = frames[frames.level_db > frames.level_db.max() - _LOUD_DB]
    voicing = np.maximum(frames.voicing, frames.wide_voicing)
    low_share = frames.power[:, _FIRST_FORMANT].sum(axis=1) / 10 ** (frames.level_db / 10)
    if not ((voicing > VOICED) & (low_share > _LEAST_LOW_SHARE)).any():
        return True
    inner = frames[_EDGE_FRAMES:-_EDGE_FRAMES]
    if len(inner) < _BRIEF:
        return False
    level_db, semitones = _iqr(inner.level_db), 12 * np.log2(inner.wide_f0_hz)
    jitter, usual_voicing = np.median(np.abs(np.diff(semitones, 2))), np.median(voicing)
    is_clear = usual_voicing > _CLEAR_VOICING and _CLEAR_JITTER < jitter < _MOST_JITTER
    if is_clear and (len(inner) < _LASTING or level_db > 2 * _FLAT_DB):
        return False
    if level_db < _FLAT_DB or (len(inner) >= _LASTING and jitter < _LEAST_JITTER):
        return True
    is_flat = level_db < _HELD_FLAT_DB or _iqr(semitones) < _HELD_FLAT_SEMITONES
    is_noisy = usual_voicing < np.interp(utterance.snr_db, _SNR_DB, _HELD_VOICING)
    is_drone = level_db < _SYLLABLES_DB and (is_noisy or jitter > _MOST_JITTER)
    is_rattle = usual_voicing < _ROUGH_VOICING and jitter > _MOST_JITTER
    return len(inner) >= _HELD and bool(is_flat or is_drone or is_rattle)


def _iqr(values: Array) -> float:
    """The interquartile range. On so few values, np.percentile takes ten times as long."""
    ranks = np.arange(len(values))
    low, high = np.interp(ranks[-1] * np.array([0.25, 0.75]), ranks, np.sort(values))
    return float(high - low)
