"""The --set option of the commands that start modules, or describe them."""

from typing import Annotated

from typer import Option

from lallo.errors import LalloError
from lallo.wire.arguments import Options

_FORM = "MODULE.KEY=VALUE"
SetOption = Annotated[
    list[str] | None,
    Option("--set", metavar=_FORM, help="A setting, such as mouth.board=rfe. Repeat for a list."),
]


def by_module(settings: list[str] | None) -> dict[str, Options]:
    options: dict[str, Options] = {}
    for name, value in pairs("--set", _FORM, settings):
        module, _, key = name.partition(".")
        options.setdefault(module, {}).setdefault(key.replace("-", "_"), []).append(value)
    return options


def pairs(option: str, form: str, texts: list[str] | None) -> list[tuple[str, str]]:
    for text in texts or []:
        name, equals, _ = text.partition("=")
        if not equals or name.count(".") != form.count("."):
            raise LalloError(f"{option} {text} is not understood. Write it as {form}.")
    return [text.partition("=")[::2] for text in texts or []]
