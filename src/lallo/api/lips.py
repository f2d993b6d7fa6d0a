"""From video to the measures of the lips."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path

import numpy as np

from lallo.api.arguments import (
    positive,
)
from lallo.arrays import Array
from lallo.errors import LalloError
from lallo.learning.presets import parts_of
from lallo.vision.lips import LipTrack


def track_lips(
    video: str | PathLike[str] | Iterable[Array],
    fps: float | None = None,
    *,
    preset: str = "default",
) -> LipTrack:
    """Measure the lips in a video file, or in (rows, columns, 3) uint8 RGB images at `fps`."""
    preset = parts_of(str(preset)).lip_tracker
    if isinstance(video, str | PathLike):
        if fps is not None:
            raise LalloError(f"{video} has its own frame times. Leave out fps.")
        from lallo.files.video import track_video

        return track_video(Path(video), preset)
    if not isinstance(video, Iterable):
        raise LalloError(f"the video is a {type(video).__name__}. Give a path, or RGB images.")
    fps = positive("fps", fps)
    from lallo.vision.tracker import LipTracker

    return LipTracker(preset).track((n / fps, np.asarray(rgb)) for n, rgb in enumerate(video))
