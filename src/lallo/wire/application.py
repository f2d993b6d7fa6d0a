"""An application as pure data: its modules, the robot's port names, and the links between them."""

import importlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal

from pydantic import ValidationError

from lallo.errors import LalloError
from lallo.msgs.body import EyeImage, GazeTarget, LedCode, MicrophoneSound, SpeakerSound
from lallo.msgs.health import Heartbeat
from lallo.msgs.topics import TOPICS
from lallo.wire.node import Node, Settings

PREFIX = "/lallo"
TIMEKEEPER = "conductor"
"""The module whose clock the others follow."""
CARRIER = "fast_tcp"
"""TCP without an acknowledgement of each message, so that delay costs no throughput."""

SENSES = (MicrophoneSound, EyeImage)
ACTIONS = (SpeakerSound, LedCode, GazeTarget)

Direction = Literal["i", "o"]


@dataclass(frozen=True)
class Module:
    """One process: a node class and its options."""

    name: str
    node: str
    """Where the class is, as in "lallo.nodes.mfcc:MfccNode". It is imported only when needed."""
    options: Mapping[str, object] = field(default_factory=dict)
    host: str = "localhost"
    """The yarprun server that starts it, without its slash."""
    sockets: tuple[int, ...] = ()
    """File descriptors that the launcher lets this process inherit, under the same numbers."""

    @property
    def node_type(self) -> type[Node[Any]]:
        path, _, name = self.node.partition(":")
        try:
            found: type[Node[Any]] = getattr(importlib.import_module(path), name)
        except (ImportError, AttributeError, ValueError) as error:
            raise LalloError(f"cannot load {self.node}: {error}. Check its name.") from error
        return found

    def settings(self) -> Settings:
        settings_type = self.node_type.settings_type
        try:
            return settings_type.model_validate(self.options)
        except ValidationError as error:
            first = error.errors()[0]
            known = ", ".join(settings_type.model_fields) or "none"
            raise LalloError(
                f"{self.name}: setting '{'.'.join(map(str, first['loc']))}': {first['msg']}. "
                f"Its settings are: {known}."
            ) from None

    def build(self) -> Node[Any]:
        return self.node_type(self.settings())


@dataclass(frozen=True)
class BodyPorts:
    """A site's names for the robot's own ports."""

    microphone: str = "/microphone/audio:o"
    speaker: str = "/audioPlayerWrapper/audio:i"
    eye: str = "/icub/cam/left"
    face: str = "/icub/face/raw/in"
    eye_carrier: str = CARRIER
    """A Bayer camera needs tcp+recv.bayer+method.nearest."""
    gaze: str = "/iKinGazeCtrl/mono:i"
    speaker_yarp: str = "3"
    """The major version of the player's YARP, which decides how a Sound is laid out."""

    PARTS: ClassVar[dict[type, str]] = {
        MicrophoneSound: "microphone",
        SpeakerSound: "speaker",
        EyeImage: "eye",
        LedCode: "face",
        GazeTarget: "gaze",
    }

    def __post_init__(self) -> None:
        for part in self.PARTS.values():
            if not re.fullmatch(r"/\S+", name := getattr(self, part)):
                raise LalloError(
                    f"'{name}' cannot be the {part} port. Start with / and use no spaces."
                )
        if self.speaker_yarp not in ("3", "4"):
            raise LalloError(f"the player's YARP cannot be '{self.speaker_yarp}'. Give 3 or 4.")

    def of(self, kind: type) -> str:
        return str(getattr(self, self.PARTS[kind]))

    def carrier(self, kind: type) -> str:
        return self.eye_carrier if kind is EyeImage else CARRIER


def is_body(node_type: type[Node[Any]]) -> bool:
    """A body stands in for the robot, so it opens the robot's own port names."""
    return MicrophoneSound in node_type.outputs


def outputs_of(node_type: type[Node[Any]]) -> tuple[type, ...]:
    """A node's outputs, and the heartbeat that the run loop sends for it."""
    return (*node_type.outputs, Heartbeat)


def port_name(
    node_type: type[Node[Any]], name: str, kind: type, direction: Direction, body: BodyPorts
) -> str:
    """The port for one class of message, on the module whose ports start with `name`."""
    if is_body(node_type) and kind in (SENSES if direction == "o" else ACTIONS):
        return body.of(kind)
    return f"{name}/{TOPICS[kind].port}:{direction}"


@dataclass(frozen=True)
class Link:
    source: str
    target: str
    kind: type
    carrier: str


@dataclass(frozen=True)
class Application:
    name: str
    modules: tuple[Module, ...]
    body: BodyPorts = BodyPorts()
    external_body: bool = False
    """The robot's ports belong to a real robot, and not to one of the modules."""
    prefix: str = PREFIX

    def links(self) -> list[Link]:
        """Every output goes to every other module's input of the same class."""
        sources, targets = self._ends("o"), self._ends("i")
        return [
            Link(source, target, kind, self.body.carrier(kind))
            for writer, kind, source in sources
            for reader, wanted, target in targets
            if kind is wanted and writer != reader
        ]

    def _ends(self, direction: Direction) -> list[tuple[str, type, str]]:
        ends: list[tuple[str, type, str]] = []
        if self.external_body:
            robots = SENSES if direction == "o" else ACTIONS
            ends += [("", kind, self.body.of(kind)) for kind in robots]
        for module in self.modules:
            node_type, name = module.node_type, f"{self.prefix}/{module.name}"
            kinds = outputs_of(node_type) if direction == "o" else node_type.inputs
            ends += [
                (module.name, kind, port_name(node_type, name, kind, direction, self.body))
                for kind in kinds
            ]
        return ends
