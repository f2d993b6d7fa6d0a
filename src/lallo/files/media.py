"""Opening audio and video files with FFmpeg, by their content alone."""

import io
import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer
from av.stream import Disposition

from lallo.errors import LalloError

_MOST_BAD_PACKETS, _MOST_BAD_SHARE = 2, 0.1
"""A file with more bad packets than both is damaged. A cut or a join spoils one or two."""
# Before PyAV 19, which needs Python 3.12, a tag that is not UTF-8 is an error by default.
_ANY_TAGS: dict[str, Any] = (
    {"metadata_errors": "ignore"} if hasattr(InputContainer, "metadata_errors") else {}
)


@contextmanager
def open_media(path: Path, decode_pictures: bool = False) -> Iterator[InputContainer]:
    """FFmpeg's errors inside the block become a `LalloError` too."""
    if path.is_dir():
        raise LalloError(f"{path} is not a file: it is a folder. Give the recordings in it.")
    if not path.is_file():
        problem = "is not a file" if path.exists() else "does not exist"
        raise LalloError(f"{path} {problem}. Give the path of an audio or video file.")
    if not (size := path.stat().st_size):
        raise LalloError(f"{path} is empty. Record or copy it again.")
    options = {"protocol_whitelist": "none"}  # a playlist may name no other file or address
    if not decode_pictures:
        # FFmpeg searches a WAV's first 32 packets for another codec, which costs more than the
        # decoding. One is enough, and this size in bytes balances that search against their number.
        options["max_probe_packets"] = "1"
        options["max_size"] = str(min(max(math.isqrt(128 * size), 1024), 1 << 18))
    try:
        with io.FileIO(path) as file:
            file.name = ""  # FFmpeg would take a suffix as a hint
            with av.open(file, "r", options=options, **_ANY_TAGS) as container:
                yield container
    except av.FFmpegError as error:
        raise LalloError(
            f"{path} is damaged, or is not audio or video ({error.strerror}). "
            "Copy it again, or export it as WAV or MP4."
        ) from error


def decoded(container: InputContainer, stream: av.stream.Stream) -> Iterator[tuple[Any, list[Any]]]:
    """Each packet with its frames. A bad packet has none, so a cut file gives what is there."""
    packets, errors = 0, []
    for packet in container.demux(stream):
        if not packet.size and packet.pts is not None:  # Theora's way to repeat a picture
            continue
        packets += 1
        try:
            frames = packet.decode()
        except av.FFmpegError as error:
            errors.append(error.with_traceback(None))
            frames = []
        yield packet, frames
    if len(errors) > max(_MOST_BAD_PACKETS, _MOST_BAD_SHARE * packets):
        raise errors[0]


def picture_stream(container: InputContainer) -> av.VideoStream | None:
    """The first video stream that is not cover art."""
    videos = container.streams.video
    return next((one for one in videos if not one.disposition & Disposition.attached_pic), None)


def has_pictures(path: Path) -> bool:
    with open_media(path) as container:
        return picture_stream(container) is not None


def sound_start_s(container: InputContainer) -> float | None:
    """The timestamp that is time 0, for the sound and the pictures alike."""
    for sound in container.streams.audio[:1]:
        if sound.start_time is not None and sound.time_base:
            return float(sound.start_time * sound.time_base)
    return None


def duration_s(container: InputContainer) -> float:
    """What the header says, or 0."""
    return (container.duration or 0) / av.time_base
