"""From the microphone to a recognised utterance. Times are when the sound was captured."""

from dataclasses import dataclass

from lallo.arrays import Array
from lallo.hearing.endpoints import Utterance
from lallo.hearing.frames import Frames
from lallo.learning.percept import Percept
from lallo.learning.track import MotorTrack


@dataclass(frozen=True)
class Audio:
    """The next block of the microphone's stream, as mono float32 at 16 kHz."""

    time_s: float
    """Of the first sample."""
    samples: Array


@dataclass(frozen=True)
class Bearing:
    """Where the present sound comes from. None is sent while the ears hear nothing in common."""

    time_s: float
    azimuth_deg: float
    """To the right of where the head points. Two ears cannot tell front from back."""


@dataclass(frozen=True)
class Features:
    """The next frames: MFCCs, level, pitch and spectrum."""

    frames: Frames


@dataclass(frozen=True)
class Onset:
    """A sound has begun. An Understood follows when it is over."""

    time_s: float


@dataclass(frozen=True)
class Heard:
    """A finished sound, mapped to the robot's own articulation."""

    utterance: Utterance
    track: MotorTrack
    """How the robot would say it, or empty if it is not speech. It is as private as the sound."""
    decided_s: float
    """When the sound was found to be over."""


@dataclass(frozen=True)
class Understood:
    """A finished sound, fused with the lips and named."""

    heard: Heard
    percept: Percept
    robot: str
    """The key of the version that named it."""
