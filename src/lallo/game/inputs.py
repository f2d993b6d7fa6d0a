"""The game's inputs: the time, a ring buffer of audio, recent lips, and recent messages."""

from collections import deque
from collections.abc import Callable, Generator
from typing import TypeVar

import numpy as np

from lallo.arrays import RATE_HZ, Array
from lallo.hearing.endpoints import LONGEST_S
from lallo.msgs.game import Naming, Reward
from lallo.msgs.lips import Lips
from lallo.msgs.senses import Audio, Onset, Understood
from lallo.msgs.speech import Speaking
from lallo.vision.lips import LipTrack

T = TypeVar("T")
Script = Generator[object | None, None, T]
"""A coroutine of the game. It yields a message to send it, and None to wait for the next event."""

BUFFER_S = 60


class GameInputs:
    def __init__(self) -> None:
        self.now_s = 0.0
        self.heard: deque[Understood] = deque(maxlen=50)
        self.spoken: deque[Speaking] = deque(maxlen=3)
        self.rewards: deque[Reward] = deque(maxlen=50)
        self.naming, self.named_s = Naming("", 0, ""), -np.inf
        self.audio_came_s = self.audio_end_s = self.face_seen_s = -np.inf
        self._buffer = np.zeros(BUFFER_S * RATE_HZ, np.float32)
        self._written = 0
        self._lips: deque[Lips] = deque(maxlen=60 * BUFFER_S)
        self._onset_s = -np.inf
        self._sounds_s = deque([(-np.inf, -np.inf)], maxlen=20)

    def note(self, message: object) -> None:
        match message:
            case Audio():
                places = self._written + np.arange(len(message.samples))
                self._buffer[places % len(self._buffer)] = message.samples
                self._written += len(places)
                self.audio_end_s = message.time_s + len(places) / RATE_HZ
                self.audio_came_s = self.now_s
            case Lips():
                self._lips.append(message)
                self.face_seen_s = self.now_s if message.found else self.face_seen_s
            case Onset():
                self._onset_s = message.time_s
            case Understood():
                self.heard.append(message)
                sound = message.heard.utterance
                self._sounds_s.append((sound.start_s, sound.end_s))
            case Speaking():
                self.spoken.append(message)
            case Reward():
                self.rewards.append(message)
            case Naming() if message != self.naming:
                self.naming, self.named_s = message, self.now_s

    @property
    def sounding(self) -> bool:
        """A sound has begun and has not been reported yet."""
        return self._onset_s > max(self._sounds_s[-1][1], self.audio_end_s - LONGEST_S - 1)

    def reward_for(self, participant: str, turn: int, attempt: int) -> Reward | None:
        wanted = participant, turn, attempt
        return next((r for r in self.rewards if (r.participant, r.turn, r.attempt) == wanted), None)

    def heard_between(self, start_s: float, end_s: float) -> bool:
        return any(first_s < end_s and start_s < last_s for first_s, last_s in self._sounds_s)

    def wait(self, done: Callable[[], object], timeout_s: float) -> Script[bool]:
        deadline_s = self.now_s + timeout_s
        while not done():
            if self.now_s >= deadline_s:
                return False
            yield None
        return True

    def pause(self, duration_s: float) -> Script[None]:
        yield from self.wait(lambda: False, duration_s)

    def audio(self, start_s: float, end_s: float) -> tuple[float, Array]:
        """The time of the first sample that is still in the buffer, and the samples.

        They are rounded to 16 bits, so that a decision made on them can be repeated from a WAV.
        """
        oldest = max(0, self._written - len(self._buffer))
        ages = self.audio_end_s - np.array([start_s, end_s])
        first, last = np.clip(self._written - np.rint(ages * RATE_HZ), oldest, self._written)
        samples = self._buffer.take(np.arange(int(first), int(last)), mode="wrap")
        rounded = np.clip(np.rint(samples * 32768), -32768, 32767) / np.float32(32768)
        return self.audio_end_s - float(self._written - first) / RATE_HZ, rounded

    def lips(self, start_s: float, end_s: float) -> LipTrack:
        return LipTrack.of([lips for lips in self._lips if start_s <= lips.time_s <= end_s])
