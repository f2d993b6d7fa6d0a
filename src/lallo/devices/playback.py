"""Feeds the robot's player at the pace that it can take.

YARP's player drops a block that comes within 20 ms of the last, and by default overwrites what is
playing once it holds more than 1 s. It reopens the sound card whenever the format changes.
"""

from collections import deque

import numpy as np
import soxr

from lallo.arrays import RATE_HZ, Array
from lallo.msgs.body import SpeakerSound

_BLOCK_S = 0.3
_AHEAD_S = 0.5
_APART_S = 0.08


class Playback:
    def __init__(self, rate_hz: int, channels: int, volume: float) -> None:
        self._rate_hz, self._channels, self._volume = rate_hz, channels, volume
        self._blocks: deque[Array] = deque()
        self._sent_s = self._ends_s = -np.inf
        self._is_sending = False

    def add(self, audio: Array, now_s: float) -> float:
        """Queue an utterance, and tell when the player will begin it."""
        if now_s < self._sent_s:  # the modules have taken up another host's clock
            self._sent_s = self._ends_s = -np.inf
        start_s = max(now_s, self._ends_s) + sum(b.shape[1] for b in self._blocks) / self._rate_hz
        samples = (
            soxr.resample(audio, RATE_HZ, self._rate_hz) if self._rate_hz != RATE_HZ else audio
        )
        pcm = np.rint(np.clip(samples * self._volume, -1, 1) * 32767).astype(np.int16)
        size = round(_BLOCK_S * self._rate_hz)
        for first in range(0, len(pcm), size):
            self._blocks.append(np.tile(pcm[first : first + size], (self._channels, 1)))
        return start_s

    def due(self, now_s: float) -> list[SpeakerSound]:
        if self._is_sending:  # the last block left some time after it was due, and by now at most
            self._sent_s, self._is_sending = now_s, False
        if not self._blocks or now_s < max(self._sent_s + _APART_S, self._ends_s - _AHEAD_S):
            return []
        block = self._blocks.popleft()
        self._sent_s, self._is_sending = now_s, True
        self._ends_s = max(now_s, self._ends_s) + block.shape[1] / self._rate_hz
        return [SpeakerSound(now_s, self._rate_hz, block)]
