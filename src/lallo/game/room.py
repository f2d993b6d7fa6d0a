"""Measuring the path from loudspeaker to microphone: delay, echo and noise."""

import numpy as np

from lallo.arrays import RATE_HZ, Array
from lallo.hearing import mel
from lallo.hearing.frames import HOP_S
from lallo.hearing.frontend import frames_of
from lallo.msgs.game import Room

LONGEST_DELAY_S = 6.0
"""YARP's player holds each sound for 5 s unless it is told otherwise."""
HEARD = 0.25
"""The least correlation that shows the probe came back."""

_BANDS = 16
_ECHO_RANGE_DB = 25.0


def locate(part: Array, whole: Array) -> tuple[float, float]:
    """The lag in seconds of `part` in `whole`, and the normalised cross-correlation there."""
    if not len(part) or len(whole) < len(part):
        return 0.0, 0.0
    part, whole = np.diff(part, prepend=0), np.diff(whole, prepend=0)  # less of the fan's rumble
    size = 1 << len(whole).bit_length()
    products = np.fft.irfft(np.fft.rfft(whole, size) * np.fft.rfft(part, size).conj(), size)
    energy = np.cumsum(np.r_[0, whole**2])
    under = energy[len(part) :] - energy[: -len(part)]
    under = np.maximum(under, 1e-3 * under.max())
    fit = np.abs(products[: len(under)]) / (np.sqrt(under * (part @ part)) + 1e-12)
    return float(fit.argmax() / RATE_HZ), float(fit.max())


def peak_correlation(heard: Array, played: Array) -> float:
    """The best correlation of a heard sound with a played one, at any shift."""
    return locate(heard, np.pad(played, len(heard) // 2 + 1))[1]


def measure_room(quiet: Array, played: Array, heard: Array) -> Room:
    """`heard` begins at the moment when `played` was sent."""
    noise = frames_of(quiet)
    if not len(noise):
        return Room()
    bands = noise.power.mean(axis=0) @ mel.filter_bank(_BANDS, 0, RATE_HZ / 2)
    noise_db, loudest_db = np.percentile(noise.level_db, [50, 99]).tolist()
    spectrum_db = tuple((10 * np.log10(bands)).round(1).tolist())
    delay_s, fit = locate(played, heard)
    if fit < HEARD:
        return Room(noise_db=noise_db, loudest_noise_db=loudest_db, noise_spectrum_db=spectrum_db)
    frames = frames_of(heard[round(delay_s * RATE_HZ) :])
    during = frames.time_s <= len(played) / RATE_HZ
    echo_db = float(frames.level_db[during].max())
    audible = frames.level_db[~during] > max(echo_db - _ECHO_RANGE_DB, loudest_db + 1)
    tail_s = float(np.r_[audible, False].argmin() * HOP_S)
    return Room(True, delay_s, tail_s, echo_db, noise_db, loudest_db, spectrum_db)
