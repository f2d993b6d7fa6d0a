"""A long session at the robot's full rates. Run it with `pytest -m slow -s -k soak`."""

import os
import re
import time
from collections import Counter
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from testbed import isolated
from watching import Watcher, recorded

from lallo.experiments.bench.timing import process_cpu_s
from lallo.msgs.game import Cue
from lallo.msgs.health import Heartbeat
from lallo.msgs.learning import Progress
from lallo.msgs.lips import Lips
from lallo.msgs.turn import PlayedTurn
from lallo.nodes.graph import application
from lallo.wire.launcher import Launcher

MINUTES = float(os.environ.get("LALLO_SOAK_MINUTES", "30"))
BODY = {"rate_hz": 44100, "block_s": 0.04, "image_width": 640, "image_height": 480, "fps": 30}

pytestmark = [pytest.mark.slow, pytest.mark.timeout(60 * MINUTES + 600)]


class LightWatcher(Watcher):
    inputs = (Cue, Progress, PlayedTurn, Heartbeat, Lips)


def memory_mb(pid):
    """What the process alone holds, and its resident set with the libraries that it shares."""
    text = Path(f"/proc/{pid}/status").read_text()
    return [int(re.search(rf"{kind}:\s+(\d+)", text)[1]) / 1000 for kind in ("RssAnon", "VmRSS")]


def libraries_mb(pids):
    """Each part of a mapped file counts once, by the process that has read the most of it."""
    largest = Counter()
    for pid in pids:
        smaps = Path(f"/proc/{pid}/smaps").read_text()
        for offset, path, kb in re.findall(r"(\w+) \S+ \d+ +(/.*)\n(?:.*\n)*?Rss: +(\d+)", smaps):
            largest[path, offset] = max(largest[path, offset], int(kb) / 1000)
    return largest.total()


@isolated
def test_soak(tmp_path):
    app = application("sim", {"recorder": recorded(tmp_path), "icub_sim": BODY}, ["console"])
    watcher = LightWatcher()
    with Launcher(app, watcher) as wire:
        assert wire.run(lambda: watcher.progress.turns >= 2, 300)
        pids = {name: p.pid for name, p in wire.processes.items() if name != "icub_sim"}
        listening, cpu, memory = [], [], []
        shared_mb = libraries_mb(pids.values())  # now too: the kernel drops pages that lie unused
        end_s = time.monotonic() + 60 * MINUTES
        while time.monotonic() < end_s:
            if len(cpu) % 40 == 0:
                memory.append([memory_mb(pid) for pid in pids.values()])
            cue = watcher.cue
            cpu.append([time.monotonic(), *map(process_cpu_s, pids.values())])
            wire.run(limit_s=0.2)
            listening.append(cue is watcher.cue and cue.phase == "caregiver")
        microphone, faults = watcher.beats["microphone"].status, watcher.faults()
        shared_mb = max(shared_mb, libraries_mb(pids.values()))

    steps, memory = np.diff(cpu, axis=0), np.array(memory)
    while_listening = steps[listening[:-1]].sum(axis=0)
    shares = while_listening[1:] / while_listening[0]
    overall = steps[:, 1:].sum() / steps[:, 0].sum()
    _, early, _, late = (part.mean(axis=0)[:, 0] for part in np.array_split(memory, 4))
    own_mb, resident_mb = memory.sum(axis=1).max(axis=0)
    latencies_s = [turn.latency_s for turn in watcher.seen[PlayedTurn] if turn.latency_s]
    frames_s = [lips.time_s for lips in watcher.seen[Lips]]
    print(f"\n{watcher.progress.turns} turns; microphone: {microphone}")
    print(f"lips at {len(frames_s) / (frames_s[-1] - frames_s[0]):.1f} fps")
    print(f"answer after {np.percentile(latencies_s, [50, 95]).round(3)} s (median, 95%)")
    print(f"cores: {shares.sum():.2f} while listening, {overall:.2f} overall")
    print(f"peak MB: {own_mb:.0f} own + {shared_mb:.0f} libraries; sum of RSS {resident_mb:.0f}")
    print(f"own MB in the second and last quarters: {early.sum():.0f}, {late.sum():.0f}")
    for name, share, before, after in zip(pids, shares, early, late, strict=True):
        print(f"  {name:<20}{share:.3f} cores {before:5.0f} -> {after:.0f} MB")
    assert " 0 lost" in microphone
    assert not faults
    assert not wire.restarts
    assert shares.sum() <= 0.5
    assert own_mb + shared_mb <= 1500
    assert late.sum() < 1.05 * early.sum()


@isolated
def test_all_ports_are_open_within_5_s(tmp_path):
    app = application("sim", {"recorder": recorded(tmp_path)}, ["console"])
    watcher = LightWatcher()
    launched_s = time.time()
    with Launcher(app, watcher) as wire:
        from lallo.wire.network import is_registered

        for module in app.modules:  # each opens its rpc port last
            assert wire.run(partial(is_registered, f"/lallo/{module.name}/rpc"), 120)
        open_s = time.time() - launched_s
        assert wire.run(
            lambda: sum(b.ready for b in watcher.beats.copy().values()) == len(app.modules), 120
        )
        print(f"\nopen after {open_s:.1f} s, ready after {time.time() - launched_s:.1f} s")
    assert open_s < 5
