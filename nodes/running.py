"""Runs an application until its session is over, on whichever transport suits."""

import math
from collections.abc import Sequence
from typing import Literal

from lallo.errors import LalloError
from lallo.nodes.monitor import MonitorNode
from lallo.nodes.progress_line import ProgressLine
from lallo.wire.application import Application
from lallo.wire.in_process import InProcess
from lallo.wire.launcher import Launcher

Transport = Literal["yarp", "threads", "virtual"]
"""A process for each module; a thread for each, in real time; or one thread on a virtual clock."""


def run_session(
    application: Application,
    transport: Transport,
    participants: Sequence[str],
    limit_s: float = math.inf,
) -> bool:
    """Play, and show progress on standard error. False if it was cut short."""
    monitor = MonitorNode()
    line = ProgressLine(monitor, participants)
    world = (
        Launcher(application, monitor)
        if transport == "yarp"
        else InProcess(application, monitor, real_time=transport == "threads")
    )
    try:
        with world:
            finished = world.run(line.show_until_finished, limit_s)
    except KeyboardInterrupt:
        finished = False
    finally:
        line.end()
    if monitor.progress.problem:
        raise LalloError(monitor.progress.problem)
    return finished
