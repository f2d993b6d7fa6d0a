"""The lip tracker beside MediaPipe Face Mesh.

MediaPipe needs NumPy 1, so it runs in the interpreter that LALLO_MEDIAPIPE_PYTHON names.
"""

import itertools
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from lallo.arrays import Array
from lallo.errors import LalloError
from lallo.experiments.bench.timing import Timing, cpu_seconds, run_lallo
from lallo.experiments.face_clips import FRAME_S, framed, read_clips
from lallo.records.datasets import data_folder
from lallo.records.video_files import stream_video, writing_video
from lallo.vision.tracker import LipTracker

PEER = "MediaPipe Face Mesh"
UNIT = "frames per CPU second"
FRAMES = 70


def measure(quick: bool) -> Iterator[Timing]:
    python = os.environ.get("LALLO_MEDIAPIPE_PYTHON", "")
    if not python:
        print("lips: set LALLO_MEDIAPIPE_PYTHON to time MediaPipe too.", file=sys.stderr)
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
            yield _through_api(size, clips, python, Path(folder) / "clips.npy")
        for frames in (FRAMES,) if quick else (FRAMES, 1500):
            yield _through_cli(frames, large[0], python, Path(folder) / "video.mp4")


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


def _through_api(size: str, clips: Array, python: str, path: Path) -> Timing:
    def track() -> None:
        for clip in clips:
            tracker = LipTracker()  # so every clip pays for a detection
            for index, rgb in enumerate(clip):
                tracker.push(rgb, index * FRAME_S)

    frames = len(clips) * FRAMES
    rate = frames / cpu_seconds(track)
    if not python:
        return Timing("lip tracker", "api", size, rate, UNIT)
    np.save(path, clips)
    peer_s = min(float(_run_peer(python, path)) for _ in range(2))
    return Timing("lip tracker", "api", size, rate, UNIT, PEER, frames / peer_s)


def _through_cli(frames: int, clip: Array, python: str, path: Path) -> Timing:
    with writing_video(path) as add_frame:
        for index, rgb in zip(range(frames), itertools.cycle(clip)):
            add_frame(index * FRAME_S, rgb)
    rate = frames / cpu_seconds(lambda: run_lallo("lips", path), 2)
    size = f"640x480, {frames * FRAME_S:.0f} s"
    if not python:
        return Timing("lip tracker", "cli", size, rate, UNIT)
    peer_s = cpu_seconds(lambda: _run_peer(python, path), 2)
    return Timing("lip tracker", "cli", size, rate, UNIT, PEER, frames / peer_s)


def _run_peer(python: str, path: Path) -> str:
    script = Path(__file__).parents[1] / "mediapipe_peer.py"
    result = subprocess.run([python, "-I", script, path], capture_output=True, text=True)
    if result.returncode:
        cause = result.stderr.strip().rpartition("\n")[2]
        raise LalloError(f"{python} failed ({cause}). Install mediapipe==0.10.21 for it.")
    return result.stdout
