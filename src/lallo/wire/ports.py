"""YARP ports that carry one class of message each."""

import threading
import time
from collections.abc import Callable
from typing import Any

from lallo.msgs.body import Image, Sound
from lallo.msgs.topics import TOPICS
from lallo.wire.bindings import (
    fill_bottle,
    fill_sound,
    keep_thread_state,
    lend_pixels,
    read_bytes,
    yarp,
)
from lallo.wire.bottles import MAX_BYTES, MalformedError
from lallo.wire.codec import LARGEST, from_bytes, to_bytes, to_reply
from lallo.wire.native import is_native, read_image, read_sound, sound_yarp, yarp_4_sound
from lallo.wire.network import TIMEOUT_S, open_port
from lallo.wire.ranges import check_range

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
        self.sound_yarp = ""
        """The major version of the YARP that wrote the last Sound."""
        self._deliver = deliver
        self._latched = TOPICS[kind].delivery == "latched"
        self._envelope = yarp.Stamp()
        self._last: tuple[tuple[float, int], bytes] | None = None
        super().__init__(name, _Handler(name, self._receive, refuse))

    def writers(self) -> int:
        return int(self._port.getInputCount())

    def _receive(self, data: memoryview, _: Any) -> None:
        keep_thread_state()
        if issubclass(self.kind, Sound):
            self.sound_yarp = sound_yarp(data)
            self._deliver(read_sound(self.kind, data, *self._stamp()))
        elif issubclass(self.kind, Image):
            self._deliver(read_image(self.kind, data, self._stamp()[0]))
        elif not (self._latched and self._is_repeat(data)):
            check_range(message := from_bytes(self.kind, data))
            self._deliver(message)

    def _is_repeat(self, data: memoryview) -> bool:
        """A latched message that is repeated for a new reader reaches the old readers too."""
        last, self._last = self._last, (self._stamp(), bytes(data))
        return last == self._last

    def _stamp(self) -> tuple[float, int]:
        if self._port.getEnvelope(stamp := self._envelope):
            time_s, count = stamp.getTime(), stamp.getCount()
            if count >= 0 and abs(time_s) < LARGEST:
                return time_s, count
        return time.time(), 0


class Output(Port):
    """Writes every message in order, and drops a reader that stops reading.

    Images are written in the background, so that a slow link costs frames and not the node's time.
    """

    def __init__(self, name: str, kind: type, refuse: Refuse, sound_yarp: str = "3") -> None:
        self.kind, self._sound_yarp = kind, sound_yarp
        self.latched = TOPICS[kind].delivery == "latched"
        # YARP reads a Stamp from the socket byte by byte, so it goes only where it is needed.
        self._stamped = self.latched or is_native(kind)
        self._lock = threading.Lock()
        self._count = self._readers = 0
        self._stamp: Any = None
        is_image, is_sound = issubclass(kind, Image), issubclass(kind, Sound) and sound_yarp == "3"
        self._payload = yarp.ImageRgb() if is_image else yarp.Sound() if is_sound else yarp.Bottle()
        super().__init__(name, _Handler(name, self._answer_repeat, refuse), timeout_s=TIMEOUT_S)
        self._port.enableBackgroundWrite(is_image)

    def send(self, message: object) -> None:
        with self._lock:
            if isinstance(message, Image):
                if self.is_busy():
                    return
                lend_pixels(self._payload, message.rgb)
            elif isinstance(message, Sound) and self._sound_yarp == "4":
                fill_bottle(self._payload, yarp_4_sound(message))
            elif isinstance(message, Sound):
                fill_sound(self._payload, message.samples, message.rate_hz)
            elif len(data := to_bytes(message)) <= MAX_BYTES:
                fill_bottle(self._payload, data)
            else:
                raise ValueError(f"a {self.kind.__name__} is larger than {MAX_BYTES >> 20} MB")
            if self._stamped:
                self._count = self._count % (2**31 - 1) + 1
                time_s = message.time_s if isinstance(message, (Sound, Image)) else time.time()
                self._stamp = yarp.Stamp(self._count, float(time_s))
            self._write()

    def is_busy(self) -> bool:
        return bool(self._port.isWriting())

    def greet(self) -> None:
        """Repeat the latched message if someone has connected, such as `yarp read`."""
        before, self._readers = self._readers, self._port.getOutputCount()
        if self._readers > before:
            self.repeat()

    def repeat(self) -> None:
        with self._lock:
            if self.latched and self._count:
                self._write()

    def _answer_repeat(self, data: memoryview, reader: Any) -> None:
        """A restarted reader leaves the count of links unchanged, so it asks for the repeat."""
        if not bytes(data).endswith(b"repeat"):
            raise MalformedError("this port is an output")
        self.repeat()
        _reply(reader, to_reply("ok"))

    def _write(self) -> None:
        if self._stamped:
            self._port.setEnvelope(self._stamp)
        self._port.write(self._payload)


class Rpc(Port):
    """Answers a binary Bottle with another."""

    def __init__(self, name: str, answer: Callable[[memoryview], bytes], refuse: Refuse) -> None:
        handler = _Handler(name, lambda data, reader: _reply(reader, answer(data)), refuse)
        super().__init__(name, handler)


def _reply(reader: Any, data: bytes) -> None:
    if (writer := reader.getWriter()) is not None:
        fill_bottle(yarp.Bottle(), data).write(writer)
