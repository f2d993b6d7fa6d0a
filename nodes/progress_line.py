"""A session's progress bar, on standard error."""

import math
import sys
import time
from collections.abc import Sequence

from lallo.nodes.monitor import MonitorNode

_BAR = 24  # characters


class ProgressLine:
    """One line that is redrawn on a terminal, and a plain line now and then in a log."""

    def __init__(self, monitor: MonitorNode, participants: Sequence[str]) -> None:
        self._monitor, self._participants = monitor, list(participants)
        self._on_terminal = sys.stderr.isatty()
        self._shown, self._shown_s = "", -math.inf

    def show_until_finished(self) -> bool:
        monitor, now_s = self._monitor, time.monotonic()
        is_news = monitor.cue.phase in ("paused", "finished")
        if is_news or now_s - self._shown_s > (0.1 if self._on_terminal else 3):
            progress, share = monitor.progress, 0.0
            if progress.participant in self._participants:
                before = self._participants.index(progress.participant)
                share = (before + progress.share_done) / len(self._participants)
            text = f"[{'#' * round(share * _BAR):<{_BAR}}] {share:4.0%} {monitor.status()}"
            if text != self._shown:
                self._shown, self._shown_s = text, now_s
                sys.stderr.write(f"\r\033[K{text[:79]}" if self._on_terminal else f"{text}\n")
        return monitor.finished

    def end(self) -> None:
        if self._on_terminal:
            sys.stderr.write("\n")
