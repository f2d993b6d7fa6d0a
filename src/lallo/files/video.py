"""Reading and writing video files."""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from pathlib import Path
from typing import Protocol

import av
import numpy as np

from lallo.arrays import Array
from lallo.errors import LalloError
from lallo.files import media
from lallo.files.atomic import replacing
from lallo.files.audio import stream_audio
from lallo.msgs.lips import Lips
from lallo.vision.lips import LipTrack

MOST_PIXELS = 4096 * 2304
LONGEST_S = 2 * 3600
WORKING_SIDE = 720
"""Larger pictures are reduced until their shorter side has this many pixels."""


class AddFrame(Protocol):
    def __call__(self, time_s: float, rgb: Array) -> None: ...


def stream_video(path: Path) -> Iterator[tuple[float, Array]]:
    """Each picture the right way up, as 8-bit RGB, with the time at which it is shown.

    Time 0 is the first sample of the sound track, or the first picture of a silent video.
    """
    with media.open_media(path, decode_pictures=True) as container:
        yield from _pictures(container, path)


def stream_lips(path: Path, preset: str = "default", sound: Path | None = None) -> Iterator[Lips]:
    """The speaker's lips in each picture. `sound` is a recording in place of the video's own."""
    from lallo.vision.tracker import LipTracker

    return LipTracker(preset).follow(stream_video(path), _any_sound(sound or path))


def track_video(path: Path, preset: str = "default", sound: Path | None = None) -> LipTrack:
    return LipTrack.of(list(stream_lips(path, preset, sound)))


def _any_sound(path: Path) -> Iterator[Array]:
    with suppress(LalloError):  # lips need no sound
        yield from stream_audio(path)


def _pictures(container: av.container.InputContainer, path: Path) -> Iterator[tuple[float, Array]]:
    if (stream := media.picture_stream(container)) is None:
        raise LalloError(f"{path}: it has no pictures. Give a video.")
    codec = stream.codec_context
    if not codec:
        raise LalloError(f"{path}: its video codec is unknown. Export it as H.264.")
    codec.thread_count = 1  # here and in the converter, threads cost a quarter more CPU time
    _check_limits(path, codec.width, codec.height, media.duration_s(container))
    period_s = 1 / float(stream.guessed_rate or 25)
    origin_s = media.sound_start_s(container)
    time_s = None
    # One converter for the whole file: setting one up costs more than converting a picture.
    converter = av.video.reformatter.VideoReformatter()
    for shown_s, frame in _decoded(container, stream):
        if shown_s is None:
            time_s = 0.0 if time_s is None else time_s + period_s
        else:
            origin_s = shown_s if origin_s is None else origin_s
            stamp_s = shown_s - origin_s
            time_s = stamp_s if time_s is None or stamp_s > time_s else time_s + period_s
        _check_limits(path, frame.width, frame.height, time_s)
        width = frame.width * float(stream.sample_aspect_ratio or 1)
        shrink = min(1.0, WORKING_SIDE / min(width, frame.height))
        size = max(1, round(width * shrink)), max(1, round(frame.height * shrink))
        rgb = converter.reformat(frame, *size, format="rgb24", threads=1).to_ndarray()
        yield time_s, np.ascontiguousarray(_as_shown(rgb, frame))
    if time_s is None:
        raise LalloError(f"{path}: no picture in it can be decoded. Export the video again.")


def _decoded(
    container: av.container.InputContainer, stream: av.VideoStream
) -> Iterator[tuple[float | None, av.VideoFrame]]:
    # AVI stores no presentation times, only the slots that pictures fill in the order shown.
    is_avi = container.format.name == "avi"
    slots_s: deque[float] = deque()
    for packet, frames in media.decoded(container, stream):
        if is_avi and packet.size and packet.dts is not None and packet.time_base:
            slots_s.append(float(packet.dts * packet.time_base))
        for frame in frames:
            yield slots_s.popleft() if slots_s else frame.time, frame


def _as_shown(rgb: Array, frame: av.VideoFrame) -> Array:
    """Turned and mirrored by the frame's display matrix, as a player does."""
    if (matrix := frame.side_data.get("DISPLAYMATRIX")) is None:
        return rgb
    # The pixel at (x, y) is shown at (a x + c y, b x + d y).
    a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
    if abs(b) > abs(a):
        rgb, a, d = rgb.swapaxes(0, 1), c, b
    return rgb[:: -1 if d < 0 else 1, :: -1 if a < 0 else 1]


def _check_limits(path: Path, width: int, height: int, duration_s: float) -> None:
    if width * height > MOST_PIXELS:
        raise LalloError(f"{path}: {width}x{height} is larger than 4K. Scale the video down.")
    if duration_s > LONGEST_S:
        raise LalloError(f"{path}: longer than {LONGEST_S // 3600} hours. Cut it into parts.")


@contextmanager
def writing_video(path: Path) -> Iterator[AddFrame]:
    """Write an H.264 MP4 with each picture at its own time. It appears only once complete."""
    tick = Fraction(1, 10_000)
    with replacing(path) as file, av.open(file, "w", format="mp4") as container:
        stream = container.add_stream("libx264", options={"preset": "veryfast", "crf": "20"})
        codec = stream.codec_context
        codec.time_base = tick
        last_pts = -1

        def add(time_s: float, rgb: Array) -> None:
            nonlocal last_pts
            if last_pts < 0:  # the codec needs even sides
                codec.height, codec.width = (side + side % 2 for side in rgb.shape[:2])
            frame = av.VideoFrame.from_ndarray(rgb, format="rgb24")
            last_pts = max(round(time_s / tick), last_pts + 1)
            frame.pts, frame.time_base = last_pts, tick
            container.mux(stream.encode(frame))

        yield add
        container.mux(stream.encode())
