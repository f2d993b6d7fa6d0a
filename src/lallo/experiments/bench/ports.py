"""A message's way through a TCP link, beside a bare hop with YARP's own bindings.

Both sides start from NumPy arrays and end with them. The rate is in hops for each second of CPU
time, the writer's and the reader's together.
"""

import json
import subprocess
import sys
from collections.abc import Iterator

from lallo.experiments.bench.timing import BenchRow
from lallo.wire.isolation import private_yarp_obstacle


def measure(quick: bool) -> Iterator[BenchRow]:
    if obstacle := private_yarp_obstacle():
        print(f"Ports are not timed, since {obstacle}.", file=sys.stderr)
        return
    # In a process of its own, which leaves the machine's network for good.
    command = [sys.executable, "-P", "-m", "lallo.wire.hops", "0.1" if quick else "1.0"]
    for line in subprocess.check_output(command, text=True).splitlines():
        size, ours, bare = json.loads(line)
        yield BenchRow("port hop", "ports", size, ours, "hops/s", "YARP's Python bindings", bare)
