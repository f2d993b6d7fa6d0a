"""What free play learns, and which of it a saved robot holds."""

from dataclasses import replace

import numpy as np
import pytest

from lallo import api
from lallo.arrays import RATE_HZ
from lallo.game.noticing import IMITATED, REPEATED
from lallo.game.schedule import Trial
from lallo.game.study import Study
from lallo.game.turn import Measures, Reply, Take, Verdict
from lallo.learning.track import MotorTrack
from lallo.msgs.learning import RobotVersion
from lallo.msgs.turn import PlayedTurn
from lallo.records.free_play import FreePlay
from lallo.records.robots import robot_from_bytes
from lallo.records.training_jobs import run_job
from lallo.sim.espeak import speak_word
from lallo.sim.people import person


class Visit:
    """The recorder and the learner, with turns made to measure."""

    def __init__(self, folder):
        self.folder, self.now_s, self._rng = folder, 0.0, np.random.default_rng(0)
        self._play = FreePlay(Study(robot="accumulates"), api.load_robot(), folder)
        self._learn()

    def says(self, word, snr_db=30.0, duration_s=0.5, **changes):
        said = self._said_back(word)
        if self.robot.lexicon.words:
            percept = self.robot.recogniser.recognise(MotorTrack.of(said))
            changes |= {"label": percept.label, "confidence": percept.confidence}
        reply = Reply(0, duration_s, snr_db, measures=Measures(duration_s))
        return self._turn("play", said, reply=reply, is_word=True, **changes)

    def is_invited_with(self, word):
        self._turn("invite", self._said_back(word), robot_end_s=0.5)

    @property
    def takes(self):
        return {word.label: word.count for word in self.robot.lexicon.entries}

    @property
    def saved(self):
        return {word.label: word.count for word in api.load_robot(self.folder).lexicon.entries}

    def _said_back(self, word):
        audio = np.pad(speak_word(person("woman1"), word, "en", self._rng).audio, 4000)
        return api.imitate(self.robot, audio, RATE_HZ).trajectory

    def _turn(self, game, said, **changes):
        self.now_s += 2
        blank = replace(Trial(0, game).turn("", 0), verdict=Verdict("accepted", "speech"))
        self._play.add_turn(
            PlayedTurn(replace(blank, time_s=self.now_s, **changes), Take(said=(said,)))
        )
        self._learn()
        return self._play.progress().recent[-1]

    def _learn(self):
        job = self._play.job()
        self._play.hand_in(version := RobotVersion(job.key, run_job(job)))
        self.robot = robot_from_bytes(version.robot)


@pytest.fixture
def visit(tmp_path):
    return Visit(tmp_path)


def test_what_is_heard_again_and_again_becomes_a_word_that_a_reward_names(visit):
    for word in "water", "stop", "water", "hello":
        visit.says(word)
    assert visit.takes == {}
    assert visit.says("water").verdict.reason == REPEATED
    assert (visit.takes, visit.saved) == ({"#w1": 3}, {})
    visit.says("water", reward="yes", name="water")
    assert (visit.takes, visit.saved) == ({"water": 4}, {"water": 1})


@pytest.mark.parametrize(
    "how",
    [{"snr_db": 8.0}, {"reward": "no"}, {"duration_s": 4.0, "reward": "yes", "name": "talk"}],
    ids=["faint", "refused", "conversation"],
)
def test_some_sounds_teach_nothing_however_often_they_come(visit, how):
    assert [visit.says("water", **how).name for _ in range(3)] == [""] * 3
    assert visit.takes == visit.saved == {}


def test_only_a_prompt_and_like_reply_to_an_invitation_is_an_imitation(visit):
    visit.says("robot", reward="yes", name="robot")
    visit.is_invited_with("robot")
    visit.says("yes")
    visit.is_invited_with("robot")
    visit.now_s += 10
    visit.says("robot")
    assert visit.takes == {"robot": 1}
    visit.is_invited_with("robot")
    assert visit.says("robot").verdict.reason == IMITATED
    assert (visit.takes, visit.saved) == ({"robot": 2}, {"robot": 1})
