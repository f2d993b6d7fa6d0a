"""One turn that the robot learns from."""

import zlib
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np

from lallo.arrays import Array
from lallo.hearing.endpoints import Utterance
from lallo.vision.lips import LipTrack
from lallo.voice.trajectory import Trajectory

SELF = "robot"
"""The speaker of the lessons that the robot gives itself."""


@dataclass(frozen=True)
class Lesson:
    kind: Literal["babble", "imitated", "rewarded"]
    """The robot heard itself; the caregiver imitated it; or its imitation was rewarded."""
    speaker: str
    audio: Array
    """What the robot heard, with some margin. Free play keeps none."""
    start_s: float
    """Where the speech lies within `audio`."""
    end_s: float
    said: Trajectory
    name: str = ""
    """What the caregiver calls a rewarded sound."""
    lips: LipTrack = field(default_factory=LipTrack)
    """On the clock of `audio`."""
    new_entry: Literal["vowel", "word", ""] = ""
    """What to take the name for, if the robot does not know it and it is no IPA phoneme."""

    def rng(self) -> np.random.Generator:
        """Seeded by the lesson itself, so that it teaches the same wherever it comes in a log."""
        return np.random.default_rng(zlib.crc32(self.audio.tobytes()))

    @cached_property
    def utterance(self) -> Utterance:
        return Utterance.within(self.audio, self.start_s, self.end_s)


@dataclass(frozen=True)
class Pairing:
    """At these times, a lesson's sound is what the robot says by these positions."""

    lesson: Lesson
    time_s: Array
    positions: Array
    """(times, 6)"""
