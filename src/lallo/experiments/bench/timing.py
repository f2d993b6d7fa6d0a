"""One row of the benchmark, and how it is timed."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class BenchRow:
    feature: str
    interface: str
    """api, cli or ports."""
    size: str
    rate: float
    """Higher is better."""
    unit: str
    peer: str = ""
    peer_rate: float | None = None


def cpu_seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The least CPU time of several runs, child processes included."""

    def used_s() -> float:
        times = os.times()
        return time.process_time() + times.children_user + times.children_system

    def once() -> float:
        before_s = used_s()
        work()
        return used_s() - before_s

    return min(once() for _ in range(repeats))


def process_cpu_s(pid: int) -> float:
    """The CPU time that another process has used so far."""
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def run_lallo(*arguments: str | Path) -> None:
    """One command, in a process of its own as a user would run it."""
    subprocess.run([sys.executable, "-m", "lallo", *arguments], capture_output=True, check=True)


def peak_mb() -> float:
    import resource  # only Unix has it

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
