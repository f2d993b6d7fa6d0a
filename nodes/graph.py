"""The modules of the robot. Links follow from their ports' message classes."""

from collections.abc import Mapping, Sequence
from typing import Literal

from lallo.errors import LalloError
from lallo.plugins import offered
from lallo.wire.application import Application, BodyPorts, Module
from lallo.wire.arguments import Options, read_settings

Body = Literal["sim", "laptop", "icub"]

CORE = {
    "microphone": "lallo.nodes.microphone:MicrophoneNode",
    "mfcc": "lallo.nodes.mfcc:MfccNode",
    "sound_motor": "lallo.nodes.sound_motor:SoundMotorNode",
    "lip_tracker": "lallo.nodes.lip_tracker:LipTrackerNode",
    "vision_motor": "lallo.nodes.vision_motor:VisionMotorNode",
    "recognizer": "lallo.nodes.recognizer:RecognizerNode",
    "position_generator": "lallo.nodes.position_generator:PositionGeneratorNode",
    "synthesizer": "lallo.nodes.synthesizer:SynthesizerNode",
    "mouth": "lallo.nodes.mouth:MouthNode",
    "learner": "lallo.nodes.learner:LearnerNode",
    "recorder": "lallo.nodes.recorder:RecorderNode",
    "conductor": "lallo.nodes.conductor:ConductorNode",
}
NODES = CORE | {
    "console": "lallo.console.node:ConsoleNode",
    "video_recorder": "lallo.nodes.video_recorder:VideoRecorderNode",
    "gaze": "lallo.nodes.gaze:GazeNode",
    "icub_sim": "lallo.sim.icub:IcubSim",
    "laptop": "lallo.nodes.laptop:LaptopNode",
}
_BODY_MODULES: dict[Body, tuple[str, ...]] = {
    "sim": ("icub_sim",),
    "laptop": ("laptop",),
    "icub": (),
}


def application(
    body: Body,
    options: Mapping[str, Mapping[str, object]] | None = None,
    extras: Sequence[str] = (),
    ports: BodyPorts | None = None,
) -> Application:
    """The core, the body and any `extras`. `options` are settings by module name."""
    names = (*_BODY_MODULES[body], *CORE, *extras)
    if unknown := set(options or {}) - set(names):
        raise LalloError(f"there is no module {unknown.pop()} here. Use: {', '.join(names)}.")
    settings = {name: dict((options or {}).get(name, {})) for name in names}
    for watcher in {"conductor", "console"} & set(names):
        settings[watcher]["modules"] = tuple(name for name in names if name != watcher)
    modules = tuple(Module(name, node_path(name), settings[name]) for name in names)
    return Application(f"lallo-{body}", modules, ports or BodyPorts(), external_body=body == "icub")


def typed_settings(name: str, words: Options) -> dict[str, object]:
    """A module's settings, from the words of a command line."""
    return dict(read_settings(Module(name, node_path(name)).node_type, words))


def node_path(name: str) -> str:
    """The class of a built-in module, or of one that an installed package offers."""
    known = NODES if name in NODES else NODES | offered("lallo.nodes")
    if name not in known:
        raise LalloError(f"there is no module {name}. Choose from: {', '.join(known)}.")
    return known[name]
