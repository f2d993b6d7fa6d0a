"""Sound at any rate and with any channels, from a file or a microphone, to mono at RATE_HZ."""

import numpy as np

from lallo.arrays import RATE_HZ, Array
from lallo.hearing.beamformer import Beamformer


class Downmix:
    def __init__(self, rate_hz: int, channels: int, quality: str = "HQ") -> None:
        """`quality` is soxr's. A lower one holds fewer samples back."""
        self.beamformer = Beamformer(channels)
        self._resamplers = []
        if rate_hz != RATE_HZ:
            import soxr

            self._resamplers = [
                soxr.ResampleStream(rate_hz, RATE_HZ, 1, "float32", quality)
                for _ in range(channels)
            ]

    def push(self, samples: Array) -> Array:
        """The next mono samples, from float32 (channels, frames)."""
        if self._resamplers:
            pairs = zip(self._resamplers, samples, strict=True)
            samples = np.array([resampler.resample_chunk(row) for resampler, row in pairs])
        return self.beamformer.push(samples)

    def finish(self) -> Array:
        """The samples that are still held back, at the end of the sound."""
        if not self._resamplers:
            return self.beamformer.finish()
        nothing = np.zeros(0, np.float32)
        rest = np.array([one.resample_chunk(nothing, last=True) for one in self._resamplers])
        return np.concatenate([self.beamformer.push(rest), self.beamformer.finish()])
