"""From the lip tracker and the vision-motor map.

`vision` and `learning` build these, so this module imports from no layer.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from lallo.arrays import Array


@dataclass(frozen=True)
class Outline:
    """An ellipse or a box in the image, in pixels, turned clockwise about its centre."""

    x: float = 0.0
    y: float = 0.0
    width: float = 0.0
    height: float = 0.0
    angle_deg: float = 0.0


@dataclass(frozen=True)
class Lips:
    """The lips in one image. Unless `found`, only `time_s` has a meaning."""

    time_s: float
    found: bool = False
    opening: float = 0.0
    """The area of the mouth opening over that of the face box: 0 shut, about 0.03 wide open."""
    width: float = 0.0
    """From corner to corner, in widths of the face box: about 0.27."""
    rounding: float = 0.0
    """0 at this person's usual width or wider, 1 at three quarters of it."""
    quality: float = 0.0
    """How far the measures can be trusted, from 0 to 1."""
    face: Outline = Outline()
    ellipse: Outline = Outline()


@dataclass(frozen=True)
class SeenLips:
    """What the lips say about the position, in each frame where they were seen."""

    time_s: Array = field(default_factory=lambda: np.zeros(0))
    lip_height: Array = field(default_factory=lambda: np.zeros(0))
    variance: Array = field(default_factory=lambda: np.zeros(0))
    """Of `lip_height`, which is Maeda's parameter in standard deviations: (frames,)."""
    quality: Array = field(default_factory=lambda: np.zeros(0))
    look: Array = field(default_factory=lambda: np.zeros((0, 3)))
    """(frames, 3): gap, width and rounding, whitened to `position @ loadings` plus unit noise."""
    loadings: Array = field(default_factory=lambda: np.zeros((6, 3)))
    jaw_share: float = 0.0
    """What was seen is lip height plus this much of the jaw."""

    @classmethod
    def joined(cls, parts: Sequence["SeenLips"]) -> "SeenLips":
        """Parts in order of time, all from one version of the map."""
        if not (seen := [part for part in parts if len(part)]):
            return cls()
        per_frame = ("time_s", "lip_height", "variance", "quality", "look")
        columns = (np.concatenate([getattr(part, name) for part in seen]) for name in per_frame)
        time_s, lip_height, variance, quality, look = columns
        return cls(time_s, lip_height, variance, quality, look, seen[0].loadings, seen[0].jaw_share)

    def __len__(self) -> int:
        return len(self.time_s)
