"""A robot and a session of each stored format. They must open for ever: never regenerate them."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from lallo import api
from lallo.game.history import amended, played
from lallo.records import robots, study_folder
from lallo.records.curriculum import Curriculum
from lallo.records.erasure import undo
from lallo.records.export import export
from lallo.records.study_folder import StudyFolder
from lallo.sim.people import person
from lallo.sim.speech import speak

HERE = Path(__file__).parent
FIRST = HERE / "format-1"


def test_the_present_formats_have_their_samples():
    assert (HERE / f"format-{robots.FORMAT}" / "robot").is_dir()
    assert (HERE / f"format-{study_folder.FORMAT_VERSION}" / "session").is_dir()


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("word", ["a", "i", "u", "baba"])
def test_a_stored_robot_still_knows_its_caregivers_words(version, word, tmp_path):
    api.save_robot(api.load_robot(HERE / f"format-{version}" / "robot"), tmp_path)
    robot = api.load_robot(tmp_path)
    assert (robot.babbles, robot.lessons) == (1000, 8)
    assert robot.vision_motor.lessons > 1
    spoken = speak(person("woman1", 0), list(word), np.random.default_rng(0)).audio
    assert api.hear(robot, np.pad(spoken, 8000), api.RATE_HZ).label == word


def test_a_robot_of_format_3_keeps_its_words_and_its_own_maps(tmp_path):
    api.save_robot(api.load_robot(HERE / "format-3" / "robot"), tmp_path)
    robot = api.load_robot(tmp_path)
    assert (robot.lexicon.words, robot.voice.f0_hz) == (("mama", "didu"), 270)
    assert robot.track_maps is robot.own_maps
    for word, track in zip(robot.lexicon.names, robot.lexicon.tracks, strict=True):
        assert robot.word_recogniser.recognise(track[2:-2]).label == word
    spoken = speak(person("woman1", 0), list("mama"), np.random.default_rng(1)).audio
    assert api.hear(robot, np.pad(spoken, 8000), api.RATE_HZ).label == "mama"


def test_a_session_of_format_1_opens_whole_and_can_be_changed(tmp_path):
    folder = StudyFolder(shutil.copytree(FIRST / "session", tmp_path / "session"))
    log = folder.log("man1")
    games = [turn.game for turn in played(log.entries)]
    assert games == ["calibrate", "imitate_caregiver", "babble", "test"]
    assert [turn.number for turn in amended(log.entries)] == [0, 1, 3]
    take = log.take(1)
    assert (len(take.audio), len(take.said), len(take.heard)) == (23_040, 1, 1)
    export(folder, tmp_path / "export")
    assert len(list((tmp_path / "export").rglob("*.TextGrid"))) >= 3
    assert api.load_robot(folder.path / "robot").lessons == 2
    undo(folder.path, turn=0)
    robot = api.load_robot(folder.path / "robot")
    assert (robot.lessons, [phoneme.name for phoneme in robot.phonemes]) == (1, ["a"])


def test_a_session_of_format_1_is_found_to_be_up_to_date(tmp_path):
    folder = StudyFolder(shutil.copytree(FIRST / "session", tmp_path / "session"))
    assert Curriculum(folder, "man1").is_learned()
