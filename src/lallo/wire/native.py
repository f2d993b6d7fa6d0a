"""Reads YARP's own Sound and Image from their bytes.

YARP's readers trust the sizes in a header, and take a Sound from the socket one sample at a time.
"""

import struct
from typing import TypeVar

import numpy as np

from lallo.msgs.body import Image, Sound
from lallo.wire import bottles
from lallo.wire.bottles import MalformedError, Vocab, items, parse

S = TypeVar("S", bound=Sound)
P = TypeVar("P", bound=Image)

RATES_HZ = range(4_000, 384_001)
CHANNELS = range(1, 65)

_SOUND = struct.Struct("<12i")
_NO_SOUND = "expected a 16-bit Sound from YARP 3.10 to 4.0"
_TOO_OLD = "and lallo needs 3.10 or later"

_PLANES = {
    "rgb": (3, slice(3)),
    "rgba": (4, slice(3)),
    "bgr": (3, slice(2, None, -1)),
    "bgra": (4, slice(2, None, -1)),
    # A raw Bayer mosaic is named after its pattern, and reads as grey.
    **dict.fromkeys(["mono", "grbg", "bggr", "gbrg", "rggb"], (1, slice(1))),
}
"""For each pixel code, the bytes in a pixel and where red, green and blue are."""


def is_native(kind: type) -> bool:
    return issubclass(kind, (Sound, Image))


def sound_yarp(data: memoryview) -> str:
    """The major version of the YARP that wrote a Sound."""
    if len(data) >= _SOUND.size:
        match _SOUND.unpack_from(data):
            case [bottles.LIST, 5 | 6 as count, *_]:
                return "3" if count == 5 else "4"
            case [bottles.LIST, 4, _, frames, _, channels, _, 2, *_] if (
                len(data) == _SOUND.size - 8 + 2 * frames * channels
            ):
                raise MalformedError(f"this Sound is from YARP 3.9, {_TOO_OLD}")
            case [bottles.LIST, 2, bottles.LIST, 4, bottles.VOCAB, *_]:  # an image and its rate
                raise MalformedError(f"this Sound is from YARP 3.8 or earlier, {_TOO_OLD}")
    raise MalformedError(_NO_SOUND)


def read_sound(kind: type[S], data: memoryview, time_s: float, sequence: int) -> S:
    """frames channels 2 rate (planar samples). YARP 4 adds (markers), which are passed over."""
    has_markers, header = sound_yarp(data) == "4", _SOUND.unpack_from(data)
    frames, channels, rate_hz = header[3], header[5], header[9]
    end = _SOUND.size + 2 * frames * channels
    is_whole = end < len(data) if has_markers else end == len(data)
    expected = _sound_header(frames, channels, rate_hz)
    if header[2:] != expected or frames < 0 or not is_whole:
        raise MalformedError(_NO_SOUND)
    if rate_hz not in RATES_HZ or channels not in CHANNELS:
        raise MalformedError(f"a Sound cannot have {channels} channels at {rate_hz} Hz")
    samples = np.frombuffer(data, "<i2", frames * channels, _SOUND.size)
    return kind(time_s, rate_hz, samples.reshape(channels, frames).copy(), sequence)


def yarp_4_sound(sound: Sound) -> bytes:
    """As a Bottle, with no markers. The bindings of YARP 3 cannot write this layout."""
    channels, frames = sound.samples.shape
    header = _SOUND.pack(bottles.LIST, 6, *_sound_header(frames, channels, sound.rate_hz))
    return (
        header
        + sound.samples.astype("<i2", casting="equiv").tobytes()
        + bottles.head(bottles.LIST, 0)
    )


def _sound_header(frames: int, channels: int, rate_hz: int) -> tuple[int, ...]:
    tag, samples = bottles.INT32, (bottles.LIST | bottles.INT16, frames * channels)
    return tag, frames, tag, channels, tag, 2, tag, rate_hz, *samples


def read_image(kind: type[P], data: memoryview, time_s: float) -> P:
    """[mat] [code] (depth bytes quantum width height) {padded rows}. A grey image stays grey."""
    match items(parse(data)):
        case [Vocab("mat"), Vocab(code), np.ndarray() as sizes, memoryview() as pixels] if (
            len(sizes) == 5 and sizes.dtype.kind == "i"
        ):
            if code not in _PLANES:
                raise MalformedError(f"an image has pixels of type [{code}], not [rgb]")
            (depth, planes), (*_, width, height) = _PLANES[code], sizes.tolist()
            if (
                min(width, height) < 1
                or len(pixels) % height
                or len(pixels) < width * height * depth
            ):
                raise MalformedError(f"an image's pixels do not fill {width}x{height}")
            strides = len(pixels) // height, depth, 1
            rgb = np.ndarray((height, width, depth), np.uint8, pixels, 0, strides)[..., planes]
            return kind(time_s, np.ascontiguousarray(rgb if depth > 1 else rgb.repeat(3, axis=2)))
    raise MalformedError("expected an image")
