"""The console's guards, and its node, with no browser."""

import json
import socket
import subprocess
import sys

import httpx
import numpy as np
import pytest

from lallo.console.address import TOKEN_VARIABLE, open_console
from lallo.console.node import ConsoleNode, ConsoleSettings
from lallo.errors import LalloError
from lallo.learning.training import rename
from lallo.msgs.game import Amendment, Command, Cue, Reward, Room
from lallo.msgs.health import Heartbeat
from lallo.msgs.learning import Progress, RobotVersion
from lallo.msgs.speech import Speaking
from lallo.records.robots import robot_bytes
from lallo.voice.trajectory import through

PAUSE = {"action": "pause"}
WAITING = Cue(12.3, "P07", 4, 1, "imitate_caregiver", "reward", "a", "")
YES = {"action": "reward", "cue_s": 12.3, "approved": True, "source": "key"}


@pytest.fixture
def node():
    node = ConsoleNode(ConsoleSettings(modules=("conductor", "mfcc")))
    node.start(0.0)
    node.receive(Progress('{"robot": "fresh"}', "P07", ("features", "audio")), 0.0)
    node.receive(WAITING, 0.0)
    yield node
    node.close()


@pytest.fixture
def web(node):
    with httpx.Client(base_url=node.url, trust_env=False, timeout=60) as client:
        yield client


def first_event(web, url="events"):
    with web.stream("GET", url) as stream:
        line = next(line for line in stream.iter_lines() if line.startswith("data: "))
    return json.loads(line.removeprefix("data: "))


def test_nothing_is_served_or_done_without_the_token(node, web):
    root = node.url.rsplit("/", 2)[0]
    for prefix in (root, f"{root}/wrong", f"{root}/é", node.url[:-2]):
        for path in ("", "events", "vowels", "operator.js"):
            assert web.get(f"{prefix}/{path}").status_code == 403
        assert web.post(f"{prefix}/orders", json=PAUSE).status_code == 403
    assert node.tick(1.0) == []
    assert web.get(node.url.rstrip("/"), follow_redirects=True).status_code == 200


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://other.test"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Host": "other.test"},
        {"Host": "localhost.other.test", "Origin": "http://localhost.other.test"},
    ],
)
def test_other_origins_and_hosts_are_refused_even_with_the_token(node, web, headers):
    assert web.get("", headers=headers).status_code == 403
    assert web.post("orders", json=PAUSE, headers=headers).status_code == 403
    assert node.tick(1.0) == []


def test_requests_become_messages(node, web):
    for request in (
        PAUSE,
        YES | {"name": "/ɛ/"},
        {"action": "undo", "participant": "P07", "turn": 3},
        {"action": "name", "old": "#3", "new": "e\u0303"},
    ):
        assert web.post("orders", json=request).status_code == 204
    assert node.tick(1.0) == [
        Command("pause"),
        Reward("P07", 4, 1, True, "ɛ", "key"),
        Amendment("undo", "P07", 3),
        Amendment("name", "P07", 0, "#3", "\u1ebd"),
    ]


def test_a_late_press_cannot_reward_the_same_turn_played_again(node, web):
    node.receive(Cue(15.0, "P07", 4, 1, "imitate_caregiver", "reward", "a", ""), 1.0)
    assert web.post("orders", json=YES).status_code == 409
    assert node.tick(1.0) == []


def test_bad_requests_are_refused_and_do_nothing(node, web):
    for body, status in (
        (b"", 400),
        (b"\xff", 400),
        (b'{"action": "keep", "participant": "P07", "turn": 1}', 400),
        (b'{"action": "undo", "participant": "P07", "turn": 99999999999999999999}', 400),
        (json.dumps({"action": "name", "old": "a", "new": "x" * 41}), 400),
        (json.dumps({"action": "name", "old": "a", "new": " "}), 409),
        (json.dumps(YES | {"name": "#1"}), 409),
        (b" " * 5000, 413),
    ):
        assert web.post("orders", content=body).status_code == status, body
    assert web.get("server.py").status_code == 404
    assert node.tick(1.0) == []


def test_the_participant_can_reward_and_nothing_else(node, web):
    theirs = str(web.get("participant", follow_redirects=True).url)
    assert node.url.split("/")[-2] not in theirs
    assert set(first_event(web, f"{theirs}events")) == {"cue", "face", "countdown", "mouth"}
    for path in ("vowels", "operator.html"):
        assert web.get(theirs + path).status_code == 404
    assert web.post(f"{theirs}orders", json=PAUSE).status_code == 400
    assert web.post(f"{theirs}orders", json=YES).status_code == 204
    assert node.tick(1.0) == [Reward("P07", 4, 1, True, "", "key")]


def test_a_silent_conductor_is_shown_within_two_seconds_and_its_cue_is_withdrawn(node, web):
    node.receive(Heartbeat("conductor", 10.0, 0.0, True, "fine"), 10.0)
    assert first_event(web)["cue"]["phase"] == "reward"
    node.receive(Heartbeat("mfcc", 11.7, 0.0, True, "fine"), 11.7)
    panels = first_event(web)
    assert [row[:2] for row in panels["health"]] == [["conductor", "silent"], ["mfcc", "running"]]
    assert (panels["cue"]["phase"], panels["cue"]["card"]) == ("paused", "")
    assert panels["session"]["note"] == "no heartbeat from conductor"


def test_the_tract_moves_with_the_sound(node, web):
    closing = through([[0, 0, 0, 0, 2, 0], [0, 0, 0, 0, -3, 0]], [0, 1])
    node.receive(Room(True, delay_s=2.0), 0.0)
    node.receive(Speaking(1, 10.0, closing, np.zeros(0)), 10.0)
    gaps_cm = []
    for now_s in (12.0, 12.5, 13.0):
        node.tick(now_s)
        inner, outer = first_event(web)["tract"]
        gaps_cm.append(outer[-1][1] - inner[-1][1])
    assert gaps_cm[0] > gaps_cm[1] > gaps_cm[2] == 0


def test_a_token_from_the_environment_is_neither_logged_nor_sent(monkeypatch, caplog):
    monkeypatch.setenv(TOKEN_VARIABLE, "a-token-for-this-test")
    listener, token, url = open_console()
    with listener:
        assert listener.getsockname()[0] == "127.0.0.1"
        node = ConsoleNode(ConsoleSettings(socket_fd=listener.fileno()))
        node.start(0.0)
        assert httpx.get(url, trust_env=False, timeout=60).status_code == 200
        node.close()
    assert token not in caplog.text + node.status() + repr(node.settings)


def test_bad_addresses_get_one_line(monkeypatch):
    listener, _, _ = open_console()
    with listener, pytest.raises(LalloError, match="already in use"):
        open_console(listener.getsockname()[1])
    with socket.socket() as unbound:
        node = ConsoleNode(ConsoleSettings(socket_fd=unbound.fileno()))
        with pytest.raises(LalloError, match="not a socket on 127"):
            node.start(0.0)
        node.close()
    monkeypatch.setenv(TOKEN_VARIABLE, "short")
    with pytest.raises(LalloError, match="16 to 200"):
        open_console()


def test_no_heavy_library_is_imported_before_the_ports_open():
    code = "import sys, lallo.console.node, lallo.nodes.laptop; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    heavy = {"uvicorn", "starlette", "numba", "scipy", "torch", "cv2", "av", "sounddevice"}
    assert not heavy & set(loaded.stdout.split())


def test_an_unnamed_consonant_is_offered_and_can_be_named(node, web, knowing):
    robot = knowing("da", "")
    node.receive(RobotVersion("first", robot_bytes(robot)), 0.0)
    *vowels, consonant = web.get("vowels").json()["phonemes"]
    assert [len(one["centre"]) for one in (*vowels, consonant)] == [1, 1, 1, 0]

    web.post("orders", json={"action": "name", "old": consonant["label"], "new": "d"})
    assert node.tick(1.0) == [Amendment("name", "P07", 0, consonant["label"], "d")]
    node.receive(RobotVersion("second", robot_bytes(rename(robot, consonant["label"], "d"))), 1.0)
    assert web.get("vowels").json()["phonemes"][-1]["label"] == "d"
