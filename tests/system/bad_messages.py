"""What a module gets when someone connects the wrong port to it."""

import struct

from lallo.wire import network
from lallo.wire.bindings import fill_bottle, yarp
from lallo.wire.bottles import BLOB, LIST, MAX_BYTES, head

TEXTS = [
    "",
    "hello 1 2.5 (a (b))",
    "100000 2 2 44100 (1 2 3)",
    "[mat] [rgb] (3 8 8 2000000 2000000) {1 2 3 4 5 6 7 8}",
    "[mat] [dec] (4 8 8 2 1) {1 2 3 4 5 6 7 8}",
    "(" * 100 + ")" * 100,
]


def pester(module):
    """Write each kind of bad message to every port of one of the test's own modules."""
    depth, matrix = yarp.ImageFloat(), yarp.Matrix(3, 3)
    depth.resize(8, 8)
    messages = [*map(yarp.Bottle, TEXTS), depth, matrix]
    messages.append(fill_bottle(yarp.Bottle(), struct.pack("<iiid", LIST, 1, 10, float("nan"))))
    messages.append(
        fill_bottle(yarp.Bottle(), head(LIST, 1) + head(BLOB, MAX_BYTES) + bytes(MAX_BYTES))
    )
    names = [name for name in network.registered() if name.startswith(f"{module}/")]
    assert names
    for name in names:
        writer = yarp.Port()
        writer.setTimeout(30.0)
        network.open_port(writer, "/pest")
        assert writer.addOutput(name, "tcp")
        for message in messages:
            writer.write(message)
        writer.close()
