"""The robot's head on one host and the rest on another, joined by a link with 20 ms of delay.

Each host is a network namespace of the test's own, with its own yarprun. The head cannot see the
desk's folder, and both of its clocks, the time of day and the monotonic one, are an hour ahead.
The test needs root, iproute2, vde-switch, vde-wirefilter and faketime.
"""

import os
import shutil
import socket
import subprocess
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from testbed import descendants, host, isolated, running, wait_for
from watching import Watcher, manage, recorded

from lallo.msgs.turn import PlayedTurn
from lallo.nodes.site import Site, site_application
from lallo.wire.isolation import PrivateYarp
from lallo.wire.yarpmanager import application_xml

DESK, HEAD = "10.77.0.1", "10.77.0.2"
ON_HEAD = ("icub_sim", "microphone", "mouth", "learner", "recognizer")
"""The last two make the robot's versions cross the link, in both directions."""
TOOLS = ("ip", "unshare", "vde_switch", "wirefilter", "faketime")
AHEAD_S = 3600


def shell(script):
    subprocess.run(["sh", "-ec", script], check=True)


@pytest.mark.slow
@pytest.mark.timeout(900)
@pytest.mark.skipif(
    os.geteuid() or not all(map(shutil.which, TOOLS)), reason=f"needs root, {TOOLS}"
)
@isolated
def test_a_session_runs_across_two_hosts(tmp_path):
    from lallo.wire import network

    site = Site("desk", dict.fromkeys(ON_HEAD, "head"))
    app = site_application(site, "sim", recorded(tmp_path))
    (tmp_path / "app.xml").write_text(application_xml(replace(app, name="two"), ""))
    watcher, switch = Watcher(), tmp_path / "switch"
    with PrivateYarp(DESK):
        shell(f"ip tuntap add desk mode tap; ip addr add {DESK}/24 dev desk; ip link set desk up")
        shell("ip tuntap add head mode tap")
        hub = running(
            "vde_switch", "--hub", "--tap", "desk", "--sock", switch, stdin=subprocess.PIPE
        )
        delay = running("wirefilter", "-v", f"{switch}:tap://head", "-d", 20, stdin=subprocess.PIPE)
        configuration = next(Path(os.environ["YARP_CONFIG_HOME"]).glob("*.conf"))
        boot = f"""
            mount -t tmpfs none {tmp_path}; mkdir {tmp_path}/yarp; cd {tmp_path}/yarp
            echo '{configuration.read_text().strip()}' > {configuration.name}
            echo unshared; read moved
            ip link set lo up; ip addr add {HEAD}/24 dev head; ip link set head up
            export $(faketime -m -f +{AHEAD_S} env | grep -e ^LD_PRELOAD= -e ^FAKETIME=)
            export FAKETIME_DONT_FAKE_MONOTONIC=1 FAKETIME_FORCE_MONOTONIC_FIX=0
            unset YARP_IP; YARP_CONFIG_HOME=$PWD exec yarprun --server /head >/dev/null
        """
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        apart = "--net", "--mount", "--time", "--monotonic", AHEAD_S
        with hub, running("unshare", *apart, "sh", "-ec", boot, **pipes) as head:
            wait_for((switch / "ctl").exists, "the switch")
            with delay as wire, running("yarprun", "--server", "/desk"), host(watcher):
                head.stdout.readline()
                wait_for(lambda: holds_tap(wire.pid), "wirefilter")
                shell(f"ip link set head netns {head.pid}")
                head.stdin.write("\n")
                wait_for(lambda: network.is_alive("/head") and network.is_alive("/desk"), "yarprun")
                before, trip_s = (
                    len(descendants()),
                    round_trip_s(network.yarp.Network.queryName("/head")),
                )

                manage(tmp_path / "app.xml", "--run")
                watcher.wait_for(lambda: watcher.progress.turns >= 20, "20 turns", 600)
                turns, faults = watcher.seen[PlayedTurn][:], watcher.faults()
                microphone = watcher.beats["microphone"].status
                apart_s = watcher.beats["mouth"].started_s - watcher.beats["mfcc"].started_s
                manage(tmp_path / "app.xml", "--stop")
                wait_for(lambda: len(descendants()) <= before, "the modules to end")

    accepted = sum(turn.verdict.outcome == "accepted" for turn in turns)
    rewarded = sum(turn.reward == "yes" for turn in turns)
    latency_s = np.median([turn.latency_s for turn in turns if turn.latency_s])
    print(f"\nround trip {trip_s:.3f} s; {accepted} of {len(turns)} accepted, {rewarded} rewarded")
    print(f"median answer after {latency_s:.3f} s; microphone: {microphone}")
    assert trip_s > 0.039
    assert apart_s == pytest.approx(AHEAD_S, abs=120)
    assert accepted >= 0.85 * len(turns)
    assert 0.15 < latency_s < 1
    assert rewarded
    assert " 0 lost" in microphone
    assert not faults


def round_trip_s(contact):
    def once():
        began_s = time.monotonic()
        socket.create_connection((contact.getHost(), contact.getPort())).close()
        return time.monotonic() - began_s

    return min(once() for _ in range(3))


def holds_tap(pid):
    return any("iff:\thead" in info.read_text() for info in Path(f"/proc/{pid}/fdinfo").iterdir())
