"""From a microphone's blocks to one mono 16 kHz stream with a steady clock."""

from collections import deque

import numpy as np

from lallo.arrays import RATE_HZ, Array
from lallo.devices.stamps import StampMap
from lallo.errors import LalloError
from lallo.hearing.downmix import Downmix
from lallo.msgs.body import Sound
from lallo.msgs.senses import Audio

_CLOCK_BLOCKS = 50
_CLOCK_SLACK_S = 0.005


class Capture:
    def __init__(self, channel: int | None = None, *, keep_stamps: bool = False) -> None:
        """With no `channel`, all of them are steered towards the talker."""
        self.blocks = self.lost_blocks = 0
        self._channel = channel
        self._sequence = self._taken = self._given = 0
        self._form = RATE_HZ, 1
        self._downmix = Downmix(*self._form)
        self._stamps, self._zero_s = StampMap(keep=keep_stamps), 0.0
        self._zeros_s: deque[float] = deque(maxlen=_CLOCK_BLOCKS)

    @property
    def delay_s(self) -> float | None:
        """How much later the present sound reaches the second microphone than the first."""
        return self._downmix.beamformer.delay_s

    def push(self, sound: Sound, now_s: float) -> Audio:
        """The audio is timed on the clock of `now_s`, whichever clock stamped the block."""
        samples = self._chosen(sound)
        gap = sound.sequence - self._sequence - 1 if self.blocks else 0
        self.lost_blocks += max(gap, 0)
        self.blocks, self._sequence = self.blocks + 1, sound.sequence
        if (form := (sound.rate_hz, len(samples))) != self._form:
            self._form, self._taken, self._given = form, 0, 0
            self._downmix = Downmix(*form, quality="MQ")
            self._zeros_s.clear()
        if gap > 0:
            self._zeros_s.clear()
        self._taken += samples.shape[1]
        self._follow_clock(self._stamps.ours(sound.time_s, now_s) - self._taken / sound.rate_hz)
        audio = Audio(self._zero_s + self._given / RATE_HZ, self._downmix.push(samples))
        self._given += len(audio.samples)
        return audio

    def _follow_clock(self, zero_s: float) -> None:
        """Estimate the time of sample 0 as the least recent `zero_s`: stamps are never early."""
        if self._zeros_s and zero_s - self._zeros_s[-1] > 0.25:  # the stream has stalled
            self._zeros_s.clear()
        self._zeros_s.append(zero_s)
        if abs(min(self._zeros_s) - self._zero_s) > _CLOCK_SLACK_S:
            self._zero_s = min(self._zeros_s)

    def _chosen(self, sound: Sound) -> Array:
        channels = len(sound.samples)
        if self._channel is not None and self._channel >= channels:
            raise LalloError(f"the microphone has {channels} channels. Give a lower --channel.")
        chosen = sound.samples if self._channel is None else sound.samples[[self._channel]]
        return np.multiply(chosen, 2**-15, dtype=np.float32, order="C")
