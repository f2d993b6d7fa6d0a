"""lallo play"""

import math
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

from typer import Option

from lallo.cli import bodies
from lallo.cli.module_settings import SetOption, by_module
from lallo.cli.outputs import check_robot_folder
from lallo.cli.robot_ports import SiteFolder
from lallo.console.launching import with_console
from lallo.errors import LalloError
from lallo.game.study import Language
from lallo.nodes.running import run_session
from lallo.records.opening import Enrolment, check_enrolment
from lallo.records.robots import ROBOT_FILE, load_robot
from lallo.voice.voices import VoiceName
from lallo.wire.head_settings import read_head

_VISITORS_WORDS = ("hello", "robot", "ball", "water", "stop")


def main(
    body: bodies.BodyOption,
    robot: Annotated[Path | None, Option(help="Start from this robot, not a newborn.")] = None,
    save_robot: Annotated[Path | None, Option(help="Keep what it learns in this folder.")] = None,
    minutes: Annotated[float | None, Option(help="By default, until Stop or Ctrl-C.")] = None,
    voice: Annotated[VoiceName | None, Option(help="In place of the robot's own.")] = None,
    language: Annotated[Language | None, Option(help="Of the visitor's page.")] = None,
    site: SiteFolder = None,
    setting: SetOption = None,
    node: bodies.NodeOption = None,
    console_port: bodies.ConsolePort = 0,
    fast: bodies.FastOption = False,
) -> None:
    """Talk to the robot. It says everything back, invites you to imitate it, and learns words."""
    if fast and not (body == "sim" and minutes):
        raise LalloError("--fast needs a simulated visitor and an end. Add --body sim --minutes 1.")
    if minutes is not None and not 0 < minutes < math.inf:
        raise LalloError(f"--minutes is {minutes:g}. Give a number above 0.")
    if save_robot:
        check_robot_folder(save_robot)
    check_enrolment(Enrolment(None, robot=robot, save_robot=save_robot), None)
    head, options = bodies.settings(body, read_head(site), by_module(setting))
    own = {"robot": robot, "save_robot": save_robot, "voice": voice, "language": language}
    options.setdefault("recorder", {}).update({k: str(v) for k, v in own.items() if v})
    if body == "sim" and "manifests" not in options.setdefault("icub_sim", {}):
        options["icub_sim"].setdefault("words", _VISITORS_WORDS)
    app = bodies.checked_application(
        body, options, head.ports, [*(node or []), *["console"] * (not fast)]
    )
    transport = "virtual" if fast else bodies.transport(body)
    with ExitStack() as held:
        app = app if fast else held.enter_context(with_console(app, console_port, None))
        run_session(app, transport, [], 60 * (minutes or math.inf))
    if save_robot and (save_robot / ROBOT_FILE).exists():
        words = ", ".join(load_robot(save_robot).lexicon.words) or "none"
        print(f"The robot is in {save_robot}. Its words: {words}.", file=sys.stderr)
    else:
        print("Nothing was kept.", file=sys.stderr)
