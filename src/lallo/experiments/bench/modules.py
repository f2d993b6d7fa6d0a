"""Each feature through its ports, with its modules as processes on a private YARP network.

Rates are for each second of CPU time of all the modules on the way, their ports included.
"""

import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from typing import ClassVar

import numpy as np

from lallo import api
from lallo.arrays import RATE_HZ, Array
from lallo.errors import LalloError
from lallo.experiments.bench import peers
from lallo.experiments.bench.inputs import spoken_vowels
from lallo.experiments.bench.timing import BenchRow, process_cpu_s
from lallo.msgs.body import EyeImage, MicrophoneSound
from lallo.msgs.health import Heartbeat
from lallo.msgs.learning import RobotVersion
from lallo.msgs.lips import Lips
from lallo.msgs.senses import Understood
from lallo.msgs.speech import Articulation, Speaking
from lallo.nodes.graph import CORE
from lallo.records.robots import robot_bytes
from lallo.sim.face import Face
from lallo.teaching.recordings import teach
from lallo.wire.application import Application, Module
from lallo.wire.isolation import private_yarp_obstacle
from lallo.wire.launcher import Launcher
from lallo.wire.node import Messages, Node, Settings

_HEARING = ("microphone", "mfcc", "sound_motor", "recognizer")
_MODULES = (*_HEARING, "synthesizer", "lip_tracker")
_PATIENCE_S = 30.0
_LINKING_S = 3.0


class _Driver(Node[Settings]):
    """Stands in for the body, and for the modules that would ask."""

    name = "driver"
    inputs: ClassVar[tuple[type, ...]] = (Understood, Speaking, Lips, Heartbeat)
    outputs = (MicrophoneSound, EyeImage, Articulation, RobotVersion)

    def __init__(self) -> None:
        super().__init__(Settings())
        self.ready: set[str] = set()
        self.answers: SimpleQueue[object] = SimpleQueue()

    def receive(self, message: object, now_s: float) -> Messages:
        if not isinstance(message, Heartbeat):
            self.answers.put(message)
        elif message.ready:
            self.ready.add(message.module)
        return ()


@dataclass
class _Clock:
    """Capture times as a body would give them, though the messages come much faster."""

    now_s: float

    def after(self, step_s: float) -> float:
        self.now_s += step_s
        return self.now_s


def measure(quick: bool) -> Iterator[BenchRow]:
    if obstacle := private_yarp_obstacle():
        print(f"Modules are not timed, since {obstacle}.", file=sys.stderr)
        return
    driver, repeats = _Driver(), 1 if quick else 5
    options = {name: {"keep_stamps": True} for name in ("microphone", "lip_tracker")}
    modules = tuple(Module(name, CORE[name], options.get(name, {})) for name in _MODULES)
    with Launcher(Application("bench", modules), driver) as world:
        world.send(RobotVersion("bench", robot_bytes(_taught())))
        world.run(lambda: driver.ready >= set(_MODULES), _PATIENCE_S)
        world.run(limit_s=_LINKING_S)

        def cpu_s(names: Sequence[str], requests: Iterable[Sequence[object]]) -> float:
            """Each request is some messages that get one answer."""
            before_s = sum(process_cpu_s(world.processes[name].pid) for name in names)
            for request in requests:
                time.sleep(0.002)  # an image is dropped while the last one's write is unfinished
                for message in request:
                    world.send(message)
                try:
                    driver.answers.get(timeout=_PATIENCE_S)
                except Empty:
                    raise LalloError(f"{names[-1]} gave no answer. Run it again.") from None
            return sum(process_cpu_s(world.processes[name].pid) for name in names) - before_s

        vowels = [token.audio for token in spoken_vowels(3, np.random.default_rng(0))] * repeats
        clock = _Clock(world.now_s)
        for block_s in (0.04, 0.5):
            used_s = cpu_s(_HEARING, (_blocks(audio, block_s, clock) for audio in vowels))
            size = f"{1000 * block_s:g} ms blocks"
            yield BenchRow(
                "recognition",
                "ports",
                size,
                len(vowels) / used_s,
                "x real time",
                *peers.praat_analysis(vowels[0]),
            )
        sound_peer, _ = peers.vocaltractlab_calls()
        for size, text, count in (("one word", "bada", 200), ("50 words", "bada gu " * 25, 8)):
            said = api.say(text)
            wish = Articulation(0, said.trajectory, said.voice)
            used_s = cpu_s(["synthesizer"], [[wish]] * count * repeats)
            rate = count * repeats * said.trajectory.duration_s / used_s
            yield BenchRow("moving tract to sound", "ports", size, rate, "x real time", *sound_peer)
        for width, height in ((320, 240), (640, 480)):
            face = Face(0, (width, height))
            images = [face.draw(opening) for opening in np.sin(np.linspace(0, np.pi, 25))]
            peer = peers.mediapipe_on_images(np.array([images * 3]))
            images *= 20 * repeats
            requests = ([EyeImage(clock.after(0.04), rgb)] for rgb in images)
            rate = len(images) / cpu_s(["lip_tracker"], requests)
            yield BenchRow("lip tracker", "ports", f"{width}x{height}", rate, "frames/s", *peer)


def _taught() -> api.Robot:
    """It knows nine vowels, and as many words."""
    rng = np.random.default_rng(1)
    robot = teach(api.load_robot(), tokens := spoken_vowels(2, rng), rng)[0]
    for number, token in enumerate(tokens[:9]):
        robot = api.teach_sound(
            robot, f"word{number}", np.tile(token.audio[4000:-4000], 2), RATE_HZ
        )
    return robot


def _blocks(audio: Array, block_s: float, clock: _Clock) -> list[MicrophoneSound]:
    blocks = (audio * 32767).astype(np.int16).reshape(-1, 1, round(block_s * RATE_HZ))
    return [MicrophoneSound(clock.after(block_s), RATE_HZ, block) for block in blocks]
