"""The real `yarp` module, and the calls that its bindings leave out."""

import ctypes
import os
from typing import Any

import numpy as np

from lallo.arrays import Array
from lallo.errors import LalloError
from lallo.wire.bottles import MAX_BYTES, MalformedError
from lallo.wire.children import expose_plugins

INSTALL = "Run 'make env', or install conda-forge's yarp-python=3.12"

expose_plugins()
os.environ.setdefault("YARP_QUIET", "1")
try:
    import yarp as _module
except ImportError:
    raise LalloError(f"YARP's Python bindings are not installed. {INSTALL}.") from None
if not hasattr(_module, "BufferedPortSound"):
    raise LalloError(f"this 'yarp' is PyPI's unrelated package. Uninstall it. {INSTALL}.")

yarp: Any = _module


def _method(symbol: str, result: type[ctypes.c_bool] | None) -> Any:
    """A C++ method that takes a buffer. SWIG maps `char *` to str, which cannot hold bytes."""
    try:
        method = getattr(ctypes.CDLL(yarp._yarp.__file__), symbol)
    except AttributeError:
        raise LalloError(f"this build of YARP has no {symbol}. {INSTALL}.") from None
    method.argtypes, method.restype = [ctypes.c_void_p, ctypes.c_void_p, ctypes.c_size_t], result
    return method


_from_binary = _method("_ZN4yarp2os6Bottle10fromBinaryEPKcm", None)
_expect_block = _method("_ZN4yarp2os4impl22StreamConnectionReader11expectBlockEPcm", ctypes.c_bool)


def to_bottle(data: bytes) -> Any:
    bottle = yarp.Bottle()
    _from_binary(int(bottle.this), data, len(data))
    return bottle


def read_bytes(reader: Any) -> memoryview:
    """The whole of the message that is arriving, as a binary Bottle, in one read."""
    if reader.isTextMode() or reader.getSize() == 0:
        # Text, and carriers such as mjpeg, give no size beforehand.
        bottle, connector = yarp.Bottle(), yarp.DummyConnector()
        if not bottle.read(reader):
            raise MalformedError("it is not a Bottle")
        bottle.write(connector.getCleanWriter())
        return _read_block(connector.getReader())
    return _read_block(reader)


def _read_block(reader: Any) -> memoryview:
    size = reader.getSize()
    if size > MAX_BYTES:
        reader.requestDrop()
        raise MalformedError(f"it is larger than {MAX_BYTES >> 20} MB")
    buffer = np.empty(size, np.uint8)
    if not _expect_block(int(reader.this), buffer.ctypes.data, size):
        raise ConnectionError("the sender went away in mid-message")
    return buffer.data


def pixels_of(image: Any) -> Array:
    """A writable view of an ImageRgb, whose rows are padded. `setExternal` would segfault."""
    memory = (ctypes.c_uint8 * image.getRawImageSize()).from_address(int(image.getRawImage()))
    shape, strides = (image.height(), image.width(), 3), (image.getRowSize(), 3, 1)
    return np.ndarray(shape, np.uint8, memoryview(memory), strides=strides)
