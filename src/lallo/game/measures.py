"""Plain phonetic measures of a sound. The judge may not use the maps that it feeds."""

from itertools import islice

import numpy as np

from lallo.arrays import RATE_HZ, Array
from lallo.game.turn import Measures
from lallo.hearing.frames import FRAME
from lallo.hearing.frontend import frames_of

_FULL_SCALE = 0.98
_SYLLABLE_DIP_DB = 6.0
_NUCLEUS_DB = 10.0
_WIDEST_HZ = 900.0


def measure(audio: Array, start_s: float, end_s: float, ceiling_hz: float = 0.0) -> Measures:
    """Measure the part of `audio` between two times. With no ceiling, the pitch suggests one."""
    samples = audio[max(0, round(start_s * RATE_HZ)) : round(end_s * RATE_HZ)]
    if len(samples) < 2 * FRAME:
        return Measures(len(samples) / RATE_HZ)
    frames = frames_of(samples)
    level_db = frames.level_db
    nucleus = frames.voiced & (level_db > level_db.max() - _NUCLEUS_DB)
    f0_hz = float(np.median(frames.f0_hz[nucleus])) if nucleus.any() else 0.0
    ceiling_hz = ceiling_hz or ceiling_for(f0_hz)
    f1_hz, f2_hz = _formants(samples, frames.time_s[nucleus], ceiling_hz)
    return Measures(
        duration_s=len(samples) / RATE_HZ,
        level_db=float(level_db.max()),
        voiced=float(frames.voiced[level_db > level_db.max() - 2 * _NUCLEUS_DB].mean()),
        clipped=float((np.abs(samples) >= _FULL_SCALE).mean()),
        syllables=_syllables(level_db),
        f0_hz=f0_hz,
        ceiling_hz=ceiling_hz,
        f1_hz=f1_hz,
        f2_hz=f2_hz,
    )


def ceiling_for(f0_hz: float) -> float:
    """Praat's customary ceilings: 5 kHz for a man, 5.5 for a woman and more for a child."""
    return float(np.interp(f0_hz, [120, 210, 300], [5000, 5500, 6000]))


def _syllables(level_db: Array) -> int:
    """Count the peaks of loudness that a dip separates."""
    count, rising, extreme_db = 0, True, -np.inf
    least_db = level_db.max() - 1.5 * _NUCLEUS_DB
    smooth_db = np.convolve(np.pad(level_db, 1, "edge"), np.ones(3) / 3, "valid")
    for db in [*smooth_db.tolist(), -np.inf]:
        if (db > extreme_db) == rising:
            extreme_db = db
        elif abs(db - extreme_db) > _SYLLABLE_DIP_DB:
            count += bool(rising and extreme_db > least_db)
            rising, extreme_db = not rising, db
    return count


def _formants(
    samples: Array, times_s: Array, ceiling_hz: float
) -> tuple[tuple[float, ...], tuple[float, ...]]:
    import parselmouth

    if len(times_s) < 3:
        return (), ()
    sound = parselmouth.Sound(samples.astype(float), RATE_HZ)
    found = sound.to_formant_burg(0.015, 5, ceiling_hz, 0.025, 50)

    def lowest_two(time_s: float) -> list[float]:
        # Burg's method has poles to spare for a high voice, and they come out very wide.
        sharp = (n for n in range(1, 5) if found.get_bandwidth_at_time(n, time_s) < _WIDEST_HZ)
        return [*(found.get_value_at_time(n, time_s) for n in islice(sharp, 2)), np.nan, np.nan][:2]

    # On Praat's own frames, since between two of them it would blend poles of different numbers.
    own_s = found.xs()
    track = np.array(
        [lowest_two(t) for t in own_s[np.abs(own_s - times_s[:, None]).argmin(axis=1)]]
    )
    track = track[np.isfinite(track).all(axis=1)]
    if len(track) < 3:
        return (), ()
    f1_hz, f2_hz = np.array([np.median(third, axis=0) for third in np.array_split(track, 3)]).T
    return tuple(f1_hz.tolist()), tuple(f2_hz.tolist())
