"""Times our ports against bare YARP ports for `lallo bench`. It is here since it needs `yarp`.

Run as a script with the CPU seconds to spend on each, it prints a JSON row for each payload.
"""

import json
import sys
import time
from collections.abc import Callable
from contextlib import closing, suppress
from queue import Empty, SimpleQueue
from typing import Any

import numpy as np

from lallo.arrays import Array
from lallo.msgs.body import EyeImage, MicrophoneSound
from lallo.msgs.senses import Audio
from lallo.wire import network
from lallo.wire.application import CARRIER
from lallo.wire.bindings import pixels_of, yarp
from lallo.wire.isolation import PrivateYarp
from lallo.wire.ports import Input, Output, fill_sound


def _per_cpu_second(hop: Callable[[], object], budget_s: float) -> float:
    hop()
    count, start_s = 0, time.process_time()
    while (used_s := time.process_time() - start_s) < budget_s:
        hop()
        count += 1
    return count / used_s


def _ours(message: object, budget_s: float) -> float:
    arrived: SimpleQueue[object] = SimpleQueue()
    with (
        closing(Output("/ours:o", type(message), print)) as writer,
        closing(Input("/ours:i", type(message), arrived.put, print)) as reader,
    ):
        network.connect(writer.name, reader.name, CARRIER)

        def hop() -> object:
            while True:
                writer.send(message)
                with suppress(Empty):  # an image is skipped while the link is still busy
                    return arrived.get(timeout=0.05 if isinstance(message, EyeImage) else None)

        return _per_cpu_second(hop, budget_s)


def _bare(
    blank: Any, fill: Callable[[Any], object], take: Callable[[Any], Array], budget_s: float
) -> float:
    sent, received = blank(), blank()
    with closing(yarp.Port()) as writer, closing(yarp.Port()) as reader:
        writer.enableBackgroundWrite(True)
        network.open_port(writer, "/bare:o")
        network.open_port(reader, "/bare:i")
        network.connect("/bare:o", "/bare:i", CARRIER)

        def hop() -> Array:
            while writer.isWriting():
                time.sleep(1e-4)
            fill(sent)
            writer.write(sent)
            reader.read(received)
            return take(received)

        return _per_cpu_second(hop, budget_s)


def _numbers(count: int, budget_s: float) -> tuple[str, float, float]:
    values = np.random.default_rng(0).random(count, np.float32)

    def fill(vector: Any) -> None:
        yarp.Portable.copyPortable(yarp.Vector(values.tolist()), vector)

    def take(vector: Any) -> Array:
        return np.fromiter(map(vector.get, range(vector.size())), np.float32, vector.size())

    bare = _bare(yarp.Vector, fill, take, budget_s)
    return f"{count} numbers", _ours(Audio(0.0, values), budget_s), bare


def _sound(frames: int, budget_s: float) -> tuple[str, float, float]:
    block = MicrophoneSound(
        0.0, 44100, np.random.default_rng(0).integers(-99, 99, (2, frames), "i2")
    )

    def take(sound: Any) -> Array:
        return np.fromiter(sound.sound2VecNonInterleaved(), np.int16, 2 * frames).reshape(2, -1)

    bare = _bare(yarp.Sound, lambda sound: fill_sound(sound, block), take, budget_s)
    return f"Sound of {frames} x 2", _ours(block, budget_s), bare


def _image(width: int, height: int, budget_s: float) -> tuple[str, float, float]:
    rgb = np.random.default_rng(0).integers(0, 256, (height, width, 3), np.uint8)

    def fill(image: Any) -> None:
        image.resize(width, height)
        pixels_of(image)[:] = rgb

    bare = _bare(yarp.ImageRgb, fill, lambda image: pixels_of(image).copy(), budget_s)
    return f"image of {width}x{height}", _ours(EyeImage(0.0, rgb), budget_s), bare


def main(budget_s: float) -> None:
    with PrivateYarp():
        network.join()
        for row in (
            *(_numbers(count, budget_s) for count in (39, 640, 100_000)),
            *(_sound(frames, budget_s) for frames in (320, 4000)),
            *(_image(*size, budget_s) for size in ((320, 240), (640, 480))),
        ):
            print(json.dumps(row))


if __name__ == "__main__":
    main(float(sys.argv[1]))
