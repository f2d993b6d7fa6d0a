"""The lip tracker beside MediaPipe Face Mesh."""

import itertools
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from lallo import api
from lallo.arrays import Array
from lallo.experiments.bench import peers
from lallo.experiments.bench.timing import BenchRow, cpu_seconds, run_lallo
from lallo.experiments.lips.clips import FRAME_S, framed, read_clips
from lallo.files.datasets import data_folder
from lallo.files.video import stream_video, writing_video

UNIT = "frames per CPU second"
FRAMES = 70


def measure(quick: bool) -> Iterator[BenchRow]:
    count = 3 if quick else 8
    large = _clips(count, (640, 480))
    covered = large.copy()
    covered[:, 25:40, 100:380, 200:440] = (190, 140, 120)
    scenes = {
        "320x240": _clips(count, (320, 240)),
        "640x480": large,
        "640x480, covered once in 3 s": covered,
        "640x480, no upright face": np.ascontiguousarray(large[:, :, ::-1]),
    }
    with tempfile.TemporaryDirectory() as folder:
        for size, clips in scenes.items():
            yield _through_api(size, clips)
        for frames in (FRAMES,) if quick else (FRAMES, 1500):
            yield _through_cli(frames, large[0], Path(folder) / "video.mp4")


def _clips(count: int, size: tuple[int, int]) -> Array:
    """One clip from each of several speakers, with the face 0.3 of the picture's height wide."""
    clips = {clip.speaker: clip for clip in read_clips(data_folder() / "faces")}
    return np.array(
        [
            [framed(clip, rgb, size, 0.3 * size[1])[0] for _, rgb in stream_video(clip.video)][
                :FRAMES
            ]
            for clip in list(clips.values())[:count]
        ]
    )


def _through_api(size: str, clips: Array) -> BenchRow:
    """A tracker each, so every clip pays for a detection."""
    used_s = cpu_seconds(lambda: [api.track_lips(clip, 1 / FRAME_S) for clip in clips])
    rate = len(clips) * FRAMES / used_s
    return BenchRow("lip tracker", "api", size, rate, UNIT, *peers.mediapipe_on_images(clips))


def _through_cli(frames: int, clip: Array, path: Path) -> BenchRow:
    with writing_video(path) as add_frame:
        for index, rgb in zip(range(frames), itertools.cycle(clip)):
            add_frame(index * FRAME_S, rgb)
    rate = frames / cpu_seconds(lambda: run_lallo("lips", path), 3)
    size = f"640x480, {frames * FRAME_S:.0f} s"
    return BenchRow("lip tracker", "cli", size, rate, UNIT, *peers.mediapipe_on_video(path, frames))
