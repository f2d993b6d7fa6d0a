"""Small nodes and messages that exercise a transport."""

import time
from dataclasses import dataclass, field, replace
from typing import ClassVar

import numpy as np
from pydantic import Field

from lallo.arrays import Array
from lallo.errors import LalloError
from lallo.msgs.body import EyeImage, LedCode, LipOverlay, MicrophoneSound, SpeakerSound
from lallo.msgs.health import Heartbeat
from lallo.msgs.topic import Topic
from lallo.msgs.topics import TOPICS
from lallo.wire.application import Application, Module
from lallo.wire.node import Node, Settings


@dataclass(frozen=True)
class Ping:
    number: int
    text: str = ""
    values: Array = field(default_factory=lambda: np.zeros(0))
    blob: bytes = b""


@dataclass(frozen=True)
class Pong(Ping):
    pass


@dataclass(frozen=True)
class Version:
    number: int


TOPICS.update({Ping: Topic("ping"), Pong: Topic("pong"), Version: Topic("version", "latched")})


class EchoSettings(Settings):
    greeting: str = Field("hello", description="What the echo says to the command greet.")
    numbers: tuple[int, ...] = Field((), description="What it adds to the greeting.")
    broken: bool = Field(False, description="Refuse to start.")


class Echo(Node[EchoSettings]):
    """Sends back whatever it gets."""

    name = "echo"
    inputs = (Ping, Version, MicrophoneSound, EyeImage)
    outputs = (Pong, SpeakerSound, LipOverlay, LedCode)
    settings_type = EchoSettings
    commands: ClassVar = {"greet": "Send the greeting.", "refuse": "Be refused."}

    def start(self, now_s):
        if self.settings.broken:
            raise LalloError("the echo is broken. Mend it.")
        return ()

    def receive(self, message, now_s):
        match message:
            case Ping(text="raise"):
                raise ZeroDivisionError("as asked")
            case Ping(text="sleep"):
                yield Pong(message.number, "asleep")
                time.sleep(message.number)
                yield Pong(message.number, "awake")
            case Ping(text="led"):
                yield LedCode(f"M{message.number:02}")
            case Ping():
                yield Pong(**vars(message))
            case Version():
                yield Pong(message.number, "version")
            case MicrophoneSound():
                yield SpeakerSound(message.time_s, message.rate_hz, message.samples)
            case EyeImage():
                yield LipOverlay(message.time_s, message.rgb)

    def command(self, words, now_s):
        if words[0] == "refuse":
            raise LalloError("refused. Ask nicely.")
        yield Pong(sum(self.settings.numbers), " ".join([self.settings.greeting, *words[1:]]))


class Listener(Node[Settings]):
    """Keeps all that it hears."""

    name = "listener"
    inputs = (Pong, LipOverlay, Heartbeat)
    outputs = (Ping, Version)

    def __init__(self):
        super().__init__(Settings())
        self.heard = []

    def receive(self, message, now_s):
        self.heard.append(message)
        return ()

    def of(self, kind):
        return [message for message in self.heard[:] if type(message) is kind]

    def beats(self, module, after_s=-1.0):
        return [b for b in self.of(Heartbeat) if b.module == module and b.started_s > after_s]

    def ready(self, *modules, after_s=-1.0):
        return all(any(beat.ready for beat in self.beats(name, after_s)) for name in modules)


class Body(Listener):
    """Stands in for the robot."""

    inputs = (*Listener.inputs, SpeakerSound, LedCode)
    outputs = (*Listener.outputs, MicrophoneSound, EyeImage)


def echoing(external_body=False, **options):
    application = Application("echoing", (Module("echo", "probes:Echo", options),))
    return replace(application, external_body=external_body)
