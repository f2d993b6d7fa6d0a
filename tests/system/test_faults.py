"""A whole session under faults. Each test takes minutes: run them with `pytest -m slow -s`."""

import os
import signal
import time
from pathlib import Path

import pytest
from testbed import descendants, isolated
from watching import Watcher, recorded

from lallo.game.history import played
from lallo.msgs.game import Cue
from lallo.nodes.graph import application
from lallo.records.study_folder import StudyFolder
from lallo.wire.launcher import Launcher

pytestmark = [pytest.mark.slow, pytest.mark.timeout(1800)]


def session(folder):
    return application("sim", {"recorder": recorded(folder)}, ["console"])


def goes_on(wire, watcher):
    turns = watcher.progress.turns
    assert wire.run(lambda: watcher.progress.turns > turns, 180), (watcher.cue, watcher.beats)


def pause_after(watcher, since_s, cause):
    def pauses():
        cues = [cue for cue in watcher.seen[Cue][:] if cue.time_s > since_s]
        return [cue for cue in cues if cue.phase == "paused" and cause in cue.note]

    return watcher.wait_for(pauses, f"pause for {cause}")[0].time_s - since_s


def logged_turns(folder):
    return played(StudyFolder(folder / "study").logs["man1"].entries)


@isolated
def test_each_module_is_killed_in_turn(tmp_path):
    watcher, delays_s = Watcher(), {}
    with Launcher(session(tmp_path), watcher) as wire:
        goes_on(wire, watcher)
        for name in list(wire.processes):
            watcher.wait_for(lambda: watcher.cue.phase == "caregiver", "turn")
            before = logged_turns(tmp_path)
            wire.processes[name].kill()
            killed_s = time.time()
            if name in ("conductor", "console"):  # no cue tells of these, but the launcher does
                assert wire.run(lambda n=name: wire.restarts[n], 60)
                delays_s[name] = time.time() - killed_s
            else:
                delays_s[name] = pause_after(watcher, killed_s, name)
            assert wire.run(lambda n=name, t=killed_s: watcher.beats[n].started_s > t, 180)
            goes_on(wire, watcher)
            assert logged_turns(tmp_path)[: len(before)] == before
            assert wire.restarts[name] == 1
        assert wire.run(lambda: watcher.progress.learned, 180)
        assert not watcher.faults()
    numbers = [turn.number for turn in logged_turns(tmp_path)]
    assert numbers == list(range(len(numbers)))
    assert not descendants()
    print(f"\n{len(numbers)} turns; reported after", {k: round(s, 2) for k, s in delays_s.items()})
    assert max(delays_s.values()) < 2


@isolated
def test_a_session_outlasts_a_lost_name_server_a_stalled_body_and_bad_messages(tmp_path):
    from bad_messages import pester

    from lallo.wire import network

    watcher = Watcher()
    with Launcher(session(tmp_path), watcher) as wire:
        goes_on(wire, watcher)
        ports = set(network.registered())
        [server] = [p for p in descendants() if "yarpserver" in Path(f"/proc/{p}/comm").read_text()]
        os.kill(server, signal.SIGKILL)
        turns = watcher.progress.turns
        watcher.wait_for(lambda: watcher.progress.turns > turns, "turn without a name server")
        assert wire.run(lambda: network.server_answers() and set(network.registered()) >= ports, 60)

        wire.processes["icub_sim"].send_signal(signal.SIGSTOP)  # its camera and its microphone
        pause_after(watcher, time.time(), "")
        time.sleep(5)
        wire.processes["icub_sim"].send_signal(signal.SIGCONT)
        goes_on(wire, watcher)

        for prefix in (*(f"/lallo/{name}" for name in wire.processes), "/microphone", "/icub"):
            pester(prefix)
        pester("/audioPlayerWrapper")
        goes_on(wire, watcher)
        assert all("malformed" in watcher.beats[name].status for name in wire.processes)
        assert not wire.restarts
    assert not descendants()
