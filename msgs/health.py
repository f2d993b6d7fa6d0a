"""The heartbeat, which the run loop sends for every node."""

from dataclasses import dataclass

HEARTBEAT_S = 0.5


@dataclass(frozen=True)
class Heartbeat:
    """A module is alive. Every module sends it twice a second, also while it is busy."""

    module: str
    time_s: float
    started_s: float
    """Changes when the module is restarted."""
    ready: bool
    """Start-up is over."""
    status: str
