"""Observes a running robot through its ports, for `lallo doctor`."""

import os
import time
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import ExitStack, closing
from posixpath import dirname

from lallo.devices.face_boards import MOUTH_CODES
from lallo.devices.playback import Playback
from lallo.errors import LalloError
from lallo.msgs.body import EyeImage, LedCode, MicrophoneSound, SpeakerSound
from lallo.msgs.health import Heartbeat
from lallo.msgs.topics import TOPICS
from lallo.wire import diagnosis, network
from lallo.wire.application import CARRIER, SENSES, BodyPorts
from lallo.wire.bindings import yarp
from lallo.wire.diagnosis import Finding, judge
from lallo.wire.head_settings import Head
from lallo.wire.links import start_microphone
from lallo.wire.ports import Input, Output

LISTEN_S = 3.0
LONGEST_DELAY_S = 7.0
"""Enough to find a player that holds each sound for its default 5 s."""


class Doctor:
    """Its ports lie outside the application's prefix, so that no module takes it for a peer."""

    def __init__(self, head: Head, prefix: str) -> None:
        self._head, self._body, self._prefix = head, head.ports, prefix
        self._name = f"/lallo-doctor-{os.getpid()}"
        self._ports = ExitStack()
        self._blocks: list[tuple[float, MicrophoneSound]] = []
        self._frame_times_s: list[float] = []
        self._frame: EyeImage | None = None
        self._beats: dict[str, Heartbeat] = {}
        self._ages_s: dict[str, list[float]] = defaultdict(list)
        self._refusals: dict[str, str] = {}

    def examine(self, *, silent: bool, unused: Collection[type] = ()) -> Iterator[Finding]:
        """Unless `silent`, it plays a chirp and moves the mouth. `unused` streams are left out."""
        yield Finding("yarp module", "ok", yarp.__file__)
        try:
            network.join()
        except LalloError as error:
            yield diagnosis.refusal("name server", error)
            return
        yield Finding("name server", "ok", yarp.Network.getNameServerContact().toURI())
        alive = set()
        for kind in (kind for kind in _CURES if kind not in unused):
            part, port = BodyPorts.PARTS[kind], self._body.of(kind)
            if answers := network.is_alive(port):
                alive.add(kind)
            found = port if answers else f"{port} does not answer"
            yield judge(f"{part} port", answers, found, f"{_CURES[kind]}, or give --{part}-port.")
        with self._ports:
            senses = {kind: self._listen(kind, [self._body.of(kind)]) for kind in alive & {*SENSES}}
            if MicrophoneSound in alive:
                start_microphone(self._body.microphone)
            modules = [] if Heartbeat in unused else self._modules()
            self._listen(Heartbeat, [f"{name}/{TOPICS[Heartbeat].port}:o" for name in modules])
            time.sleep(LISTEN_S)
            refusals = self._refusals.copy()
            for port, reason in refusals.items():
                cure = "Check the port's name, and run YARP 3.10 to 4.0 on the robot."
                yield Finding(f"format of {port.split('/')[-1][:-2]}", "FAIL", reason, cure)
            if MicrophoneSound in alive and (
                self._blocks or senses[MicrophoneSound].name not in refusals
            ):
                yield from diagnosis.microphone(self._blocks[:])
            if EyeImage in alive:
                yield from diagnosis.camera(self._frame_times_s[:], self._frame)
            yield from map(self._module, modules)
            yield diagnosis.clocks(self._ages_s.copy())
            if SpeakerSound in alive and self._blocks:
                yield from self._speaker(senses[MicrophoneSound].sound_yarp, silent)
            if not silent and LedCode in alive:
                yield self._mouth()

    def _speaker(self, microphone_yarp: str, silent: bool) -> Iterator[Finding]:
        delay_s = None if silent else self._loop_delay_s()
        yield diagnosis.sound_layout(microphone_yarp, self._body.speaker_yarp, delay_s is not None)
        if not silent:
            yield diagnosis.loop_delay(delay_s)

    def _modules(self) -> list[str]:
        rpcs = [name for name in network.registered() if name.endswith("/rpc")]
        return sorted(dirname(rpc) for rpc in rpcs if dirname(dirname(rpc)) == self._prefix)

    def _module(self, name: str) -> Finding:
        beat = self._beats.get(name.split("/")[-1])
        if beat is None:
            cure = "Start it again, or remove its name with 'yarp clean'."
            return Finding(name, "FAIL", "it is registered but has no heartbeat", cure)
        return Finding(name, "ok", beat.status)

    def _listen(self, kind: type, sources: list[str]) -> Input:
        name = f"{self._name}/{TOPICS[kind].port}:i"
        port = Input(name, kind, self._note, self._refusals.__setitem__)
        self._ports.enter_context(closing(port))
        for source in sources:
            network.connect(source, name, self._body.carrier(kind))
        return port

    def _note(self, message: object) -> None:
        now_s = time.time()
        match message:
            case MicrophoneSound():
                self._blocks.append((now_s, message))
                self._ages_s["the microphone"].append(now_s - message.time_s)
            case EyeImage():
                self._frame_times_s.append(now_s)
                self._frame = message
                self._ages_s["the camera"].append(now_s - message.time_s)
            case Heartbeat():
                self._beats[message.module] = message

    def _output(self, kind: type) -> Output:
        name = f"{self._name}/{TOPICS[kind].port}:o"
        port = Output(name, kind, self._refusals.__setitem__, self._body.speaker_yarp)
        self._ports.enter_context(closing(port))
        network.connect(port.name, self._body.of(kind), CARRIER)
        return port

    def _loop_delay_s(self) -> float | None:
        speaker = self._output(SpeakerSound)
        playback = Playback(self._head.speaker_rate_hz, self._head.speaker_channels, 1.0)
        playback.add(diagnosis.chirp(), time.time())
        sent_s = time.time()
        speaker.send(*playback.due(sent_s))  # the chirp fits in one block
        while time.time() < sent_s + LONGEST_DELAY_S:
            time.sleep(1.0)
            if (heard_s := diagnosis.chirp_time_s(self._blocks[:])) is not None:
                return heard_s - sent_s
        return None

    def _mouth(self) -> Finding:
        shapes = MOUTH_CODES[self._head.board]
        codes = 3 * [shapes["open"], shapes["closed"]]
        face = self._output(LedCode)
        for code in codes:
            face.send(LedCode(code))
            time.sleep(0.4)
        # The board sends nothing back, and ignores the other board's codes without a word.
        cure = "If the mouth did not open and close, give the other --board."
        return Finding("mouth", "look", f"sent {' '.join(codes)}", cure)


_CURES = {
    MicrophoneSound: "Run the head's application from 'lallo launch'",
    SpeakerSound: "Run the head's application, with a 'lallo launch --speaker-rate' that suits",
    EyeImage: "Run the robot's camera application",
    LedCode: "Run the head's application from 'lallo launch'",
}
