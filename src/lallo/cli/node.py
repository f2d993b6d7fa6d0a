"""`lallo node`: one module of the robot, as a process on the YARP network."""

import importlib
from typing import Annotated

import typer

from lallo.errors import LalloError
from lallo.plugins import offered
from lallo.wire.application import PREFIX, Module
from lallo.wire.arguments import find_shipped, one_word, read_body, read_settings, split_options

CONTEXT = {"allow_extra_args": True, "ignore_unknown_options": True, "help_option_names": []}


def main(
    context: typer.Context,
    node: Annotated[str, typer.Argument(metavar="NAME")] = "--help",
) -> None:
    """Run one YARP module."""
    if node in ("--help", "-h"):
        print("Usage: lallo node NAME [--help] [--name /PREFIX/NAME] [--SETTING VALUE]...\n")
        print(f"NAME is a class of your own, as package.module:Class, or: {', '.join(_known())}.")
        return
    path = _path(node)
    node_type = Module(node, path).node_type
    options = split_options(context.args)
    if "help" in options:
        from lallo.wire.description import module_help

        print(module_help(node_type))
        return

    from lallo.wire.configuration import read_configuration
    from lallo.wire.yarp_module import serve

    named = "from" in options
    file = one_word(options, "from", f"{node_type.name}.ini")
    yarp_context = one_word(options, "context", "lallo")
    options = find_shipped(read_configuration(file, yarp_context, required=named) | options)
    name = "/" + one_word(options, "name", f"{PREFIX}/{node_type.name}").strip("/")
    body = read_body(options)
    settings = Module(node_type.name, path, read_settings(node_type, options)).settings()
    serve(node_type, lambda: node_type(settings), name, body)


def _known() -> dict[str, str]:
    known: dict[str, str] = importlib.import_module("lallo.nodes.graph").NODES
    return known | offered("lallo.nodes")


def _path(node: str) -> str:
    if ":" in node:
        return node
    if node not in _known():
        raise LalloError(f"there is no node '{node}'. Choose from: {', '.join(_known())}.")
    return _known()[node]
