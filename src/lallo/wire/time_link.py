"""Asks the application's timekeeper for the time."""

import time
from contextlib import suppress
from typing import Any

from lallo.wire import network
from lallo.wire.bindings import yarp
from lallo.wire.bottles import LIST, STRING
from lallo.wire.codec import LARGEST
from lallo.wire.timeline import Timeline


class _Reply(yarp.PortReader):  # type: ignore[misc]
    """Reads [ok] "seconds". A port that is closing sends none, for which a Bottle logs an error."""

    text = ""

    def read(self, reader: Any) -> bool:
        if reader.expectInt32() != LIST:
            return False
        _items, _vocab, _ok, tag = (reader.expectInt32() for _ in range(4))
        self.text = reader.expectString() if tag == STRING else ""
        return True


class TimeLink:
    """The connection stays open: making one takes several trips, which would bias the reading."""

    def __init__(self, name: str, keeper_rpc: str, timeline: Timeline) -> None:
        self._keeper_rpc, self._timeline = keeper_rpc, timeline
        self._port = yarp.Port()
        self._port.setTimeout(network.TIMEOUT_S)
        self._port.openFake(name)  # it only calls out, so it needs no socket and no registration

    def read(self) -> None:
        """Without a timekeeper the timeline runs on as it is."""
        if not self._port.getOutputCount():
            if not network.is_alive(self._keeper_rpc):
                return
            self._port.addOutput(self._keeper_rpc, "tcp")
        question, answer = yarp.Bottle("time"), _Reply()
        asked_s = time.monotonic()
        if self._port.write(question, answer):
            answered_s = time.monotonic()
            with suppress(ValueError):  # whatever has that name may be no module of ours
                if abs(told_s := float(answer.text)) < LARGEST:
                    self._timeline.follow(asked_s, told_s, answered_s)

    def close(self) -> None:
        self._port.close()
