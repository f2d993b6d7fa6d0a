"""The syllables of a motor track.

A syllable is itself a track: `ONSET` frames, and then its nucleus, which is a peak of sonority.
"""

from collections.abc import Sequence

import numpy as np

from lallo.arrays import Array
from lallo.hearing.frames import HOP_S
from lallo.hearing.peaks import peaks
from lallo.learning.forward_map import gaps_cm
from lallo.learning.track import LOUDNESS, VELUM, VOICING, MotorTrack
from lallo.voice import maeda

ONSET = 6
"""Frames before a syllable's nucleus, in which its consonant lies."""

_OPEN_CM = np.repeat([0.1, 0.25], [17, 7])
"""For each gap from the pharynx on, the width that counts as fully open. [u] is narrow behind."""
_NASAL_DB = 8.0
"""What a fully open velum takes from sonority."""
_NUCLEUS_DB = 9.0
"""The nucleus is the run of frames within this of its peak."""
_DIP_DB = 7.0
"""Two peaks with a shallower dip between them are one syllable."""
_WEAK = 0.22
"""A peak below this share of the greatest `strength`, such as a stop's release, is dropped."""


def sonority_db(track: MotorTrack) -> Array:
    """(frames,): loudness * voicing * the tract's openness in dB, less a term for nasality."""
    controls = track.controls
    openness = (gaps_cm(controls)[:, 2:] / _OPEN_CM).min(axis=1).clip(0.1, 1)
    openness[track.scales[:, 0] >= maeda.LIMIT] = 1  # a wholly uncertain position shows nothing
    amplitude = (controls[:, LOUDNESS] + 0.01) * (controls[:, VOICING] + 0.05) * openness
    level_db = 20 * np.log10(amplitude) - _NASAL_DB * controls[:, VELUM]
    padded_db = np.concatenate([level_db[:1], level_db, level_db[-1:]])
    return np.convolve(padded_db, [0.25, 0.5, 0.25], "valid")


def syllables(track: MotorTrack) -> list[MotorTrack]:
    """In order of time. A track that is not empty has at least one."""
    if not len(track):
        return []
    level_db, found = sonority_db(track), []
    for before, peak, after in peaks(level_db, _DIP_DB):
        rows = before + np.flatnonzero(level_db[before : after + 1] > level_db[peak] - _NUCLEUS_DB)
        found.append(_with_onset(track, int(rows[0]), int(rows[-1]) + 1))
    if len(found) == 1:
        return found
    strengths = list(map(strength, found))
    return [one for one, own in zip(found, strengths, strict=True) if own >= _WEAK * max(strengths)]


def strength(syllable: MotorTrack) -> float:
    """The sum of sonority over its nucleus, as an amplitude."""
    return float((10 ** (sonority_db(syllable[ONSET:]) / 20)).sum())


def strongest(found: Sequence[MotorTrack]) -> MotorTrack:
    """The main one of these syllables."""
    return found[0] if len(found) == 1 else max(found, key=strength)


def vowel_position(syllable: MotorTrack) -> Array:
    """(6,): the mean over the middle 40% of the nucleus."""
    positions = syllable.positions[ONSET:]
    edge = int(0.3 * len(positions))
    mean: Array = positions[edge : len(positions) - edge].mean(axis=0, dtype=float)
    return mean


def bare(syllable: MotorTrack) -> MotorTrack:
    """Its vowel, after silence in place of the onset."""
    return _with_onset(syllable[ONSET:], 0, len(syllable) - ONSET)


def steady(position: Array, frames: int = 24) -> MotorTrack:
    """A syllable that holds one vowel."""
    controls = np.tile(np.r_[position, 1, 1, 0].astype(np.float32), (frames, 1))
    held = MotorTrack(0.0, controls, np.ones(frames, np.float32), np.zeros_like(controls))
    return _with_onset(held, 0, frames)


def _with_onset(track: MotorTrack, first: int, stop: int) -> MotorTrack:
    wanted = np.arange(first - ONSET, stop)
    rows = wanted.clip(0)
    controls = track.controls[rows]
    controls[wanted < 0, LOUDNESS] = 0
    start_s = track.start_s + float(wanted[0]) * HOP_S
    return MotorTrack(start_s, controls, track.f0_hz[rows], track.scales[rows])
