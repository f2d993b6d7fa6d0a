"""A module's command line in YARP's style, `--key value ...`, both written and read."""

import dataclasses
import json
from collections.abc import Mapping, Sequence
from importlib.resources import files
from typing import Any, get_args, get_origin

from pydantic import BaseModel

from lallo.errors import LalloError
from lallo.wire.application import ACTIONS, SENSES, Application, BodyPorts, Module
from lallo.wire.node import Node

Options = dict[str, list[str]]

SHIPPED = "package://lallo/"

BODY_OPTIONS = {
    "microphone_port": ("microphone", "The robot's microphone port."),
    "speaker_port": ("speaker", "The robot's loudspeaker port."),
    "speaker_yarp": ("speaker_yarp", "The YARP of the robot's player: 3 (from 3.10) or 4."),
    "eye_port": ("eye", "The robot's camera port."),
    "eye_carrier": ("eye_carrier", "The carrier from the camera."),
    "face_port": ("face", "The raw port of the robot's face board."),
    "gaze_port": ("gaze", "Where iKinGazeCtrl takes a pixel to look at."),
}
"""Each option that names a part of the robot, with its field in BodyPorts and its help."""


def body_options(node_type: type[Node[Any]]) -> dict[str, tuple[str, str]]:
    """Those of BODY_OPTIONS that matter to this node."""
    kinds = {*node_type.inputs, *node_type.outputs} & {*SENSES, *ACTIONS}
    parts = {BodyPorts.PARTS[kind] for kind in kinds}
    return {key: row for key, row in BODY_OPTIONS.items() if row[0].split("_")[0] in parts}


def write_arguments(module: Module, application: Application) -> list[str]:
    """What follows `lallo node NAME`. Defaults are left out."""
    words = ["--name", f"{application.prefix}/{module.name}"]
    for key, (part, _) in body_options(module.node_type).items():
        if getattr(application.body, part) != getattr(BodyPorts(), part):
            words += [f"--{key}", getattr(application.body, part)]
    settings = module.settings()
    for key, value in settings.model_dump(mode="json", include=set(module.options)).items():
        if value is None and type(settings).model_fields[key].default is None:
            continue
        texts = as_words(value)
        dashed = any(text.startswith("--") for text in texts)
        words += [f"--{key}={text}" for text in texts] if dashed else [f"--{key}", *texts]
    return words


def as_words(value: object) -> list[str]:
    values = value if isinstance(value, list) else [value]
    return [item if isinstance(item, str) else json.dumps(item) for item in values]


def split_options(words: Sequence[str]) -> Options:
    options: Options = {}
    values = None
    for word in words:
        if word.startswith("--"):
            key, equals, value = word[2:].partition("=")
            values = options.setdefault(key.replace("-", "_"), [])
            values += [value] if equals else []
        elif values is None:
            raise LalloError(f"'{word}' belongs to no option. Write options as --key value.")
        else:
            values.append(word)
    return options


def find_shipped(options: Options) -> Options:
    """A value such as package://lallo/launch/x.toml becomes that file of this installation."""

    def found(word: str) -> str:
        name = word.removeprefix(SHIPPED)
        return word if name == word else str(files("lallo") / name)

    return {key: list(map(found, words)) for key, words in options.items()}


def one_word(options: Options, key: str, default: str) -> str:
    """Take an option out of `options`."""
    values = options.pop(key, [default])
    if len(values) != 1:
        raise LalloError(f"--{key} takes one value, not {len(values)}. Quote it if it has spaces.")
    return values[0]


def read_body(options: Options) -> BodyPorts:
    """Take the robot's port names out of `options`."""
    defaults = dataclasses.asdict(BodyPorts())
    return BodyPorts(
        **{part: one_word(options, key, defaults[part]) for key, (part, _) in BODY_OPTIONS.items()}
    )


def read_settings(node_type: type[Node[Any]], options: Options) -> Mapping[str, object]:
    """Shape the words as the fields want them, and leave the checking to pydantic."""
    fields = node_type.settings_type.model_fields
    settings: dict[str, object] = {}
    for key, words in options.items():
        hint = fields[key].annotation if key in fields else tuple[str, ...]
        if get_origin(hint) is tuple:
            settings[key] = [_structured(key, word, get_args(hint)[0]) for word in words]
        elif hint is bool and not words:
            settings[key] = True
        else:
            settings[key] = _structured(key, one_word({key: words}, key, ""), hint)
    return settings


def _structured(key: str, word: str, hint: Any) -> object:
    """A setting with parts of its own is written as JSON."""
    if not any(
        dataclasses.is_dataclass(choice)
        or get_origin(choice) in (tuple, dict)
        or (isinstance(choice, type) and issubclass(choice, BaseModel))
        for choice in (hint, *get_args(hint))
    ):
        return word
    try:
        return json.loads(word)
    except ValueError as error:
        raise LalloError(f"--{key} is not valid JSON ({error}). Check its quotes.") from None
