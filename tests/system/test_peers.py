"""YARP's tools, and a C++ program made from our Thrift file, as the peers of a module."""

import os
import shutil
import subprocess
from importlib.resources import files
from pathlib import Path

import numpy as np
import pytest
from probes import Body, Ping, Version, echoing
from testbed import PATIENCE_S, compile_peer, host, isolated, running, tool, wait_for
from watching import Watcher

from lallo.hearing.frontend import FrontEnd
from lallo.msgs.body import EyeImage, MicrophoneSound
from lallo.wire.isolation import PrivateYarp
from lallo.wire.launcher import Launcher


@pytest.mark.skipif(not shutil.which("g++"), reason="needs a C++ compiler")
@isolated
def test_a_generated_cpp_peer_exchanges_messages_with_a_node(tmp_path):
    thrift = files("lallo") / "msgs" / "lallo.thrift"
    tool("yarpidl_thrift", "--gen", "yarp:include_prefix", "--out", tmp_path, thrift)
    folder = next(tmp_path.rglob("Audio.cpp")).parent
    used = ("Array", "Audio", "Frames", "Features", "Heartbeat")
    sources = [*(folder / f"{name}.cpp" for name in used), Path(__file__).with_name("peer.cpp")]
    (tmp_path / "all.cpp").write_text("".join(f'#include "{path}"\n' for path in sources))
    peer = compile_peer(tmp_path / "all.cpp", tmp_path)

    watcher = Watcher()
    with PrivateYarp(), host(watcher), running("lallo", "node", "mfcc"):
        watcher.wait_for(lambda: "mfcc" in watcher.beats and watcher.beats["mfcc"].ready, "mfcc")
        printed = subprocess.check_output([peer], text=True, timeout=PATIENCE_S)

    module, ready, coefficients, f0_hz, last = printed.split()[-5:]
    frames = FrontEnd().push((np.arange(8000) % 80 / 400 - 0.1).astype(np.float32))
    assert (module, ready, coefficients) == ("mfcc", "1", "12")
    assert float(f0_hz) == pytest.approx(200, abs=2)
    assert float(last) == pytest.approx(frames.mfcc[-1, -1], abs=1e-3)


@isolated
def test_yarp_read_and_the_data_dumper_understand_our_ports(tmp_path):
    from lallo.wire import network

    os.chdir(tmp_path)
    body = Body()
    with (
        Launcher(echoing(), body) as wire,
        running("yarpdatadumper", "--name", "/pongs", "--dir", "pongs"),
        running("yarpdatadumper", "--name", "/sounds", "--dir", "sounds", "--txTime"),
        running("yarpdatadumper", "--name", "/images", "--dir", "images", "--type", "image"),
    ):
        wait_for(lambda: body.ready("echo"), "the echo")
        wire.send(Version(41))
        port = "/lallo/listener/version:o"
        with running("yarp", "read", "...", port, stdout=subprocess.PIPE) as late_reader:
            assert late_reader.stdout.readline() == "41\n"

        for port, dumper in (("pong", "/pongs"), ("speaker", "/sounds"), ("overlay", "/images")):
            link = (f"/lallo/echo/{port}:o", dumper, "tcp")
            wait_for(lambda link=link: network.connect(*link), dumper)
        rgb = np.arange(5 * 3 * 3, dtype=np.uint8).reshape(3, 5, 3)
        wire.send(Ping(7, "olá", np.array([0.5, 2.0], np.float32)))
        wire.send(MicrophoneSound(1.0, 8000, np.array([[1, 2, 3], [4, 5, 6]], np.int16)))
        wire.send(EyeImage(1.0, rgb))
        wait_for(lambda: len({type(message) for message in body.heard}) == 4, "the echoes")
        wire.run(limit_s=1.0)

    assert "(float32 (2) (0.5 2.0) {})" in Path("pongs/data.log").read_text()
    assert " 1.000000 3 2 2 8000 (1 2 3 4 5 6)" in Path("sounds/data.log").read_text()
    assert Path("images/00000000.ppm").read_bytes().endswith(rgb.tobytes())
