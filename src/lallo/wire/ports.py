"""YARP ports that carry one class of message each."""

import math
import threading
import time
from collections.abc import Callable
from typing import Any

import numpy as np

from lallo.msgs.body import Image, Sound
from lallo.msgs.topics import TOPICS
from lallo.wire.bindings import pixels_of, read_bytes, to_bottle, yarp
from lallo.wire.bottles import LIST, MAX_BYTES, MalformedError, head, vocab
from lallo.wire.codec import from_bytes, to_bytes
from lallo.wire.native import read_image, read_sound
from lallo.wire.network import TIMEOUT_S, open_port

Refuse = Callable[[str, str], None]
"""Takes a port's name and the reason why a message on it was dropped."""


class _Handler(yarp.PortReader):  # type: ignore[misc]
    """Runs on the thread of each connection, where an exception would abort the process."""

    def __init__(self, name: str, handle: Callable[[memoryview, Any], None], refuse: Refuse):
        super().__init__()
        self._name, self._handle, self._refuse = name, handle, refuse

    def read(self, reader: Any) -> bool:
        try:
            if reader.isValid():
                self._handle(read_bytes(reader), reader)
        except ConnectionError:
            return False
        except Exception as error:
            if reader.isActive() or reader.getSize() > MAX_BYTES:
                self._refuse(self._name, str(error))
        return True


class Port:
    def __init__(self, name: str, handler: _Handler, timeout_s: float | None = None) -> None:
        self.name = name
        self._port, self._handler = yarp.Port(), handler
        self._port.setReader(handler)
        if timeout_s is not None:
            self._port.setTimeout(timeout_s)
        open_port(self._port, name)

    def register(self) -> None:
        """Tell a restarted name server where this port is."""
        yarp.Network.registerContact(self._port.where())

    def close(self) -> None:
        self._port.close()


class Input(Port):
    def __init__(
        self, name: str, kind: type, deliver: Callable[[object], None], refuse: Refuse
    ) -> None:
        self.kind = kind
        self._deliver = deliver
        self._latched = TOPICS[kind].delivery == "latched"
        self._last: tuple[tuple[float, int], bytes] | None = None
        super().__init__(name, _Handler(name, self._receive, refuse))

    def writers(self) -> int:
        return int(self._port.getInputCount())

    def _receive(self, data: memoryview, _: Any) -> None:
        if issubclass(self.kind, Sound):
            self._deliver(read_sound(self.kind, data, *self._stamp()))
        elif issubclass(self.kind, Image):
            self._deliver(read_image(self.kind, data, self._stamp()[0]))
        elif not (self._latched and self._is_repeat(data)):
            self._deliver(from_bytes(self.kind, data))

    def _is_repeat(self, data: memoryview) -> bool:
        """A port cannot write to one reader alone, so all hear what is repeated for a new one."""
        last, self._last = self._last, (self._stamp(), bytes(data))
        return last == self._last

    def _stamp(self) -> tuple[float, int]:
        stamp = yarp.Stamp()
        if self._port.getEnvelope(stamp) and stamp.isValid() and math.isfinite(stamp.getTime()):
            return stamp.getTime(), stamp.getCount()
        return time.time(), 0


class Output(Port):
    """Writes every message in order, and drops a reader that stops reading."""

    def __init__(self, name: str, kind: type, refuse: Refuse) -> None:
        self.kind = kind
        self.latched = TOPICS[kind].delivery == "latched"
        self._lock = threading.Lock()
        self._count = 0
        self._latest: tuple[Any, Any] | None = None
        self._readers = 0
        self._image = yarp.ImageRgb()
        super().__init__(name, _Handler(name, self._asked, refuse), timeout_s=TIMEOUT_S)
        self._port.enableBackgroundWrite(issubclass(kind, Image))

    def send(self, message: object) -> None:
        with self._lock:
            self._count = self._count % (2**31 - 1) + 1
            time_s = message.time_s if isinstance(message, Sound | Image) else time.time()
            stamp = yarp.Stamp(self._count, float(time_s))
            if isinstance(message, Image):
                self._write_image(message, stamp)
                return
            payload = (
                fill_sound(yarp.Sound(), message)
                if isinstance(message, Sound)
                else _bottle(message)
            )
            if self.latched:
                self._latest = payload, stamp
            self._write(payload, stamp)

    def greet(self) -> None:
        """Repeat the latched message if someone has connected, such as `yarp read`."""
        before, self._readers = self._readers, self._port.getOutputCount()
        if self._readers > before:
            self.repeat()

    def repeat(self) -> None:
        with self._lock:
            if self._latest is not None:
                self._write(*self._latest)

    def _asked(self, data: memoryview, reader: Any) -> None:
        """A restarted reader takes the place of its dead link, so it has to ask."""
        if not bytes(data).endswith(b"repeat"):
            raise MalformedError("this port is an output")
        self.repeat()
        _reply(reader, head(LIST, 1) + vocab("ok"))

    def _write(self, payload: Any, stamp: Any) -> None:
        self._port.setEnvelope(stamp)
        self._port.write(payload)

    def _write_image(self, message: Image, stamp: Any) -> None:
        """In the background, so that a slow link costs frames and not the node's time."""
        if self._port.getOutputCount() and not self._port.isWriting():
            self._image.resize(message.rgb.shape[1], message.rgb.shape[0])
            pixels_of(self._image)[:] = message.rgb
            self._write(self._image, stamp)


class Rpc(Port):
    """Answers a binary Bottle with another."""

    def __init__(self, name: str, answer: Callable[[memoryview], bytes], refuse: Refuse) -> None:
        handler = _Handler(name, lambda data, reader: _reply(reader, answer(data)), refuse)
        super().__init__(name, handler)


def _reply(reader: Any, data: bytes) -> None:
    if (writer := reader.getWriter()) is not None:
        reply = to_bottle(data)
        reply.write(writer)


def _bottle(message: object) -> Any:
    data = to_bytes(message)
    if len(data) > MAX_BYTES:
        raise ValueError(f"a {type(message).__name__} is larger than {MAX_BYTES >> 20} MB")
    return to_bottle(data)


def fill_sound(sound: Any, message: Sound) -> Any:
    if message.samples.dtype != np.int16 or message.samples.ndim != 2:
        raise TypeError("a Sound's samples must be int16, shaped (channels, frames)")
    channels, frames = message.samples.shape
    sound.resize(frames, channels)
    sound.setFrequency(message.rate_hz)
    samples = yarp.ShortVector(message.samples.ravel().tolist())
    sound.vecNonInterleaved2Sound(samples, frames, channels)
    return sound
