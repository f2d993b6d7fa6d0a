"""Which modules are alive, by their heartbeats."""

from collections.abc import Sequence
from typing import Literal

from lallo.msgs.health import HEARTBEAT_S, Heartbeat

SILENT_S = 3 * HEARTBEAT_S

State = Literal["missing", "starting", "running", "silent"]


class Liveness:
    def __init__(self, modules: Sequence[str]) -> None:
        self.modules = tuple(modules)
        self.beats: dict[str, Heartbeat] = {}
        self._came_s: dict[str, float] = {}

    def note(self, beat: Heartbeat, now_s: float) -> None:
        # The time of arrival, since the sender's clock may be another host's.
        if beat.module in self.modules:
            self.beats[beat.module], self._came_s[beat.module] = beat, now_s

    def state(self, module: str, now_s: float) -> State:
        if module not in self.beats:
            return "missing"
        if now_s - self._came_s[module] > SILENT_S:
            return "silent"
        return "running" if self.beats[module].ready else "starting"

    def fault(self, now_s: float) -> str:
        """What keeps the game from running, or nothing."""
        states = {module: self.state(module, now_s) for module in self.modules}
        if silent := [module for module, state in states.items() if state == "silent"]:
            return f"no heartbeat from {', '.join(silent)}"
        waiting = [module for module, state in states.items() if state != "running"]
        return f"waiting for {', '.join(waiting)}" if waiting else ""
