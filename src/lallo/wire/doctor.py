"""Observes a running robot through its ports, for `lallo doctor`."""

import os
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from posixpath import dirname

import numpy as np

from lallo.arrays import RATE_HZ
from lallo.errors import LalloError
from lallo.msgs.body import EyeImage, LedCode, MicrophoneSound, SpeakerSound
from lallo.msgs.health import Heartbeat
from lallo.msgs.topics import TOPICS
from lallo.wire import diagnosis, network
from lallo.wire.application import CARRIER, BodyPorts
from lallo.wire.bindings import yarp
from lallo.wire.diagnosis import Finding, judge
from lallo.wire.links import start_microphone
from lallo.wire.ports import Input, Output

LISTEN_S = 3.0
CAMERA_LATENCY_S = 0.1
"""An image is stamped before it is read out, so this much of its age is no fault of a clock."""
LONGEST_DELAY_S = 7.0
"""Enough to find a player that holds each sound for its default 5 s."""


class Doctor:
    """Its ports lie outside the application's prefix, so that no module takes it for a peer."""

    def __init__(self, body: BodyPorts, prefix: str) -> None:
        self._body, self._prefix = body, prefix
        self._name = f"/lallo-doctor-{os.getpid()}"
        self._ports = ExitStack()
        self._blocks: list[tuple[float, MicrophoneSound]] = []
        self._frame_times_s: list[float] = []
        self._frame: EyeImage | None = None
        self._beats: dict[str, Heartbeat] = {}
        self._ages_s: dict[str, list[float]] = defaultdict(list)
        self._refusals: dict[str, str] = {}

    def examine(self, mouth_codes: Sequence[str], *, silent: bool) -> Iterator[Finding]:
        """Unless `silent`, it plays a chirp and sends the mouth each code in turn."""
        yield Finding("yarp module", "ok", yarp.__file__)
        try:
            network.join()
        except LalloError as error:
            yield diagnosis.refusal("name server", error)
            return
        yield Finding("name server", "ok", yarp.Network.getNameServerContact().toURI())
        alive = {kind: network.is_alive(self._body.of(kind)) for kind in _CURES}
        for kind, answers in alive.items():
            part, port = BodyPorts.PARTS[kind], self._body.of(kind)
            found = port if answers else f"{port} does not answer"
            yield judge(f"{part} port", answers, found, f"{_CURES[kind]}, or give --{part}-port.")
        with self._ports:
            for kind in (MicrophoneSound, EyeImage):
                if alive[kind]:
                    self._listen(kind, [self._body.of(kind)])
            if alive[MicrophoneSound]:
                start_microphone(self._body.microphone)
            modules = self._modules()
            self._listen(Heartbeat, [f"{name}/{TOPICS[Heartbeat].port}:o" for name in modules])
            time.sleep(LISTEN_S)
            if alive[MicrophoneSound]:
                yield from diagnosis.microphone(self._blocks[:])
            if alive[EyeImage]:
                yield from diagnosis.camera(self._frame_times_s[:], self._frame)
            for port, reason in self._refusals.copy().items():
                cure = "Check the port's name, and run YARP 3.10 to 3.12 on the robot."
                yield Finding(f"format of {port.split('/')[-1][:-2]}", "FAIL", reason, cure)
            yield from map(self._module, modules)
            yield diagnosis.clocks(self._ages_s.copy())
            if not silent and alive[SpeakerSound] and self._blocks:
                yield diagnosis.loop_delay(self._loop_delay_s())
            if not silent and alive[LedCode]:
                yield self._mouth(mouth_codes)

    def _modules(self) -> list[str]:
        rpcs = [name for name in network.registered() if name.endswith("/rpc")]
        return sorted(dirname(rpc) for rpc in rpcs if dirname(dirname(rpc)) == self._prefix)

    def _module(self, name: str) -> Finding:
        beat = self._beats.get(name.split("/")[-1])
        if beat is None:
            cure = "Start it again, or remove its name with 'yarp clean'."
            return Finding(name, "FAIL", "it is registered but has no heartbeat", cure)
        return Finding(name, "ok", beat.status)

    def _listen(self, kind: type, sources: list[str]) -> None:
        name = f"{self._name}/{TOPICS[kind].port}:i"
        self._ports.enter_context(
            closing(Input(name, kind, self._note, self._refusals.__setitem__))
        )
        for source in sources:
            network.connect(source, name, self._body.carrier(kind))

    def _note(self, message: object) -> None:
        now_s = time.time()
        match message:
            case MicrophoneSound():
                self._blocks.append((now_s, message))
                self._ages_s["the microphone"].append(now_s - message.time_s)
            case EyeImage():
                self._frame_times_s.append(now_s)
                self._frame = message
                age_s = now_s - message.time_s
                self._ages_s["the camera"].append(age_s - min(max(age_s, 0), CAMERA_LATENCY_S))
            case Heartbeat():
                self._beats[message.module] = message
                self._ages_s[message.module].append(now_s - message.time_s)

    def _output(self, kind: type) -> Output:
        port = Output(f"{self._name}/{TOPICS[kind].port}:o", kind, self._refusals.__setitem__)
        self._ports.enter_context(closing(port))
        network.connect(port.name, self._body.of(kind), CARRIER)
        return port

    def _loop_delay_s(self) -> float | None:
        speaker = self._output(SpeakerSound)
        samples = (32767 * diagnosis.chirp()).astype(np.int16)[None]
        sent_s = time.time()
        speaker.send(SpeakerSound(sent_s, RATE_HZ, samples))
        while time.time() < sent_s + LONGEST_DELAY_S:
            time.sleep(1.0)
            if (heard_s := diagnosis.chirp_time_s(self._blocks[:])) is not None:
                return heard_s - sent_s
        return None

    def _mouth(self, codes: Sequence[str]) -> Finding:
        face = self._output(LedCode)
        for code in codes:
            face.send(LedCode(code))
            time.sleep(0.4)
        # The board sends nothing back, and ignores the other board's codes without a word.
        cure = "If the mouth did not open and close, give the other --board."
        return Finding("mouth", "look", f"sent {' '.join(codes)}", cure)


_CURES = {
    MicrophoneSound: "Run the head's application from 'lallo launch'",
    SpeakerSound: "Run the head's application from 'lallo launch'",
    EyeImage: "Run the robot's camera application",
    LedCode: "Run the head's application from 'lallo launch'",
}
