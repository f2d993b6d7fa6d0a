"""YARP's binary Bottle format, read and written without YARP."""

import struct
from typing import NamedTuple

import numpy as np

INT32, STRING, VOCAB, FLOAT64, BLOB, INT64, LIST = 1, 4, 9, 10, 12, 17, 256
INT8, INT16, FLOAT32 = 32, 64, 128

MAX_BYTES = 32 * 2**20
"""The largest message. It holds a 4K colour image."""
MAX_ITEMS = 500_000
"""The most items in a message, not counting those in lists of numbers of one type."""
MAX_DEPTH = 32

_CODES = {INT8: "<b", INT16: "<h", INT32: "<i", INT64: "<q", FLOAT32: "<f", FLOAT64: "<d"}
_NUMBERS = {tag: struct.Struct(code) for tag, code in _CODES.items()}
_NUMBER_LISTS = {LIST | tag: np.dtype(code) for tag, code in _CODES.items()}
_INT32, _TWO_INTS = _NUMBERS[INT32], struct.Struct("<ii")


class MalformedError(ValueError):
    """The bytes are not the message that was expected."""


class Vocab(NamedTuple):
    """Up to four letters, which YARP prints in square brackets."""

    word: str


def head(tag: int, length: int) -> bytes:
    """What comes before a list, a string or a blob."""
    return _TWO_INTS.pack(tag, length)


def vocab(word: str) -> bytes:
    return struct.pack("<i4s", VOCAB, word.encode())


def parse(data: bytes | memoryview) -> object:
    """A Bottle as nested lists of int, float, str, Vocab and memoryview (a blob).

    A list of numbers of one type becomes an array that shares its memory with `data`.
    """
    try:
        if not _INT32.unpack_from(data)[0] & LIST:
            raise MalformedError("it is not a Bottle")
        [bottle], end, _ = _parse_items(memoryview(data), 0, 0, 1, MAX_ITEMS, 0)
    except struct.error:
        raise MalformedError("it is cut short") from None
    except UnicodeDecodeError:
        raise MalformedError("it has text that is not UTF-8") from None
    if end != len(data):
        raise MalformedError("it has bytes after its end")
    return bottle


def items(value: object) -> list[object]:
    """The items of a parsed list, whichever of the two forms it came in."""
    if isinstance(value, list):
        return value
    if isinstance(value, np.ndarray) and len(value) <= MAX_ITEMS:
        numbers: list[object] = value.tolist()
        return numbers
    raise MalformedError("expected a list")


def _parse_items(
    data: memoryview, at: int, shared_tag: int, count: int, allowed: int, depth: int
) -> tuple[list[object], int, int]:
    """`count` items, the offset after them, and how many more are allowed.

    One flat loop, since every message passes here and a call for each item would double its cost.
    """
    found: list[object] = []
    for _ in range(count):
        if not (tag := shared_tag):
            tag, at = _INT32.unpack_from(data, at)[0], at + 4
        if number := _NUMBERS.get(tag):
            found.append(number.unpack_from(data, at)[0])
            at += number.size
            continue
        length, at = _INT32.unpack_from(data, at)[0], at + 4
        if tag == VOCAB:  # its letters stand where the others have their length
            found.append(Vocab(str(data[at - 4 : at], "utf-8").rstrip("\0")))
        elif (dtype := _NUMBER_LISTS.get(tag)) is not None:
            start, at = at, at + length * dtype.itemsize
            if not start <= at <= len(data):
                raise MalformedError("it is cut short")
            found.append(np.frombuffer(data, dtype, length, start))
        elif tag in (STRING, BLOB):
            start, at = at, at + length
            if not start <= at <= len(data):
                raise MalformedError("it is cut short")
            found.append(data[start:at] if tag == BLOB else str(data[start:at], "utf-8"))
        elif tag & LIST:
            if not 0 <= length <= allowed or depth >= MAX_DEPTH:
                raise MalformedError("its lists are too long or too deep")
            inner, at, allowed = _parse_items(
                data, at, tag & ~LIST, length, allowed - length, depth + 1
            )
            found.append(inner)
        else:
            raise MalformedError(f"it has an item of unknown type {tag}")
    return found, at, allowed
