"""One vowel or syllable of one speaker, from which lessons and goals are made."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from lallo.arrays import RATE_HZ, Array
from lallo.hearing.endpoints import Utterance
from lallo.hearing.frames import HOP_S
from lallo.hearing.nucleus import nucleus
from lallo.learning.lesson import Lesson
from lallo.vision.lips import LipTrack
from lallo.voice.trajectory import Trajectory


@dataclass(frozen=True)
class Token:
    speaker: str
    label: str
    audio: Array
    start_s: float
    """Where the speech lies within `audio`."""
    end_s: float
    lips: LipTrack = field(default_factory=LipTrack)
    new_entry: Literal["vowel", "word", ""] = ""
    """As in a `Lesson`."""

    @staticmethod
    def whole(speaker: str, label: str, audio: Array) -> "Token":
        """For audio that holds nothing else."""
        return Token(speaker, label, audio, 0.0, len(audio) / RATE_HZ)

    @cached_property
    def utterance(self) -> Utterance:
        return Utterance.within(self.audio, self.start_s, self.end_s)

    @cached_property
    def f0_hz(self) -> float:
        return nucleus(self.utterance).f0_hz

    @cached_property
    def vowel(self) -> Array:
        """The samples of the vowel alone."""
        first_s, last_s = self.utterance.frames.time_s[nucleus(self.utterance).rows][[0, -1]]
        return self.audio[round((first_s - HOP_S) * RATE_HZ) : round((last_s + HOP_S) * RATE_HZ)]

    def imitating(self, said: Trajectory) -> Lesson:
        span_s = self.start_s, self.end_s
        return Lesson("imitated", self.speaker, self.audio, *span_s, said, lips=self.lips)

    def rewarding(self, said: Trajectory) -> Lesson:
        return replace(
            self.imitating(said), kind="rewarded", name=self.label, new_entry=self.new_entry
        )
