"""From a request to speak to the sound. `request` is the same in each step of an utterance."""

from dataclasses import dataclass
from typing import Literal

from lallo.arrays import Array
from lallo.learning.track import MotorTrack
from lallo.voice.trajectory import Trajectory
from lallo.voice.voices import Voice


@dataclass(frozen=True)
class Speak:
    """Babble, reach for a goal, say something to be imitated, or probe the room."""

    request: int
    kind: Literal["babble", "goal", "prompt", "corner", "probe"]
    name: str
    """The corner vowel i, a or u, or the entry to prompt with. Empty is the robot's choice."""
    seed: int


@dataclass(frozen=True)
class Imitate:
    """Say back what was heard. Later attempts try to say it better."""

    request: int
    track: MotorTrack
    attempt: int
    seed: int


@dataclass(frozen=True)
class Articulation:
    """A movement of the vocal tract, to be sounded at once."""

    request: int
    trajectory: Trajectory
    voice: Voice


@dataclass(frozen=True)
class Speaking:
    """The first block of this utterance has just gone to the loudspeaker."""

    request: int
    time_s: float
    trajectory: Trajectory
    audio: Array
