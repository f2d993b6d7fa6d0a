"""Phonetic measures for the judge, independent of the maps that its verdicts go on to train."""

import numpy as np

from lallo.arrays import RATE_HZ, Array
from lallo.game.turn import Measures
from lallo.hearing.formants import praat_formants
from lallo.hearing.frames import BIN_HZ, FRAME, smoothed
from lallo.hearing.frontend import frames_of
from lallo.hearing.nucleus import sonority_db
from lallo.hearing.peaks import peaks

LEAD_S = 0.18
"""The noise is measured in this much of the audio before the sound."""

_FULL_SCALE = 0.98
_SYLLABLE_DIP_DB = 6.0
_NUCLEUS_DB = 10.0
_BLUR = 0.3
"""The standard deviation of the Gaussian that smooths the spectrum, as a multiple of f0."""
_FLOOR = 1e-3
"""Added to the spectrum, as a share of its mean, to fill the gaps left by subtracting the noise."""
_WIDEST_HZ, _LOWEST_HZ = 900.0, 180.0
"""A formant has a smaller bandwidth than the first, and a higher frequency than the second."""


def measure(audio: Array, start_s: float, end_s: float, ceiling_hz: float = 0.0) -> Measures:
    """Measure the part of `audio` between two times. With no ceiling, the pitch suggests one."""
    first = max(0, round(start_s * RATE_HZ))
    samples = audio[first : round(end_s * RATE_HZ)]
    if len(samples) < 2 * FRAME:
        return Measures(len(samples) / RATE_HZ)
    frames = frames_of(samples)
    level_db = frames.level_db
    nucleus = frames[frames.voiced & (level_db > level_db.max() - _NUCLEUS_DB)]
    f0_hz = float(np.median(nucleus.f0_hz)) if len(nucleus) else 0.0
    ceiling_hz = ceiling_hz or ceiling_for(f0_hz)
    before = frames_of(audio[max(0, first - round(LEAD_S * RATE_HZ)) : max(0, first - FRAME)])
    noise = np.convolve(before.power.sum(axis=0) / max(len(before), 1), np.ones(5) / 5, "same")
    thirds = np.array_split(nucleus.power, 3) if len(nucleus) >= 3 else []
    track = [_formants(power.mean(axis=0) - 1.5 * noise, f0_hz, ceiling_hz) for power in thirds]
    found = [pair for pair in track if len(pair) == 2]
    track = [pair if len(pair) == 2 else found[0] for pair in track] if found else []
    return Measures(
        duration_s=len(samples) / RATE_HZ,
        level_db=float(level_db.max()),
        voiced=float(frames.voiced[level_db > level_db.max() - 2 * _NUCLEUS_DB].mean()),
        clipped=float((np.abs(samples) >= _FULL_SCALE).mean()),
        syllables=_syllables(sonority_db(frames)),
        f0_hz=f0_hz,
        ceiling_hz=ceiling_hz,
        f1_hz=tuple(pair[0] for pair in track),
        f2_hz=tuple(pair[1] for pair in track),
    )


def ceiling_for(f0_hz: float) -> float:
    """Below this lie five formants: 5 kHz for a man, 5.5 for a woman and more for a child."""
    return float(np.interp(f0_hz, [120, 210, 300], [5000, 5500, 6000]))


def _syllables(sonority: Array) -> int:
    """The number of sonority peaks within 15 dB of the highest, with dips between them."""
    smooth_db, least_db = smoothed(sonority), sonority.max() - 1.5 * _NUCLEUS_DB
    return sum(
        bool(smooth_db[peak] > least_db) for _, peak, _ in peaks(smooth_db, _SYLLABLE_DIP_DB)
    )


def _formants(power: Array, f0_hz: float, ceiling_hz: float) -> list[float]:
    """F1 and F2, by Praat, of a train of pulses that has this power at each of BIN_HZ.

    The noise has been subtracted from that power. On the recording itself, Burg's method spends its
    poles on the fan, and then loses F2 of [o] and [u].
    """
    hz = BIN_HZ[ceiling_hz >= BIN_HZ]
    # A Gaussian blurs the harmonics, which would draw the formants of a high voice towards them.
    blur = np.exp(-0.5 * (np.arange(-12, 13) * hz[1] / (_BLUR * f0_hz)) ** 2)
    emphasised = np.convolve(power[: len(hz)].clip(0) * hz**2, blur, "same")
    if not emphasised.any():
        return []
    praats_emphasis = np.sin(np.pi / 2 * hz / hz[-1]).clip(0.01)
    amplitudes = np.sqrt(emphasised / emphasised.mean() + _FLOOR) / praats_emphasis
    pulses = np.tile(np.fft.irfft(amplitudes), 5)  # 160 ms
    found = praat_formants(pulses, [0.08], hz[-1], 1.0, 0.064, 2 * hz[-1], count=5)
    formants_hz: list[float] = found.hz[
        (found.hz > _LOWEST_HZ) & (found.bandwidths_hz < _WIDEST_HZ)
    ].tolist()
    return formants_hz[:2]
