"""Reads YARP's own Sound and Image from their bytes.

YARP's readers trust the sizes in a header, and take a Sound from the socket one sample at a time.
"""

from typing import TypeVar

import numpy as np

from lallo.msgs.body import Image, Sound
from lallo.wire.bottles import MalformedError, Vocab, items, parse

S = TypeVar("S", bound=Sound)
P = TypeVar("P", bound=Image)

RATES_HZ = range(4_000, 384_001)
CHANNELS = range(1, 65)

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


def read_sound(kind: type[S], data: memoryview, time_s: float, sequence: int) -> S:
    """The layout of YARP 3.10 to 3.12: frames channels 2 rate (planar samples)."""
    match items(parse(data)):
        case [int(frames), int(channels), 2, int(rate_hz), np.ndarray() as samples] if (
            samples.dtype == np.int16 and len(samples) == frames * channels
        ):
            if rate_hz not in RATES_HZ or channels not in CHANNELS:
                raise MalformedError(f"a Sound cannot have {channels} channels at {rate_hz} Hz")
            return kind(time_s, rate_hz, samples.reshape(channels, frames).copy(), sequence)
    raise MalformedError("expected a 16-bit Sound from YARP 3.10 to 3.12")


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
