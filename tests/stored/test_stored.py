"""A robot and a session of each stored format. They must open for ever: never regenerate them."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy

from lallo import api
from lallo.game.history import amended, played
from lallo.records import migration, robots, study_folder
from lallo.records.curriculum import Curriculum
from lallo.records.erasure import undo
from lallo.records.export import export
from lallo.records.study_folder import StudyFolder
from lallo.records.training_jobs import present_robot
from lallo.sim.people import person
from lallo.sim.speech import speak
from lallo.voice.coarticulation import place_of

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


@pytest.mark.parametrize("version", [1, 2])
def test_a_migrated_robot_keeps_every_name_position_and_count(version):
    folder = HERE / f"format-{version}" / "robot"
    robot, summary = api.load_robot(folder), json.loads((folder / "robot.json").read_bytes())
    for key, entries in (("phonemes", robot.phonemes), ("consonants", robot.consonants.phonemes)):
        stored = {one["id"]: one for one in summary[key]}
        assert {e.id: (e.name, e.count) for e in entries} == {
            number: (one["name"], one["count"]) for number, one in stored.items()
        }
        for entry in entries:
            if key == "phonemes":
                assert entry.position == pytest.approx(stored[entry.id]["position"], abs=0.005)
            else:
                assert place_of(entry.position) == place_of(stored[entry.id]["position"])
                assert entry.gesture.kind == stored[entry.id]["kind"]


def test_two_old_spellings_of_a_name_become_one_entry():
    arrays = safetensors.numpy.load_file(HERE / "format-2" / "robot" / robots.ROBOT_FILE)
    values = json.loads(arrays.pop("lallo.json").tobytes())["values"]
    spellings = {"a": "ˈɑ", "i": "i:", "u": "iː"}
    values["robot.cluster.names"] = [spellings.get(n, n) for n in values["robot.cluster.names"]]
    robot = migration.with_lexicon(api.load_robot(), arrays | values)
    assert sorted(vowel.label for vowel in robot.phonemes) == ["iː", "ɑ"]


def test_a_robot_of_format_3_keeps_its_words_and_its_own_maps(tmp_path):
    api.save_robot(api.load_robot(HERE / "format-3" / "robot"), tmp_path)
    robot = api.load_robot(tmp_path)
    assert (robot.lexicon.words, robot.voice.f0_hz) == (("mama", "didu"), 270)
    assert robot.sound_motor.network is robot.sound_motor.own
    for word in robot.lexicon.of_kind("word"):
        assert robot.recogniser.recognise(word.said[0][2:-2]).label == word.label
    spoken = speak(person("woman1", 0), list("mama"), np.random.default_rng(1)).audio
    assert api.hear(robot, np.pad(spoken, 8000), api.RATE_HZ).label == "mama"


def test_a_robot_of_format_4_keeps_its_vowels_consonants_and_words():
    robot = api.load_robot(HERE / "format-4" / "robot")
    assert [entry.label for entry in robot.lexicon.entries] == [*"aiub", "dumi"]
    for word in ("a", "i", "u", "baba", "dumi"):
        spoken = speak(person("man2", 0), list(word), np.random.default_rng(1)).audio
        assert api.hear(robot, np.pad(spoken, 8000), api.RATE_HZ).label == word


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
    track = np.loadtxt(tmp_path / "export/man1/man1_00001.csv", delimiter=",", skiprows=1)
    assert track[:, 2:8] == pytest.approx(take.said[0].positions[:, :6], abs=1e-3)
    assert api.load_robot(folder.path / "robot").lessons == 2
    undo(folder.path, turn=0)
    robot = api.load_robot(folder.path / "robot")
    assert (robot.lessons, [phoneme.name for phoneme in robot.phonemes]) == (1, ["a"])


def test_a_session_of_format_1_relearns_from_its_log(tmp_path):
    folder = StudyFolder(shutil.copytree(FIRST / "session", tmp_path / "session"))
    assert not Curriculum(folder, "man1").is_learned()
    robot = present_robot(Curriculum(folder, "man1"))
    assert (robot.lessons, [phoneme.name for phoneme in robot.phonemes]) == (2, ["a"])
    assert Curriculum(folder, "man1").is_learned()
