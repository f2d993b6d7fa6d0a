"""Held positions in bulk, in the frequency domain: formants, harmonic spectra and short sounds."""

import numpy as np
from numpy.typing import ArrayLike

from lallo.arrays import RATE_HZ, Array
from lallo.errors import LalloError
from lallo.voice import chain, glottis, maeda, tube
from lallo.voice.output_stage import PEAK
from lallo.voice.trajectory import MAX_DURATION_S
from lallo.voice.voices import F0_RANGE_HZ, MAN, Voice

_ROWS_AT_ONCE = 256
_BANDWIDTH_HZ = 7600.0
_FADE_S = 0.02


def formants(positions: ArrayLike, voice: Voice = MAN) -> Array:
    """F1 to F4 in Hz, (n, 4). A closed tract may have fewer peaks: the rest are NaN."""
    return formants_and_min_area(positions, voice)[0]


def min_area_cm2(positions: ArrayLike, voice: Voice = MAN) -> Array:
    """The narrowest section's area, (n,). Vowels have about 0.2 or more; 1e-4 is closed."""
    rows = _rows(positions)
    narrowest = np.empty(len(rows))
    for batch in _batches(len(rows)):
        narrowest[batch] = maeda.area_function(rows[batch], voice)[0].min(axis=1)
    return narrowest


def formants_and_min_area(positions: ArrayLike, voice: Voice = MAN) -> tuple[Array, Array]:
    rows = _rows(positions)
    peaks, narrowest = np.empty((len(rows), 4)), np.empty(len(rows))
    ceiling_hz = 5000 / min(voice.mouth_scale, voice.pharynx_scale)
    for batch in _batches(len(rows)):
        areas, lengths = maeda.area_function(rows[batch], voice)
        tubes = tube.equal_sections(areas, lengths)
        peaks[batch] = chain.unchecked_resonances(*tubes, 4, ceiling_hz)
        narrowest[batch] = areas.min(axis=1)
    return peaks, narrowest


def harmonic_spectra(
    positions: ArrayLike, voice: Voice = MAN, f0_hz: ArrayLike | None = None
) -> tuple[Array, Array]:
    """The harmonics' frequencies in Hz and their complex amplitudes, each (n, harmonics).

    The pitch is one number or one for each position. Harmonics above the audio band are zero.
    """
    rows = _rows(positions)
    pitch_hz = _pitches(voice.f0_hz if f0_hz is None else f0_hz, len(rows))
    count = int(_BANDWIDTH_HZ / pitch_hz.min(initial=F0_RANGE_HZ[1]))
    frequencies_hz = pitch_hz[:, None] * np.arange(1, count + 1)
    amplitudes = np.empty(frequencies_hz.shape, complex)
    conductance = glottis.CONDUCTANCE * voice.area_scale
    for batch in _batches(len(rows)):
        tubes = tube.equal_sections(*maeda.area_function(rows[batch], voice))
        amplitudes[batch] = chain.transfer(*tubes, frequencies_hz[batch], conductance)
    amplitudes *= glottis.harmonics(voice)[:count] * (frequencies_hz <= _BANDWIDTH_HZ)
    return frequencies_hz, amplitudes


def sounds(
    positions: ArrayLike,
    voice: Voice = MAN,
    f0_hz: ArrayLike | None = None,
    duration_s: float = 0.3,
) -> Array:
    """Each position held on a level pitch, with a soft onset and offset: (n, samples) of audio."""
    if not 0 < duration_s <= MAX_DURATION_S:
        raise LalloError(f"a sound of {duration_s} s was asked for. Give up to {MAX_DURATION_S} s.")
    frequencies_hz, amplitudes = harmonic_spectra(positions, voice, f0_hz)
    time_s = np.arange(round(duration_s * RATE_HZ)) / RATE_HZ
    fade = np.sin(np.pi / 2 * np.minimum(np.minimum(time_s, time_s[::-1]) / _FADE_S, 1)) ** 2
    audio = np.empty((len(amplitudes), len(time_s)), np.float32)
    size = 2 * glottis.PULSE_SAMPLES
    for row, (pitch_hz, spectrum) in enumerate(zip(frequencies_hz[:, 0], amplitudes, strict=True)):
        period = np.fft.irfft(np.append(0, spectrum), size) * (size / 2)
        period *= PEAK / max(PEAK, np.abs(period).max())
        place = time_s * (pitch_hz * size)
        index = place.astype(np.intp)
        before, after = period[index & (size - 1)], period[(index + 1) & (size - 1)]
        audio[row] = fade * (before + (place - index) * (after - before))
    return audio


def _rows(positions: ArrayLike) -> Array:
    array = maeda.checked(positions)
    return array.reshape(-1, array.shape[-1])


def _batches(count: int) -> list[slice]:
    return [slice(start, start + _ROWS_AT_ONCE) for start in range(0, count, _ROWS_AT_ONCE)]


def _pitches(f0_hz: ArrayLike, count: int) -> Array:
    pitch_hz = np.asarray(f0_hz, dtype=float)
    low, high = F0_RANGE_HZ
    if pitch_hz.shape not in ((), (count,)) or not ((pitch_hz >= low) & (pitch_hz <= high)).all():
        raise LalloError(f"f0_hz must be {low:g} to {high:g} Hz: one number, or one a position.")
    return np.broadcast_to(pitch_hz, count)
