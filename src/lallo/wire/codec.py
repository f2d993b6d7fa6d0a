"""Frozen dataclasses to and from bytes, laid out as YARP lays out Thrift structs.

The bytes are a binary Bottle, so the same form serves for ports and for logs.
"""

import dataclasses
import math
import operator
import struct
from collections.abc import Callable
from functools import cache
from typing import Any, Literal, NamedTuple, TypeVar, get_args, get_origin, get_type_hints

import numpy as np

from lallo.arrays import Array
from lallo.wire.bottles import (
    BLOB,
    FLOAT64,
    INT64,
    LIST,
    STRING,
    MalformedError,
    Vocab,
    head,
    items,
    parse,
    vocab,
)

M = TypeVar("M")
Parts = list[bytes | memoryview]

LEGIBLE_SIZE = 96
"""An array up to this size travels as numbers that `yarp read` shows, a larger one as a blob."""
LARGEST = 1e12
"""Floats are refused from this size on, as are NaN and infinity. Nodes compute without checks, and
float32 still holds the square of this. Seconds since 1970 are the largest that a message needs."""

_DTYPES = {np.dtype(code).name: np.dtype(code).newbyteorder("<") for code in "?bBhHiIqQfd"}
_DTYPE_NAMES = {dtype: name for name, dtype in _DTYPES.items()}  # dtype.name is slow
_TRUTH: dict[object, bool] = {Vocab("ok"): True, Vocab("1"): True, 1: True}
_TRUTH |= {Vocab("fail"): False, Vocab(""): False, 0: False}


class Form(NamedTuple):
    """How one type is written, read and named in Thrift."""

    write: Callable[[Any, Parts], None]
    read: Callable[[object], Any]
    thrift: str
    structs: tuple[type, ...] = ()
    """The dataclasses that it needs, each after those that it contains."""


def to_bytes(message: object) -> bytes:
    parts: Parts = []
    form_of(type(message)).write(message, parts)
    return b"".join(parts)


def from_bytes(kind: type[M], data: bytes | memoryview) -> M:
    """Raises MalformedError, a ValueError, unless the bytes are exactly one `kind`."""
    message: M = form_of(kind).read(parse(data))
    return message


def to_reply(verdict: str, *lines: str) -> bytes:
    """An answer on an rpc port, such as `[fail] "why"`."""
    parts: Parts = [head(LIST, 1 + len(lines)), vocab(verdict)]
    for line in lines:
        _write_str(line, parts)
    return b"".join(parts)


def fields_of(kind: type) -> dict[str, Form]:
    hints = get_type_hints(kind)
    return {field.name: form_of(hints[field.name]) for field in dataclasses.fields(kind)}


def form_of(hint: Any) -> Form:
    return _cached_form(hint)


@cache
def _cached_form(hint: Any) -> Form:
    origin, arguments = get_origin(hint), get_args(hint)
    if hint in _SIMPLE:
        return _SIMPLE[hint]
    if origin is Literal and all(isinstance(choice, str) for choice in arguments):
        return _choice(arguments)
    if origin is tuple and arguments[1:] == (...,):
        return _sequence(form_of(arguments[0]))
    if isinstance(hint, type) and dataclasses.is_dataclass(hint):
        return _struct(hint)
    raise TypeError(f"{hint} cannot cross a port")


def _exactly(kind: type[M], name: str) -> Callable[[object], M]:
    def read(item: object) -> M:
        if not isinstance(item, kind):
            raise MalformedError(f"expected {name}")
        return item

    return read


_read_int = _exactly(int, "an integer")
_read_str = _exactly(str, "a string")
_read_blob = _exactly(memoryview, "a blob")


def _write_int(value: int, parts: Parts) -> None:
    parts.append(struct.pack("<iq", INT64, operator.index(value)))


def _write_float(value: float, parts: Parts) -> None:
    parts.append(struct.pack("<id", FLOAT64, value))


def _read_float(item: object) -> float:
    if not isinstance(item, float):
        raise MalformedError("expected a float")
    if not -LARGEST < item < LARGEST:
        raise MalformedError(f"expected a finite number of size under {LARGEST:g}, not {item:g}")
    return item


def _write_bool(value: bool, parts: Parts) -> None:
    parts.append(vocab("ok" if value else "fail"))


def _read_bool(item: object) -> bool:
    if not isinstance(item, (Vocab, int)) or item not in _TRUTH:
        raise MalformedError("expected [ok] or [fail]")
    return _TRUTH[item]


def _write_str(value: str, parts: Parts) -> None:
    data = str.encode(value, errors="replace")
    parts += head(STRING, len(data)), data


def _write_bytes(value: bytes | memoryview, parts: Parts) -> None:
    parts += head(BLOB, len(value)), value


def _travels_as_numbers(dtype: np.dtype[Any], size: int) -> bool:
    """Small, and of a type that float64 holds exactly."""
    return size <= LEGIBLE_SIZE and dtype.itemsize <= (8 if dtype.kind == "f" else 4)


def _write_array(array: Array, parts: Parts) -> None:
    if array.dtype not in _DTYPE_NAMES:
        raise TypeError(f"an array of {array.dtype} cannot cross a port")
    parts.append(head(LIST, 4))
    _write_str(_DTYPE_NAMES[array.dtype], parts)
    parts.append(struct.pack(f"<ii{array.ndim}q", LIST | INT64, array.ndim, *array.shape))
    if _travels_as_numbers(array.dtype, array.size):
        parts += head(LIST | FLOAT64, array.size), array.astype("<f8").tobytes(), head(BLOB, 0)
    else:
        parts.append(head(LIST | FLOAT64, 0))
        _write_bytes(array.ravel().view(np.uint8).data, parts)


def _read_array(item: object) -> Array:
    match item:
        case [str(name), lengths, values, memoryview() as data] if name in _DTYPES:
            dtype, shape = _DTYPES[name], tuple(map(_read_int, items(lengths)))
        case _:
            raise MalformedError("expected an array: (dtype (shape) (values) {data})")
    if len(shape) > 8 or (shape and not 0 <= min(shape) <= max(shape) < 2**31):
        raise MalformedError("an array has an impossible shape")
    if not isinstance(values, np.ndarray):
        values = list(map(_read_float, items(values)))
    size = math.prod(shape)
    if (len(values), len(data)) not in ((size, 0), (0, size * dtype.itemsize)):
        raise MalformedError(f"an array's contents do not fill its shape {shape}")
    flat = np.frombuffer(data, dtype) if data else np.asarray(values)
    if size and flat.dtype.kind == "f":
        sizes = np.abs(flat)
        _read_float(sizes.item(sizes.argmax()))  # finds a NaN too, and is quicker than max
    # Always a copy: nodes and numba expect arrays that are aligned and writable.
    return flat.astype(dtype).reshape(shape)


_SIMPLE: dict[object, Form] = {
    int: Form(_write_int, _read_int, "i64"),
    float: Form(_write_float, _read_float, "double"),
    bool: Form(_write_bool, _read_bool, "bool"),
    str: Form(_write_str, _read_str, "string"),
    bytes: Form(_write_bytes, lambda item: bytes(_read_blob(item)), "binary"),
    Array: Form(_write_array, _read_array, "Array"),
}


def _choice(choices: tuple[str, ...]) -> Form:
    def write(value: str, parts: Parts) -> None:
        if value not in choices:
            raise TypeError(f"{value!r} is not one of {choices}")
        _write_str(value, parts)

    def read(item: object) -> str:
        if _read_str(item) not in choices:
            raise MalformedError(f"expected one of {', '.join(choices)}")
        return _read_str(item)

    return Form(write, read, "string")


def _sequence(element: Form) -> Form:
    def write(values: tuple[object, ...], parts: Parts) -> None:
        parts.append(head(LIST, len(values)))
        for value in values:
            element.write(value, parts)

    def read(item: object) -> tuple[object, ...]:
        return tuple(map(element.read, items(item)))

    return Form(write, read, f"list<{element.thrift}>", element.structs)


def _struct(kind: type) -> Form:
    fields = fields_of(kind)
    readers = [form.read for form in fields.values()]

    def write(value: object, parts: Parts) -> None:
        parts.append(head(LIST, len(fields)))
        for name, form in fields.items():
            try:
                form.write(getattr(value, name), parts)
            except (TypeError, AttributeError, struct.error) as error:
                raise TypeError(f"{kind.__name__}.{name}: {error}") from None

    def read(item: object) -> object:
        found = items(item)
        if len(found) != len(fields):
            raise MalformedError(f"{kind.__name__} has {len(fields)} fields, not {len(found)}")
        values: list[object] = []
        try:
            values.extend(map(operator.call, readers, found))
        except ValueError as error:
            raise MalformedError(f"{list(fields)[len(values)]}: {error}") from None
        try:
            return kind(*values)
        except Exception as error:  # the class's own checks
            raise MalformedError(f"{kind.__name__}: {error}") from None

    inner = [inner for form in fields.values() for inner in form.structs]
    return Form(write, read, kind.__name__, (*dict.fromkeys(inner), kind))
