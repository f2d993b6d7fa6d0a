"""Setting up the modules for a body, as both a session and free play do."""

import sys
from collections.abc import Sequence
from typing import Annotated

from typer import Option

from lallo.errors import LalloError
from lallo.nodes.graph import Body, application, typed_settings
from lallo.nodes.laptop import LaptopSettings, check_devices
from lallo.nodes.running import Transport
from lallo.wire.application import Application, BodyPorts
from lallo.wire.arguments import Options
from lallo.wire.head_settings import Head
from lallo.wire.isolation import private_yarp_obstacle

BodyOption = Annotated[Body, Option(help="A simulated iCub, this computer, or a real iCub.")]
NodeOption = Annotated[
    list[str] | None, Option("--node", help="Also run this module of your own. May be repeated.")
]
ConsolePort = Annotated[int, Option(min=0, max=65535, help="0 takes a free one.")]
FastOption = Annotated[
    bool, Option("--fast", help="Rehearse on a virtual clock, with no YARP and no console.")
]


def checked_application(
    body: Body, options: dict[str, dict[str, object]], ports: BodyPorts, extras: Sequence[str]
) -> Application:
    """Every setting and device is checked here, before anything is written."""
    app = application(body, options, [*extras, *["gaze"] * ("gaze" in options)], ports)
    for module in app.modules:
        if isinstance(own := module.settings(), LaptopSettings):
            check_devices(own)
    return app


def settings(
    body: Body, head: Head, typed: dict[str, Options]
) -> tuple[Head, dict[str, dict[str, object]]]:
    """The site's head and the modules' settings, with --set overruling the site."""
    ports = typed.pop("ports", {})
    if unknown := ports.keys() - vars(head.ports):
        raise LalloError(f"there is no ports.{unknown.pop()}. Use: {', '.join(vars(head.ports))}.")
    options = {name: typed_settings(name, words) for name, words in typed.items()}
    head = head.overruled(options).changed(**{key: words[-1] for key, words in ports.items()})
    for name, implied in head.module_options().items():
        if name != "icub_sim" or body == "sim":
            options[name] = implied | options.get(name, {})
    return head, options


def transport(body: Body) -> Transport:
    if body == "icub":
        from lallo.wire.network import join

        join()  # an absent name server is reported before anything is written
        return "yarp"
    if obstacle := private_yarp_obstacle():
        print(f"Running in one process, since {obstacle}.", file=sys.stderr)
        return "threads"
    return "yarp"
