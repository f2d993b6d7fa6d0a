import struct
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from lallo.arrays import Array
from lallo.msgs.body import EyeImage, LedCode, MicrophoneSound
from lallo.wire.bottles import MalformedError, head, parse, vocab
from lallo.wire.codec import from_bytes, to_bytes
from lallo.wire.native import read_image, read_sound

quick = settings(max_examples=150, derandomize=True, deadline=None, database=None)


@dataclass(frozen=True)
class Inner:
    colour: Literal["red", "green"]
    flags: tuple[bool, ...]


@dataclass(frozen=True)
class Outer:
    count: int
    level: float
    text: str
    blob: bytes
    inners: tuple[Inner, ...]
    rows: tuple[tuple[float, ...], ...]


@dataclass(frozen=True)
class Holder:
    array: Array


EXAMPLE = Outer(-5, 0.25, "ɡ", b"\0\xff", (Inner("red", (True, False)),), ((1.0,), ()))
WITHIN = {"min_value": -(2.0**39), "max_value": 2.0**39}
floats = st.floats(**WITHIN)


def tuples(element):
    return st.lists(element, max_size=3).map(tuple)


inners = st.builds(Inner, st.sampled_from(["red", "green"]), tuples(st.booleans()))
whole = st.integers(-(2**63), 2**63 - 1)


@quick
@given(
    st.builds(Outer, whole, floats, st.text(), st.binary(), tuples(inners), tuples(tuples(floats)))
)
def test_a_message_survives(message):
    assert from_bytes(Outer, to_bytes(message)) == message


@quick
@given(
    st.sampled_from(["bool", "uint8", "int16", "int64", "float32", "float64"]).flatmap(
        lambda dtype: arrays.arrays(
            dtype,
            arrays.array_shapes(min_dims=0, max_dims=3, min_side=0, max_side=12),
            elements=WITHIN if "float" in dtype else None,
        )
    )
)
def test_an_array_keeps_its_shape_and_dtype_and_is_writable(array):
    for original in (array, array.T):
        copy = from_bytes(Holder, to_bytes(Holder(original))).array
        np.testing.assert_array_equal(copy, original, strict=True)
        assert copy.flags.writeable
        assert copy.flags.aligned


def test_the_bytes_are_those_of_yarps_specification():
    assert to_bytes(LedCode("M16")) == struct.pack("<4i", 256, 1, 4, 3) + b"M16"
    specialised = struct.pack("<3i", 256 + 4, 1, 3) + b"M16"
    assert from_bytes(LedCode, specialised) == LedCode("M16")


def test_numpy_scalars_count_as_numbers():
    message = replace(EXAMPLE, count=np.int16(-5), level=np.float32(0.25))
    assert to_bytes(message) == to_bytes(EXAMPLE)


@pytest.mark.parametrize(
    "change", [{"count": 1.5}, {"count": 2**64}, {"text": None}, {"inners": (Inner("blue", ()),)}]
)
def test_a_wrong_field_is_named_when_writing(change):
    with pytest.raises(TypeError, match=f"Outer.{next(iter(change))}"):
        to_bytes(replace(EXAMPLE, **change))


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"", "cut short"),
        (to_bytes(LedCode("M16")), "6 fields, not 1"),
        (to_bytes(EXAMPLE) + b"\0", "after its end"),
        (to_bytes(EXAMPLE).replace(b"red", b"rod"), "inners: colour: expected one of"),
        (head(256, 2**31 - 1), "too long"),
        (head(256, 1) * 5000, "too deep"),
        (head(256, 1) + head(12, -8), "cut short"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_malformed_bytes_are_refused_with_a_reason(data, reason):
    with pytest.raises(MalformedError, match=reason):
        from_bytes(Outer, data)


def image(code, width, height, pixels):
    sizes = struct.pack("<7i", 257, 5, 1, len(pixels), 8, width, height)
    return head(256, 4) + vocab("mat") + vocab(code) + sizes + head(12, len(pixels)) + pixels


SOUND = struct.pack("<12i6h", 256, 5, 1, 3, 1, 2, 1, 2, 1, 44100, 256 + 64, 6, 1, 2, 3, 4, 5, 6)


SIX_ITEMS = head(256, 6) + SOUND[8:]


@pytest.mark.parametrize(
    "data",
    [SOUND, SIX_ITEMS + head(256, 0), SIX_ITEMS + head(256, 1) + head(4, 2) + b"hi"],
    ids=["3.10", "4.0", "4.0 with a marker"],
)
def test_a_sound_is_planar(data):
    assert read_sound(MicrophoneSound, data, 0.0, 0).samples.tolist() == [[1, 2, 3], [4, 5, 6]]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (struct.pack("<10i", 256, 4, 0, 3, 1, 2, 1, 2, 1, 44100) + bytes(12), "YARP 3.9,"),
        (
            head(256, 2) + image("mo16", 2, 2, bytes(16)) + struct.pack("<3i", 257, 1, 8000),
            "3.8 or",
        ),
        (SIX_ITEMS, "expected a 16-bit Sound"),
        (SOUND + head(256, 0), "expected a 16-bit Sound"),
    ],
)
def test_another_sound_is_refused_with_its_cause(data, cause):
    with pytest.raises(MalformedError, match=cause):
        read_sound(MicrophoneSound, data, 0.0, 0)


@pytest.mark.parametrize(
    ("code", "first"), [("rgb", [1, 2, 3]), ("bgra", [3, 2, 1]), ("mono", [1, 1, 1])]
)
def test_pixels_become_rgb(code, first):
    rgb = read_image(EyeImage, image(code, 2, 2, bytes(range(1, 17))), 0.0).rgb
    assert rgb.shape == (2, 2, 3)
    assert rgb[0, 0].tolist() == first
    assert rgb[1, 0].tolist() == [value + 8 for value in first]


@pytest.mark.filterwarnings("ignore:invalid value", "ignore:overflow")
@pytest.mark.parametrize(
    ("data", "read"),
    [
        (to_bytes(EXAMPLE), lambda data: from_bytes(Outer, data)),
        (to_bytes(Holder(np.ones((2, 3), np.float32))), lambda data: from_bytes(Holder, data)),
        (to_bytes(Holder(np.ones((0, 3, 2), np.int64))), lambda data: from_bytes(Holder, data)),
        (SOUND, lambda data: read_sound(MicrophoneSound, data, 0.0, 0)),
        (image("rgb", 2, 2, bytes(16)), lambda data: read_image(EyeImage, data, 0.0)),
    ],
    ids=["struct", "array", "empty", "sound", "image"],
)
def test_damage_raises_nothing_but_malformed(data, read):
    rng, refused = np.random.default_rng(0), 0
    for _ in range(2000):
        damaged = np.frombuffer(data, np.uint8).copy()
        damaged[rng.integers(len(data), size=2)] = rng.choice([0, 1, 4, 10, 12, 127, 255], 2)
        try:
            read(damaged.tobytes())
        except MalformedError:
            refused += 1
    assert refused > 500
    assert parse(data) is not None
