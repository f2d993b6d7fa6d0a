"""What crosses the robot's own ports, in YARP's native types.

`time_s` travels in the Stamp. The head's is on the head's own clock: see `devices/stamps.py`.
"""

from dataclasses import dataclass
from typing import Literal

from lallo.arrays import Array


@dataclass(frozen=True)
class Sound:
    time_s: float
    """When the block was sent, which is just after its last sample if it was recorded."""
    rate_hz: int
    samples: Array
    """int16, (channels, frames)."""
    sequence: int = 0
    """The Stamp's count. The sender's transport fills it in; a jump shows a lost block."""


@dataclass(frozen=True)
class MicrophoneSound(Sound):
    """A block from the head's microphones, at any rate and channel count."""


@dataclass(frozen=True)
class SpeakerSound(Sound):
    """A block for the loudspeaker."""


@dataclass(frozen=True)
class Image:
    time_s: float
    rgb: Array
    """uint8, (height, width, 3)."""


@dataclass(frozen=True)
class EyeImage(Image):
    """A frame from an eye camera."""


@dataclass(frozen=True)
class LipOverlay(Image):
    """The camera's frame with the tracked face and lips drawn on it."""


@dataclass(frozen=True)
class LedCode:
    """A command for the face board, such as M16."""

    code: str


@dataclass(frozen=True)
class GazeTarget:
    """A pixel for iKinGazeCtrl to look at."""

    camera: Literal["left", "right"]
    u_px: float
    v_px: float
    depth_m: float
