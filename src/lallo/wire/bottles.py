"""YARP's binary Bottle format, read and written without YARP."""

import struct
from dataclasses import dataclass

import numpy as np

INT32, STRING, VOCAB, FLOAT64, BLOB, INT64, LIST = 1, 4, 9, 10, 12, 17, 256
INT8, INT16, FLOAT32 = 32, 64, 128
NUMBERS = {INT8: "<b", INT16: "<h", INT32: "<i", INT64: "<q", FLOAT32: "<f", FLOAT64: "<d"}

MAX_BYTES = 32 * 2**20
"""The largest message. It holds a 4K colour image."""
MAX_ITEMS = 500_000
"""The most items in a message, not counting those in lists of numbers of one type."""
MAX_DEPTH = 32

_TWO_INTS = struct.Struct("<ii")


class MalformedError(ValueError):
    """The bytes are not the message that was expected."""


@dataclass(frozen=True)
class Vocab:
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
    parser = _Parser(memoryview(data))
    tag = parser.int32()
    if not tag & LIST:
        raise MalformedError("it is not a Bottle")
    bottle = parser.item(tag, 0)
    if parser.offset != len(data):
        raise MalformedError("it has bytes after its end")
    return bottle


def items(value: object) -> list[object]:
    """The items of a parsed list, whichever of the two forms it came in."""
    if isinstance(value, np.ndarray) and len(value) <= MAX_ITEMS:
        return list(value.tolist())
    if isinstance(value, list):
        return value
    raise MalformedError("expected a list")


class _Parser:
    def __init__(self, data: memoryview) -> None:
        self.offset = 0
        self._data = data
        self._items = 0

    def int32(self) -> int:
        return int.from_bytes(self._take(4), "little", signed=True)

    def item(self, tag: int, depth: int) -> object:
        if form := NUMBERS.get(tag):
            return struct.unpack(form, self._take(struct.calcsize(form)))[0]
        if tag == BLOB:
            return self._take(self.int32())
        if tag == STRING:
            return self._text(self.int32())
        if tag == VOCAB:
            return Vocab(self._text(4).rstrip("\0"))
        if tag & LIST:
            return self._list(tag & ~LIST, self.int32(), depth)
        raise MalformedError(f"it has an item of unknown type {tag}")

    def _list(self, tag: int, length: int, depth: int) -> object:
        if form := NUMBERS.get(tag):
            return np.frombuffer(self._take(length * struct.calcsize(form)), form)
        self._items += length
        if length < 0 or self._items > MAX_ITEMS or depth >= MAX_DEPTH:
            raise MalformedError("its lists are too long or too deep")
        return [self.item(tag or self.int32(), depth + 1) for _ in range(length)]

    def _text(self, length: int) -> str:
        try:
            return str(self._take(length), "utf-8")
        except UnicodeDecodeError:
            raise MalformedError("it has text that is not UTF-8") from None

    def _take(self, length: int) -> memoryview:
        start, self.offset = self.offset, self.offset + length
        if length < 0 or self.offset > len(self._data):
            raise MalformedError("it is cut short")
        return self._data[start : self.offset]
