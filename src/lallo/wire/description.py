"""What each node takes and gives, for its `--help`, its module XML and the port reference."""

import inspect
import re
from collections.abc import Iterable
from typing import Any, Literal, NamedTuple, get_args, get_origin

from pydantic_core import to_jsonable_python

from lallo.msgs.body import Image, Sound
from lallo.msgs.topics import TOPICS
from lallo.wire.application import PREFIX, BodyPorts, Direction, outputs_of, port_name
from lallo.wire.arguments import as_words, body_options
from lallo.wire.node import Node
from lallo.wire.runner import COMMANDS


class Option(NamedTuple):
    key: str
    default: str
    description: str


class PortRow(NamedTuple):
    name: str
    kind: type
    direction: Direction


def summary(described: type) -> str:
    """The first paragraph of a class's own docstring, on one line."""
    text = inspect.cleandoc(described.__doc__ or "")
    invented = text.startswith(f"{described.__name__}(")  # by @dataclass
    return "" if invented else re.sub(r"\s+", " ", text.split("\n\n")[0])


def common_options(name: str) -> list[Option]:
    return [
        Option("name", f"{PREFIX}/{name}", "What its ports' names start with."),
        Option(
            "from", f"{name}.ini", "A file of `key value` lines. The command line overrides it."
        ),
        Option("context", "lallo", "The YARP context in which to look for that file."),
    ]


def own_options(node_type: type[Node[Any]]) -> list[Option]:
    options = [
        Option(key, getattr(BodyPorts(), part), description)
        for key, (part, description) in body_options(node_type).items()
    ]
    for key, field in node_type.settings_type.model_fields.items():
        default = None if field.is_required() else field.get_default(call_default_factory=True)
        words = [] if default is None else as_words(to_jsonable_python(default))
        choices = get_args(field.annotation) if get_origin(field.annotation) is Literal else ()
        listed = f" One of: {', '.join(map(str, choices))}." if choices else ""
        options.append(Option(key, " ".join(words), f"{field.description or ''}{listed}".strip()))
    return options


def ports_of(node_type: type[Node[Any]]) -> list[PortRow]:
    ends: list[tuple[type, Direction]] = [(kind, "i") for kind in node_type.inputs]
    ends += [(kind, "o") for kind in outputs_of(node_type)]
    name = f"{PREFIX}/{node_type.name}"
    return [PortRow(port_name(node_type, name, *end, BodyPorts()), *end) for end in ends]


def wire_type(kind: type) -> str:
    if issubclass(kind, Sound):
        return "Sound"
    return "ImageOfPixelRgb" if issubclass(kind, Image) else "Bottle"


def module_help(node_type: type[Node[Any]]) -> str:
    lines = [f"Usage: lallo node {node_type.name} [--OPTION VALUE]...", "", summary(node_type)]
    lines += ["", "Options:"]
    for key, default, description in common_options(node_type.name) + own_options(node_type):
        lines.append(f"  --{key:<18} {description}" + (f" [{default}]" if default else ""))
    lines += ["", "Ports:"]
    lines += [f"  {port.name:<44} {port.kind.__name__}" for port in ports_of(node_type)]
    lines += ["", f"Commands on {PREFIX}/{node_type.name}/rpc:"]
    lines += [f"  {word:<20} {text}" for word, text in (COMMANDS | node_type.commands).items()]
    return "\n".join(lines)


def kinds_of(node_types: Iterable[type[Node[Any]]]) -> list[type]:
    """The classes of message that these nodes use, in the order of the topic table."""
    used = {port.kind for node_type in node_types for port in ports_of(node_type)}
    return [kind for kind in TOPICS if kind in used]
