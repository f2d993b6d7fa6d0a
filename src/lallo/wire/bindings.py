"""The real `yarp` module, and the calls that its bindings leave out."""

import ctypes
import itertools
import os
import threading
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


def _method(symbol: str, sizes: int, result: type[ctypes.c_bool] | None = None) -> Any:
    """A C++ method that takes a buffer and its sizes. SWIG would want a str, or copy, or crash."""
    try:
        method = getattr(ctypes.CDLL(yarp._yarp.__file__), symbol)
    except AttributeError:
        raise LalloError(f"this build of YARP has no {symbol}. {INSTALL}.") from None
    method.argtypes = [ctypes.c_void_p, ctypes.c_void_p, *sizes * [ctypes.c_size_t]]
    method.restype = result
    return method


_from_binary = _method("_ZN4yarp2os6Bottle10fromBinaryEPKcm", 1)
_set_external = _method("_ZN4yarp3sig5Image11setExternalEPKvmm", 2)
_expect_block = _method(
    "_ZN4yarp2os4impl22StreamConnectionReader11expectBlockEPcm", 1, ctypes.c_bool
)

_thread = threading.local()
_kept_states = itertools.count()
_MOST_KEPT_STATES = 256
"""A kept state is 20 kB that outlives its connection, and a peer may connect for every message."""


def keep_thread_state() -> None:
    """Call on a thread of YARP's, or Python makes and unmaps a state for each call from it."""
    if not hasattr(_thread, "kept") and next(_kept_states) < _MOST_KEPT_STATES:
        ctypes.pythonapi.PyGILState_Ensure()
        _thread.kept = True


def fill_bottle(bottle: Any, data: bytes) -> Any:
    _from_binary(int(bottle.this), data, len(data))
    return bottle


def fill_sound(sound: Any, samples: Array, rate_hz: int) -> Any:
    if samples.dtype != np.int16 or samples.ndim != 2:
        raise TypeError("a Sound's samples must be int16, shaped (channels, frames)")
    channels, frames = samples.shape
    sound.resize(frames, channels)
    sound.setFrequency(rate_hz)
    sound.vecNonInterleaved2Sound(yarp.ShortVector(samples.ravel().tolist()), frames, channels)
    return sound


def lend_pixels(image: Any, rgb: Array) -> None:
    """Make an ImageRgb show this array's memory, which it keeps alive, without a copy."""
    if rgb.dtype != np.uint8 or rgb.shape[2:] != (3,) or not rgb.size:
        raise TypeError("an image's pixels must be uint8, shaped (height, width, 3)")
    image.lent = pixels = np.ascontiguousarray(rgb)
    _set_external(int(image.this), pixels.ctypes.data, rgb.shape[1], rgb.shape[0])


def read_bytes(reader: Any) -> memoryview:
    """The whole of the message that is arriving, as a binary Bottle, in one read."""
    if reader.isTextMode() or not (size := reader.getSize()):
        # Text, and carriers such as mjpeg, give no size beforehand.
        bottle, connector = yarp.Bottle(), yarp.DummyConnector()
        if not bottle.read(reader):
            raise MalformedError("it is not a Bottle")
        bottle.write(connector.getCleanWriter())
        return read_bytes(connector.getReader())
    if size > MAX_BYTES:
        reader.requestDrop()
        raise MalformedError(f"it is larger than {MAX_BYTES >> 20} MB")
    buffer = np.empty(size, np.uint8).data
    if not _expect_block(int(reader.this), ctypes.byref(ctypes.c_char.from_buffer(buffer)), size):
        raise ConnectionError("the sender went away in mid-message")
    return buffer
