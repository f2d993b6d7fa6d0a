"""A module on a real YARP network: starting, dying, and meeting bad company."""

import ctypes
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from probes import Body, Listener, Ping, Pong, Version, echoing
from testbed import PATIENCE_S, descendants, host, isolated, lallo, tool, wait_for

from lallo.msgs.body import LipOverlay, MicrophoneSound, SpeakerSound
from lallo.wire.children import spawn, stop
from lallo.wire.isolation import PrivateYarp, enter_private_network
from lallo.wire.launcher import Launcher

ECHO = [sys.executable, "-P", "-m", "lallo", "node", "probes:Echo"]


@contextmanager
def echo(*options):
    process = spawn([*ECHO, *map(str, options)])
    try:
        yield process
    finally:
        stop([process])


def answered(wire, listener, number):
    wire.send(Ping(number))
    wait_for(lambda: any(pong.number == number for pong in listener.of(Pong)), f"pong {number}")


def versions(listener):
    return [pong.number for pong in listener.of(Pong) if pong.text == "version"]


@isolated
def test_modules_start_in_any_order_and_relink_after_kill_9():
    from lallo.wire import network

    with PrivateYarp(), echo() as first:
        network.join()
        wait_for(lambda: "running" in str(network.ask("/lallo/echo/rpc", ["status"])), "the echo")
        body = Body()
        with host(body) as wire:
            answered(wire, body, 1)
            wire.send(Version(7))
            wait_for(lambda: versions(body) == [7], "the version")
            first.kill()
            first.wait()
            killed_s = time.time()
            with echo(), echo("--name", "/lallo/second"):
                wait_for(lambda: body.ready("echo", "second", after_s=killed_s), "both echoes")
                wire.send(MicrophoneSound(0.0, 16000, np.ones((1, 9), np.int16)))
                wait_for(lambda: len(body.of(SpeakerSound)) == 2, "the robot's own ports")
                answered(wire, body, 2)
                assert versions(body) == [7, 7, 7]


@isolated
def test_links_outlive_the_name_server_and_mend_themselves():
    from lallo.wire import network

    listener = Listener()
    with PrivateYarp() as server, host(listener) as wire, echo() as first:
        wait_for(lambda: listener.ready("echo"), "the echo")
        server.stop_server()
        answered(wire, listener, 1)
        server.start_server()
        wait_for(lambda: network.is_registered("/lallo/echo/rpc"), "its names to come back")
        stop([first])
        stopped_s = time.time()
        with echo():
            wait_for(lambda: listener.ready("echo", after_s=stopped_s), "a new echo")
            answered(wire, listener, 2)
            link = ("/lallo/listener/ping:o", "/lallo/echo/ping:i")
            tool("yarp", "disconnect", *link)
            wait_for(lambda: link[0] in network.sources_of(link[1]), "the link to be mended")
            answered(wire, listener, 3)


@isolated
def test_a_frozen_reader_does_not_hold_up_the_others():
    listener = Listener()
    with PrivateYarp(), host(listener) as wire, echo(), echo("--name", "/lallo/ice") as frozen:
        wait_for(lambda: listener.ready("echo", "ice"), "both echoes")
        frozen.send_signal(signal.SIGSTOP)
        for number in range(30):
            wire.send(Ping(number, blob=bytes(2**20)))
        wait_for(lambda: len(listener.of(Pong)) == 30, "the other echo's answers")
        frozen.send_signal(signal.SIGCONT)

        def both_answer():
            wire.send(Ping(number := time.time_ns()))
            time.sleep(0.5)
            return [pong.number for pong in listener.of(Pong)].count(number) == 2

        wait_for(both_answer, "the thawed echo")


@isolated
def test_bad_messages_on_every_port_are_dropped_and_counted():
    from bad_messages import pester

    body = Body()
    with Launcher(echoing(), body) as wire:
        wait_for(lambda: body.ready("echo"), "the echo")
        pester("/lallo/echo")
        answered(wire, body, 1)
        wait_for(lambda: "malformed" in body.beats("echo")[-1].status, "the count")
        assert len(body.of(Pong)) == 1
        assert not body.of(SpeakerSound) + body.of(LipOverlay)
        assert wire.processes["echo"].poll() is None


@isolated
def test_nan_from_a_peer_is_dropped_and_named():
    body = Body()
    with Launcher(echoing(), body) as wire:
        wait_for(lambda: body.ready("echo"), "the echo")
        tool("yarp", "write", "...", "/lallo/echo/ping:i", stdin="1 a (float32 (1) (inf) {}) {}\n")
        wire.send(Ping(2, values=np.full(1000, np.nan, np.float32)))
        wire.send(MicrophoneSound(np.nan, 16000, np.ones((1, 9), np.int16)))
        answered(wire, body, 3)
        wait_for(lambda: "2 malformed" in body.beats("echo")[-1].status, "the count")
        assert "ping:i: values: expected a finite number" in body.beats("echo")[-1].status
        assert [pong.number for pong in body.of(Pong)] == [3]
        # A sound is still of use without its Stamp, and gets the time of its arrival.
        [sound] = wait_for(lambda: body.of(SpeakerSound), "the sound")
        assert abs(sound.time_s - time.time()) < PATIENCE_S


@isolated
def test_yarps_tools_talk_to_a_module_which_then_ends_cleanly(tmp_path):
    from lallo.wire import network

    context = tmp_path / "contexts" / "lab"
    context.mkdir(parents=True)
    (context / "site.ini").write_text('// ours\ngreeting "bom dia"\nnumbers (1 2)\nname /wrong\n')
    os.environ["YARP_DATA_DIRS"] = str(tmp_path)
    listener = Listener()
    options = ("--context", "lab", "--from", "site.ini", "--name", "/lallo/echo")
    with PrivateYarp(), host(listener), echo(*options) as process:
        wait_for(lambda: listener.ready("echo"), "the echo")
        replies = tool("yarp", "rpc", "/lallo/echo/rpc", stdin="help\nstatus\ngreet\ndance\n")
        for expected in (
            "greet: Send the greeting.",
            "running (no link to /microphone/audio:o or",
            "[fail]",
        ):
            assert expected in replies
        for number, carrier in enumerate(("tcp", "text")):
            ping = f"{number} typed (float32 (2) (0.5 1.5) {{}}) {{1 2}}\n"
            tool("yarp", "write", "...", f"{carrier}://lallo/echo/ping:i", stdin=ping)
        wait_for(lambda: len(listener.of(Pong)) == 3, "three answers")
        greeting, *typed = listener.of(Pong)
        assert (greeting.number, greeting.text) == (3, "bom dia")
        assert [(p.values.tolist(), p.blob) for p in typed] == 2 * [([0.5, 1.5], b"\1\2")]

        twin = lallo("node", "probes:Echo")
        assert (twin.returncode, twin.stderr.count("\n")) == (1, 1)
        assert "already running" in twin.stderr

        assert "[ok]" in tool("yarp", "rpc", "/lallo/echo/rpc", stdin="quit\n")
        assert process.wait(PATIENCE_S) == 0
        stopped_s = time.time()
        with echo() as process:
            wait_for(lambda: listener.ready("echo", after_s=stopped_s), "a new echo")
        assert process.returncode == 0  # after SIGTERM
        assert not [name for name in network.registered() if "echo" in name]


@isolated
def test_a_module_ends_whichever_of_its_threads_gets_the_sigterm():
    """A thread that is starting another, as YARP does for each caller, can take it first."""
    listener = Listener()
    with PrivateYarp(), host(listener), echo() as process:
        wait_for(lambda: listener.ready("echo"), "the echo")
        _, ports_thread, *_ = sorted(
            int(t.name) for t in Path(f"/proc/{process.pid}/task").iterdir()
        )
        assert ctypes.CDLL(None).tgkill(process.pid, ports_thread, int(signal.SIGTERM)) == 0
        assert process.wait(PATIENCE_S) == 0


AN_HOUR_AHEAD = """
import time
from lallo.cli.main import main
time.time = lambda true=time.time: true() + 3600
main()
"""


@isolated
def test_modules_keep_the_conductors_time_also_when_it_moves_to_another_host():
    def ahead_s():
        return listener.beats("echo")[-1].time_s - time.time()

    listener, name = Listener(), ("--name", "/lallo/conductor")
    with PrivateYarp(), host(listener), echo():
        wait_for(lambda: listener.ready("echo"), "the echo")
        keeper = spawn([sys.executable, "-c", AN_HOUR_AHEAD, "node", "probes:Echo", *name])
        wait_for(lambda: 3599.95 < ahead_s() < 3600.05, "the conductor's time")
        stop([keeper], grace_s=0)
        with echo(*name):
            wait_for(lambda: abs(ahead_s()) < 0.05, "the new conductor's time")


@isolated
def test_users_mistakes_get_one_line(tmp_path):
    with PrivateYarp() as server:
        server.stop_server()
        for arguments, cause in [
            (["probes:Echo"], "Start 'yarpserver'"),
            (["probes:Echo", "--numbers", "x"], "setting 'numbers.0'"),
            (["probes:Echo", "--colour", "red"], "Its settings are: greeting"),
            (["probes:Echo", "--from", tmp_path / "absent.ini"], "absent.ini is neither"),
            (["nose"], "Choose from: "),
        ]:
            result = lallo("node", *arguments)
            assert (result.returncode, result.stderr.count("\n")) == (1, 1), result.stderr
            assert cause in result.stderr


PARENT = """
from probes import Listener, echoing
from lallo.wire.launcher import Launcher
listener = Listener()
with Launcher(echoing(), listener) as wire:
    wire.run(lambda: listener.ready("echo"))
    wire.processes["echo"].kill()
    killed_s = wire.now_s
    wire.run(lambda: listener.ready("echo", after_s=killed_s))
    print(wire.restarts["echo"], flush=True)
    wire.run()
"""


@isolated
def test_the_launcher_restarts_a_module_and_leaves_nothing_when_killed():
    with subprocess.Popen([sys.executable, "-c", PARENT], stdout=subprocess.PIPE) as parent:
        try:
            assert parent.stdout.readline() == b"1\n"
            assert len(descendants(parent.pid)) == 3  # the third removes the network's folder
        finally:
            parent.kill()
    wait_for(lambda: not descendants(), "the name server and the echo to end")


@isolated
def test_a_private_network_is_cut_off_but_keeps_a_socket_from_before():
    with socket.create_server(("127.0.0.1", 0)) as console:
        outside = socket.socket()
        enter_private_network()
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection(console.getsockname())
        outside.connect(console.getsockname())
        assert console.accept()[1] == outside.getsockname()
