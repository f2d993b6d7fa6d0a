"""A folder of people's speech, cut into phrases and measured. Nothing in it is labelled."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import parselmouth
from scipy import ndimage

from lallo.arrays import RATE_HZ, Array
from lallo.hearing.frames import HOP, HOP_S, Frames
from lallo.hearing.frontend import frames_of
from lallo.pretraining.clips import Columns
from lallo.pretraining.envelopes import envelopes

_MARGIN = 9
"""Frames kept on each side of a phrase."""
_LONGEST = 400
_LEAST_VOICED = 5
_NEIGHBOURS = 5
"""A speaker's usual pitch is taken over this many phrases, since a recording may hold several."""


def phrases(audio: Array, recording: int) -> list[Columns]:
    """Each phrase of one recording, with a row for each frame.

    `audio` is (frames, HOP) int16, and `f0_hz` is Praat's, bridged where `voiced` is 0.
    """
    rows = audio[: len(audio) // HOP * HOP].reshape(-1, HOP)
    found = []
    for first, stop in _spans(frames_of(audio).level_db):
        samples = rows[first:stop] / np.abs(rows[first:stop]).max()
        f0_hz = _pitch_hz(samples_of(samples), stop - first)
        if (voiced := f0_hz > 0).sum() >= _LEAST_VOICED:
            found.append((samples, f0_hz, voiced))
    medians_hz = [np.median(f0_hz[voiced]) for _, f0_hz, voiced in found]
    usual_hz = ndimage.median_filter(medians_hz, _NEIGHBOURS) if found else []
    return [
        _measured(*phrase, speaker_hz) | {"recording": np.full(len(phrase[0]), recording, np.int32)}
        for phrase, speaker_hz in zip(found, usual_hz, strict=True)
    ]


def samples_of(rows: Array) -> Array:
    """The audio that gives one frame for each row, as float32."""
    full_scale = 32767 if rows.dtype == np.int16 else 1
    return np.pad(rows.ravel().astype(np.float32) / full_scale, (0, HOP))


def _measured(samples: Array, f0_hz: Array, voiced: Array, speaker_hz: float) -> Columns:
    frames: Frames = frames_of(samples_of(samples))
    bridged_hz = np.exp(
        np.interp(np.arange(len(f0_hz)), np.flatnonzero(voiced), np.log(f0_hz[voiced]))
    )
    return {
        "audio": np.rint(samples * 32767).astype(np.int16),
        "envelope": envelopes(frames, bridged_hz, speaker_hz, frames.level_db.max()),
        "f0_hz": bridged_hz.astype(np.float32),
        "voiced": voiced.astype(np.float16),
    }


def _spans(level_db: Array) -> Iterator[tuple[int, int]]:
    """Runs of frames that stand above the background, cut at their quietest if they are long."""
    if not len(level_db):
        return
    floor_db, loud_db = np.percentile(level_db, [5, 97])
    threshold_db = min(max(loud_db - 35, floor_db + 8), loud_db - 10)
    sounding = ndimage.binary_dilation(level_db > threshold_db, np.ones(2 * _MARGIN + 1))
    smooth_db = ndimage.uniform_filter1d(level_db, 5)
    for (run,) in ndimage.find_objects(ndimage.label(sounding)[0]):
        cuts = [run.start]
        while run.stop - cuts[-1] > _LONGEST:
            earliest = cuts[-1] + _LONGEST // 3
            cuts.append(earliest + int(smooth_db[earliest : earliest + _LONGEST // 3].argmin()))
        for first, stop in pairwise([*cuts, run.stop]):
            if stop - first > 2 * _MARGIN and level_db[first:stop].max() > max(loud_db - 15, -80):
                yield first, stop


def _pitch_hz(audio: Array, frames: int) -> Array:
    """Praat's pitch at each frame's centre, or 0. A first pass finds the range to search."""
    sound = parselmouth.Sound(np.pad(audio, HOP * 2), RATE_HZ, -2 * HOP_S)
    rough_hz = sound.to_pitch_ac(2 * HOP_S, 60, pitch_ceiling=700).selected_array["frequency"]
    if not rough_hz.any():
        return np.zeros(frames)
    low_hz, high_hz = np.percentile(rough_hz[rough_hz > 0], [35, 65])
    pitch = sound.to_pitch_ac(HOP_S / 2, max(0.6 * low_hz, 50), pitch_ceiling=1.9 * high_hz)
    nearest = np.rint(((np.arange(frames) + 1) * HOP_S - pitch.x1) / pitch.dx).astype(int)
    f0_hz: Array = pitch.selected_array["frequency"][nearest.clip(0, pitch.n_frames - 1)]
    return f0_hz
