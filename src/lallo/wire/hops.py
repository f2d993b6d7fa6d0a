"""Times our ports against bare YARP ports for `lallo bench`. It is here since it needs `yarp`.

Run as a script with the CPU seconds to spend on each, it prints a JSON row for each payload.
"""

import ctypes
import dataclasses
import json
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from queue import SimpleQueue
from typing import Any, NamedTuple

import numpy as np

from lallo.arrays import Array
from lallo.hearing.frontend import FrontEnd
from lallo.msgs.body import EyeImage, MicrophoneSound
from lallo.msgs.health import Heartbeat
from lallo.msgs.lips import Lips
from lallo.msgs.senses import Audio, Features
from lallo.wire import network
from lallo.wire.application import CARRIER
from lallo.wire.bindings import fill_sound, yarp
from lallo.wire.isolation import PrivateYarp
from lallo.wire.ports import Input, Output

Hop = Callable[[], object]

_ROUNDS = 10
_BLOCK = 640
"""The samples in 40 ms, which the head's recorder sends at once."""


class Bare(NamedTuple):
    """How the same contents cross a bare port: in which class, and how they get in and out."""

    blank: Callable[[], Any]
    fill: Callable[[Any], object]
    take: Callable[[Any], object]


def _vector(values: Array) -> Bare:
    def fill(vector: Any) -> None:
        yarp.Portable.copyPortable(yarp.Vector(values.tolist()), vector)

    def take(vector: Any) -> Array:
        return np.fromiter(map(vector.get, range(vector.size())), values.dtype, vector.size())

    return Bare(yarp.Vector, fill, take)


def _heartbeat(beat: Heartbeat) -> Bare:
    def fill(bottle: Any) -> None:
        bottle.clear()
        bottle.addString(beat.module)
        bottle.addFloat64(beat.time_s)
        bottle.addFloat64(beat.started_s)
        bottle.addInt32(beat.ready)
        bottle.addString(beat.status)

    def take(bottle: Any) -> Heartbeat:
        name, now, started, ready, status = map(bottle.get, range(5))
        times_s = now.asFloat64(), started.asFloat64()
        return Heartbeat(name.asString(), *times_s, ready.asBool(), status.asString())

    return Bare(yarp.Bottle, fill, take)


def _sound(samples: Array) -> Bare:
    def take(sound: Any) -> Array:
        flat = np.fromiter(sound.sound2VecNonInterleaved(), np.int16, samples.size)
        return flat.reshape(samples.shape)

    return Bare(yarp.Sound, lambda sound: fill_sound(sound, samples, 44100), take)


def _image(rgb: Array) -> Bare:
    def pixels(image: Any) -> Array:
        memory = (ctypes.c_uint8 * rgb.size).from_address(int(image.getRawImage()))
        return np.ndarray(rgb.shape, np.uint8, memoryview(memory))  # these rows need no padding

    def fill(image: Any) -> None:
        image.resize(rgb.shape[1], rgb.shape[0])
        pixels(image)[:] = rgb

    return Bare(yarp.ImageRgb, fill, lambda image: pixels(image).copy())


def _payloads() -> Iterator[tuple[str, object, Bare]]:
    rng = np.random.default_rng(0)
    for count in (39, _BLOCK, 100_000):
        values = rng.random(count, np.float32)
        yield f"{count} numbers", Audio(0.0, values), _vector(values)
    front_end, block = FrontEnd(), rng.random(_BLOCK, np.float32)
    front_end.push(np.tile(block, 4))
    frames, now_s = front_end.push(block), time.time()
    lips, beat = Lips(now_s, True), Heartbeat("mfcc", now_s, now_s, True, "12 s heard")
    for name, message, fields in (("Features", Features(frames), frames), ("Lips", lips, lips)):
        yield name, message, _vector(np.concatenate(dataclasses.astuple(fields), axis=None))
    yield "Heartbeat", beat, _heartbeat(beat)
    for count in (320, 4000):
        samples = rng.integers(-99, 99, (2, count), np.int16)
        yield f"Sound of {count} x 2", MicrophoneSound(now_s, 44100, samples), _sound(samples)
    for width, height in ((320, 240), (640, 480)):
        rgb = rng.integers(0, 256, (height, width, 3), np.uint8)
        yield f"image of {width}x{height}", EyeImage(now_s, rgb), _image(rgb)


@contextmanager
def _our_hop(message: object) -> Iterator[Hop]:
    arrived: SimpleQueue[object] = SimpleQueue()
    with (
        closing(Output("/ours:o", type(message), print)) as writer,
        closing(Input("/ours:i", type(message), arrived.put, print)) as reader,
    ):
        network.connect(writer.name, reader.name, CARRIER)

        def hop() -> object:
            while writer.is_busy():
                time.sleep(1e-4)
            writer.send(message)
            return arrived.get()

        yield hop


@contextmanager
def _bare_hop(bare: Bare) -> Iterator[Hop]:
    sent, received = bare.blank(), bare.blank()
    with closing(yarp.Port()) as writer, closing(yarp.Port()) as reader:
        writer.enableBackgroundWrite(True)  # this one thread is the reader too
        network.open_port(writer, "/bare:o")
        network.open_port(reader, "/bare:i")
        network.connect("/bare:o", "/bare:i", CARRIER)

        def hop() -> object:
            while writer.isWriting():
                time.sleep(1e-4)
            bare.fill(sent)
            writer.write(sent)
            reader.read(received)
            return bare.take(received)

        yield hop


def _per_cpu_second(hop: Hop, budget_s: float) -> float:
    hop()
    count, start_s = 0, time.process_time()
    while (used_s := time.process_time() - start_s) < budget_s:
        hop()
        count += 1
    return count / used_s


def main(budget_s: float) -> None:
    """The two take turns, so that both meet the same load on the machine."""
    with PrivateYarp():
        network.join()
        for size, message, bare in _payloads():
            with _our_hop(message) as ours, _bare_hop(bare) as theirs:
                rates = [_per_cpu_second(h, budget_s / _ROUNDS) for h in _ROUNDS * [ours, theirs]]
            print(json.dumps([size, statistics.median(rates[::2]), statistics.median(rates[1::2])]))


if __name__ == "__main__":
    main(float(sys.argv[1]))
