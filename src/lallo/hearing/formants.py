"""Praat's formants, by Burg's method. The judges and goal babbling use them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from lallo.arrays import RATE_HZ, Array


@dataclass(frozen=True)
class Formants:
    time_s: Array
    hz: Array
    """(times, formants). NaN where Praat finds fewer."""
    bandwidths_hz: Array


def praat_formants(
    audio: Array,
    times_s: ArrayLike | None = None,
    ceiling_hz: float = 5000.0,
    step_s: float = 0.01,
    window_s: float = 0.025,
    rate_hz: float = RATE_HZ,
    count: int = 3,
) -> Formants:
    """The lowest `count` of five formants below the ceiling, at `times_s` or in every frame."""
    import parselmouth  # slow to import

    sound = parselmouth.Sound(np.asarray(audio, float), rate_hz)
    track = sound.to_formant_burg(step_s, 5, ceiling_hz, window_s)
    when = track.xs() if times_s is None else np.asarray(times_s, float)
    hz, bandwidths_hz = (
        np.reshape([read(n + 1, time_s) for time_s in when for n in range(count)], (-1, count))
        for read in (track.get_value_at_time, track.get_bandwidth_at_time)
    )
    return Formants(when, hz, bandwidths_hz)
