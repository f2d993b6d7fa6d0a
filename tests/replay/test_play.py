"""lallo play, with a simulated visitor."""

import pytest

from lallo import api
from lallo.cli import play
from lallo.errors import LalloError
from lallo.game.turn import PlayedTurn
from lallo.nodes.graph import application
from lallo.sim.caregiver import Caregiver
from lallo.wire.in_process import InProcess

NO_CAMERA = ["icub_sim.fps=0"]


def test_rewards_teach_words_and_only_the_asked_for_robot_is_written(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    api.save_robot(api.load_robot(), start := tmp_path / "start")
    play.main("sim", start, tmp_path / "kept", minutes=0.8, setting=NO_CAMERA, fast=True)
    robot = api.load_robot(tmp_path / "kept")
    assert robot.lexicon.rewards == robot.lessons >= 3
    assert {path.name for path in tmp_path.rglob("*")} == {
        *("start", "kept", "robot.json", "robot.safetensors")
    }
    with pytest.raises(LalloError, match="already a robot"):
        play.main("sim", start, tmp_path / "kept", minutes=0.1, fast=True)


def test_a_visitor_who_ignores_the_reward_is_answered_and_teaches_nothing(tmp_path, monkeypatch):
    def speak_on(self, cue, now_s):
        return self._reply(cue, "attentive", now_s)

    # They speak whenever the robot has finished, and follow no other cue after the first.
    see = Caregiver.see
    monkeypatch.setattr(Caregiver, "_reward", speak_on)
    monkeypatch.setattr(
        Caregiver,
        "see",
        lambda self, cue, now_s: (
            () if cue.phase == "caregiver" and cue.turn else see(self, cue, now_s)
        ),
    )
    api.save_robot(api.load_robot(), tmp_path)
    recorder = {"robot": str(tmp_path), "save_robot": str(tmp_path)}
    with InProcess(application("sim", {"recorder": recorder, "icub_sim": {"fps": 0}})) as world:
        turns = world.tap(PlayedTurn)
        assert world.run(lambda: len(turns) >= 6, 40)
    assert all(played.turn.attempts == 1 and played.turn.latency_s < 0.35 for played in turns)
    assert api.load_robot(tmp_path).lexicon.names == ()
