"""lallo play, with a simulated visitor."""

import csv

import numpy as np
import pytest

from lallo import api
from lallo.cli import play
from lallo.cli.reproduce import play as reproduce
from lallo.errors import LalloError
from lallo.experiments.play import hour
from lallo.experiments.play.null_sink import null_sink_obstacle
from lallo.msgs.lips import Lips
from lallo.msgs.turn import PlayedTurn
from lallo.nodes.graph import application
from lallo.wire.in_process import InProcess
from lallo.wire.isolation import private_yarp_obstacle

NO_CAMERA = ["icub_sim.fps=0"]


def test_rewards_teach_words_and_only_the_asked_for_robot_is_written(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    api.save_robot(api.load_robot(), start := tmp_path / "start")
    play.main("sim", start, tmp_path / "kept", minutes=1, setting=NO_CAMERA, fast=True)
    robot = api.load_robot(tmp_path / "kept")
    assert robot.lexicon.rewards == robot.lessons >= 3
    assert {path.name for path in tmp_path.rglob("*")} == {
        *("start", "kept", "robot.json", "robot.safetensors")
    }
    with pytest.raises(LalloError, match="already a robot"):
        play.main("sim", start, tmp_path / "kept", minutes=0.1, fast=True)


def test_left_alone_it_speaks_first_and_less_often_with_nobody_there(tmp_path):
    api.save_robot(api.load_robot(), tmp_path)
    body = {"fps": 0, "rate_hz": 16_000, "channels": 1, "words": ["stop"], "leaves": 1}

    def gaps_s(is_seen):
        app = application("sim", {"recorder": {"robot": str(tmp_path)}, "icub_sim": body})
        with InProcess(app) as world:
            turns = world.tap(PlayedTurn)
            while world.now_s < 70:
                world.send(Lips(world.now_s, found=is_seen))
                world.run(limit_s=1)
        assert {played.turn.game for played in turns} == {"invite"}  # it never answers itself
        return np.diff([15, *(played.turn.time_s for played in turns)])

    assert gaps_s(is_seen=True) == pytest.approx([10, 20], abs=2)
    assert gaps_s(is_seen=False) == pytest.approx([40], abs=2)


def test_in_a_crowd_and_an_echo_it_learns_only_from_the_visitor(data):
    figures = {name: (v, n) for name, v, n in hour.long_play(None, "reporting", 1.5)}
    stray, lessons = figures["lessons from the background or from itself"]
    assert stray == 0 < lessons


@pytest.mark.slow
@pytest.mark.parametrize("part", ["visitor", "laptop"])
def test_a_visitor_teaches_five_words_in_five_minutes(data, tmp_path, part):
    if obstacle := private_yarp_obstacle() or (part == "laptop" and null_sink_obstacle()):
        pytest.skip(obstacle)
    reproduce.main(part, out=tmp_path / "figures.csv")
    with (tmp_path / "figures.csv").open() as file:
        figures = {row["measure"]: float(row["value"]) for row in csv.DictReader(file)}
    assert figures["words taught"] == 5
    assert figures["new takes named, %"] >= 80
