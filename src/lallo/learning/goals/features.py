"""What a goal babbler hears in a held vowel. Every function takes a batch of short excerpts."""

import numpy as np
from scipy import fft

from lallo.arrays import RATE_HZ, Array
from lallo.hearing import mel
from lallo.hearing.formants import praat_formants

EXCERPT_S = 0.06  # just over the 50 ms that one of Praat's formant frames spans
EXCERPT = round(EXCERPT_S * RATE_HZ)
CEILING_HZ = 5000
SILENCE = 1e-5
_BROADEST_HZ = 1200
_FRAME, _HOP = 320, 160
_WINDOW = np.hamming(_FRAME).astype(np.float32)
_FILTERS = mel.filter_bank(26, 0, RATE_HZ / 2).astype(np.float32)
_COSINES = mel.cosines(26, 12)


def excerpts(audio: Array, centres_s: Array, warp: float = 1.0) -> Array:
    """Excerpts around the given times, with every frequency divided by `warp`."""
    length = round(EXCERPT / warp)
    starts = np.round(centres_s * RATE_HZ).astype(int) - length // 2
    cut = np.pad(audio, length)[starts[:, None] + length + np.arange(length)]
    return _resampled(cut, EXCERPT)


def slowed(sounds: Array, warp: float) -> Array:
    """Each sound's start as an excerpt, (n, EXCERPT), with frequencies divided by `warp`."""
    cut = sounds[:, : round(EXCERPT / warp)]
    return cut if warp == 1 else _resampled(cut, EXCERPT)


def formants_hz(sounds: Array) -> Array:
    """Praat's F1-F3, (n, 3). A sound that is silent, or has no three formants, gets zeros."""
    found = np.zeros((len(sounds), 3))
    audible = np.abs(sounds).max(axis=1) > SILENCE
    if audible.any():
        # One call for the batch: laid end to end, each excerpt holds exactly one frame, and at
        # twice the ceiling Praat skips its slow resampling.
        joined = _resampled(sounds[audible], round(2 * CEILING_HZ * EXCERPT_S)).ravel()
        track = praat_formants(joined, None, CEILING_HZ, EXCERPT_S, rate_hz=2 * CEILING_HZ, count=4)
        # Where a tract has only four resonances, Praat's spare pole may pass for F3.
        is_spare = track.bandwidths_hz[:, [2]] > _BROADEST_HZ
        found[audible] = np.where(is_spare, track.hz[:, [0, 1, 3]], track.hz[:, :3])
    found[np.isnan(found).any(axis=1)] = 0
    return found


def typical(sounds: Array) -> Array:
    """Of several excerpts of one vowel, the one nearest their median formants."""
    logs = np.log(np.maximum(formants_hz(sounds), 1))
    return np.asarray(sounds[np.abs(logs - np.median(logs, axis=0)).sum(axis=1).argmin()])


def cepstra(sounds: Array) -> Array:
    """13 MFCCs (the first is log energy) at mid-sound, and their two derivatives: (n, 39)."""
    starts = (EXCERPT - _FRAME) // 2 + _HOP * np.arange(-1, 2)
    emphasised = _peak_normalised(sounds[:, 1:] - 0.97 * sounds[:, :-1], sounds)
    frames = emphasised[:, starts[:, None] + np.arange(_FRAME)] * _WINDOW
    power = np.abs(fft.rfft(frames, 2 * (len(_FILTERS) - 1))) ** 2
    energy = np.log(power.sum(axis=-1, keepdims=True) + 1e-10)
    coefficients = np.concatenate([energy, np.log(power @ _FILTERS + 1e-10) @ _COSINES], axis=-1)
    before, middle, after = coefficients.transpose(1, 0, 2)
    return np.hstack([middle, (after - before) / 2, after - 2 * middle + before])


def salience(sounds: Array) -> Array:
    """s of Eq. 10: the median absolute amplitude of the normalised sound."""
    middle = sounds.shape[1] // 2
    return np.partition(np.abs(_peak_normalised(sounds, sounds)), middle, axis=1)[:, middle]


def _peak_normalised(values: Array, sounds: Array) -> Array:
    return np.asarray(values / np.maximum(np.abs(sounds).max(axis=1, keepdims=True), SILENCE))


def _resampled(sounds: Array, length: int) -> Array:
    return np.asarray(fft.irfft(fft.rfft(sounds), length) * (length / sounds.shape[1]))
