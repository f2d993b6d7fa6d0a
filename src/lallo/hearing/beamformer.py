"""Several microphones' sound as one, steered towards the talker so that they never cancel.

It is a filter-and-sum beamformer. At each frequency, every channel is turned to the phase of a
reference channel, by their recent cross-spectrum, and they are added. That undoes any delay, whole
or not, and an inverted channel too. No geometry is assumed.
"""

import numpy as np

from lallo.arrays import RATE_HZ, Array

HOP = 128
"""Frames are two hops long, so a sample comes out 8 to 16 ms after it went in."""

_MEMORY_S = 0.06
"""The cross-spectrum's time constant. A longer one gains more in steady noise, but turns later from
a loud talker to a soft one."""
_WEAKEST_REFERENCE = 0.1
"""Of the loudest channel's power. Below it, that channel becomes the reference."""
_LONGEST_DELAY_SAMPLES = 32
_STEPS_PER_SAMPLE = 16
_LEAST_COHERENCE = 0.35
_SILENCE = np.float32(1e-10)
"""Powers below this are rounding errors."""
_TINY = np.float32(1e-30)

_WINDOW = np.sin(np.pi * (np.arange(2 * HOP) + 0.5) / (2 * HOP)).astype(np.float32)
"""Its squares add up to 1 over overlapping frames."""
_BATCH = 64
_AGES = np.subtract.outer(np.arange(_BATCH), np.arange(-1, _BATCH))
_DECAY = np.tril(np.exp(-np.abs(_AGES) * HOP / RATE_HZ / _MEMORY_S), 1).astype(np.float32)
"""(frames, 1 + frames): exp(-age / _MEMORY_S), for the previous sum and then for each frame."""


class Beamformer:
    """The result does not depend on the size of the blocks. One channel passes untouched."""

    def __init__(self, channels: int) -> None:
        self._waiting = np.zeros((channels, 0), np.float32)
        self._overlap: Array = np.zeros((0, HOP), np.float32)
        self._held_samples = self._reference = 0
        self._step = np.float32(0)
        """What is left of the last reference's DC offset. It fades, so that there is no click."""
        self._powers = np.zeros((channels, 1, 1), np.float32)
        self._cross = np.zeros((channels, 1, HOP + 1), np.complex64)

    def push(self, samples: Array) -> Array:
        """From float32 (channels, samples) at RATE_HZ, the next mono samples.

        They have the timing of the reference channel, and the level of the loudest.
        """
        if len(samples) == 1 or not samples.size:
            return samples.ravel()
        if not self._waiting.size:
            self._waiting = np.repeat(samples[:, :1], HOP, axis=1)
        self._held_samples += samples.shape[1]
        waiting = np.concatenate([self._waiting, samples], axis=1)
        parts = [self._overlap[:0].ravel()]
        while count := min(waiting.shape[1] // HOP - 1, _BATCH):
            hops = waiting[:, : (count + 1) * HOP].reshape(len(waiting), -1, HOP)
            frames = self._mixed(np.concatenate([hops[:, :-1], hops[:, 1:]], axis=2))
            tails = np.concatenate([self._overlap, frames[:, HOP:]])
            # The very first half frame lies before the sound.
            parts.append((frames[1 - len(self._overlap) :, :HOP] + tails[:-1]).ravel())
            self._overlap, waiting = tails[-1:], waiting[:, len(frames) * HOP :]
        self._waiting = waiting
        mono = np.concatenate(parts)
        self._held_samples -= len(mono)
        return mono

    def finish(self) -> Array:
        """The samples that are still held back, at the end of the sound."""
        held_samples = self._held_samples
        return self.push(np.repeat(self._waiting[:, -1:], 2 * HOP, axis=1))[:held_samples]

    @property
    def delay_s(self) -> float | None:
        """How much later the present sound reaches channel 1 than channel 0, within 2 ms.

        None if they hear nothing in common, as in diffuse noise or with a dead microphone.
        """
        if len(self._cross) < 2:
            return None
        first, second = self._cross[:2, 0].astype(complex)
        # The generalised cross-correlation with the phase transform (Knapp and Carter 1976).
        phases = np.sign(second * first.conj())
        steps = _LONGEST_DELAY_SAMPLES * _STEPS_PER_SAMPLE
        lags = np.arange(-steps, steps + 1)
        fits = np.abs(np.fft.irfft(phases, 2 * HOP * _STEPS_PER_SAMPLE)[lags]) * _STEPS_PER_SAMPLE
        if fits.max() < _LEAST_COHERENCE:
            return None
        return float(lags[fits.argmax()] / _STEPS_PER_SAMPLE / RATE_HZ)

    def _mixed(self, frames: Array) -> Array:
        """(channels, frames, samples) to windowed (frames, samples), up to a new reference."""
        # DC offsets would bias the phases. Only the reference's is added back, at the end.
        offsets = frames @ (_WINDOW**2 / HOP)
        frames -= offsets[..., None]
        frames *= _WINDOW
        energies = np.vecdot(frames, frames)[..., None]
        powers = _decaying_sums(self._powers, energies)
        shares = (powers[..., 0] + _SILENCE) / (powers[..., 0].max(axis=0) + _SILENCE)
        if shares[self._reference, 0] < _WEAKEST_REFERENCE:
            loudest = int(shares[:, 0].argmax())
            self._step += offsets[self._reference, 0] - offsets[loudest, 0]
            self._reference, self._cross = loudest, 0 * self._cross
        weak = shares[self._reference] < _WEAKEST_REFERENCE
        count = int(weak.argmax()) or len(weak)

        spectra = np.fft.rfft(frames[:, :count], norm="ortho")  # unscaled, it works in doubles
        # Frames are weighted by amplitude. By power, the beam would stay on an earlier loud talker.
        loudness = np.sqrt(energies[:, :count].max(axis=0) + _SILENCE)
        products = spectra * (spectra[self._reference].conj() * (1 / loudness))
        cross = _decaying_sums(self._cross.view(np.float32), products.view(np.float32)).view(
            np.complex64
        )
        self._powers, self._cross = powers[:, count - 1 : count], cross[:, -1:]
        # Maximal-ratio combining: each channel counts by its amplitude, so a dead one not at all.
        weights = np.sqrt(shares[:, :count]) / shares[:, :count].sum(axis=0)
        spectra *= cross.conj() * (weights[..., None] / (np.abs(cross) + _TINY))
        mixed = np.fft.irfft(spectra.sum(axis=0), norm="ortho")
        steps = self._step * _DECAY[:count, 0]
        self._step = steps[-1]
        offset = offsets[self._reference, :count] + steps
        return np.asarray((mixed + offset[:, None] * _WINDOW) * _WINDOW)


def _decaying_sums(so_far: Array, values: Array) -> Array:
    """Exponentially decaying running sums, along the frames of (channels, frames, columns)."""
    count = values.shape[1]
    sums: Array = _DECAY[:count, : count + 1] @ np.concatenate([so_far, values], axis=1)
    return sums
