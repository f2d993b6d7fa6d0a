"""Heads with other versions of YARP, imitated by a C++ peer.

YARP 3.9's layout is that of its Sound.cpp. YARP 4.0's is 3.12's with a sixth item, the markers.
"""

import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest
from test_module_life import echo
from test_stock_devices import PORTS, doctor
from testbed import compile_peer, isolated, running, wait_for

from lallo.wire.isolation import PrivateYarp

pytestmark = pytest.mark.skipif(not shutil.which("g++"), reason="needs a C++ compiler")


@contextmanager
def head_with(version, folder):
    """Gives the file in which its player tells what it has played."""
    from lallo.wire.network import is_alive, join

    peer = compile_peer(Path(__file__).with_name("other_head.cpp"), folder)
    played = folder / "played.txt"
    with PrivateYarp(), played.open("w") as file, running("env", peer, version, stdout=file):
        join()
        wait_for(lambda: is_alive(PORTS.speaker), "the head")
        yield played


@isolated
def test_sound_passes_both_ways_in_the_layout_of_yarp_4(tmp_path):
    with head_with("4.0", tmp_path) as played:
        with echo("--speaker_yarp", 4):
            whole = "played 1920 x 2 at 48000 Hz, 3840 as sent"
            wait_for(lambda: played.read_text().count(whole) >= 3, "three sounds")
        layout = doctor("--silent")[1]["sound layout"]
    assert (layout["result"], "--speaker-yarp 4" in layout["cure"]) == ("FAIL", True)


@isolated
def test_the_doctor_names_a_yarp_that_is_too_old(tmp_path):
    with head_with("3.9", tmp_path):
        rows = doctor("--silent")[1]
    assert "from YARP 3.9" in rows["format of sound"]["found"]
    assert "microphone rate" not in rows
