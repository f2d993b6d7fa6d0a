import csv
import shutil
import stat
import threading

import pytest

from lallo.errors import LalloError
from lallo.game.history import played
from lallo.records.access import reading, recording
from lallo.records.erasure import forget
from lallo.records.layout import SESSION_LOCK
from lallo.records.replay import replay
from lallo.records.study_folder import FORGOTTEN, StudyFolder

DESIGN = """
robot = "accumulates"
name = "A pilot with child1"
babbles = 0
calibration = []
held_out = ["child1"]
timing = {room_s = 0}
"""
FAST = "--body", "sim", "--fast", "--turns", "1", "--set", "icub_sim.fps=0"


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path: path.read_bytes() for path in files}


def labels_of(study, participant):
    return [turn.label for turn in played(StudyFolder(study).log(participant).entries)]


def test_a_held_out_person_leaves_the_design_and_the_study_goes_on(tmp_path, lallo, files_with):
    study, design = tmp_path / "study", tmp_path / "study.toml"
    design.write_text(DESIGN)

    def enrol(participant, fails=False):
        options = "--out", study, "--study", design, "--participant", participant
        return lallo("session", *FAST, *options, fails=fails)

    enrol("man1")
    enrol("child1")
    lallo("export", study, "--out", tmp_path / "for_child1")
    assert "for_child1" in lallo("forget", study, "child1")
    lallo("report", study)
    assert files_with(study, "child1") == []
    enrol("man2")
    assert files_with(study, "child1") == []
    design.write_text(DESIGN.replace('["child1"]', '["man2"]'))
    assert "another 'held_out'" in enrol("man3", fails=True)
    design.write_text(DESIGN)
    enrol("child1")
    assert played(StudyFolder(study).log("child1").entries)[0].game == "test"


def test_somebody_who_was_held_out_and_never_came_can_be_forgotten(tmp_path, create, files_with):
    study = create(tmp_path / "study", held_out=["P07", "P08"]).path
    forget(study, "P07")
    assert files_with(study, "P07") == []
    assert StudyFolder(study).study.holds_out("P08")


def test_a_typed_name_leaves_other_peoples_records(tmp_path, create, session, lallo, files_with):
    study = create(tmp_path / "study", inventory=["a"]).path
    with session(study, "woman1", 1) as world:
        world.command("recorder", ["name", "a", "Maria"])
    with session(study, "man1", 1, ("features", "audio", "sharing")) as world:
        world.command("recorder", ["name", "Maria", "ɑ"])
    assert labels_of(study, "man1") == ["Maria"]
    with (study / "participants/man1/log.jsonl").open("a") as log:
        log.write('{"serial":99,"turn":{"label":"Maria')
    lallo("export", study, "--sharing", "--out", tmp_path / "shared")
    assert files_with(tmp_path / "shared", "Maria") == []
    assert labels_of(study, "man1") == ["Maria"]

    with (study / "participants/woman1/log.jsonl").open("a") as log:
        log.write("a damaged line\n")
    lallo("forget", study, "woman1")
    lallo("report", study)
    lallo("export", study, "--out", tmp_path / "out")
    assert files_with(tmp_path, "Maria") == []
    with (tmp_path / "out/turns.csv").open(encoding="utf-8") as file:
        assert [row["label"] for row in csv.DictReader(file)] == [FORGOTTEN]
    assert all(decision.same for decision in replay(StudyFolder(study)))


def test_forget_waits_for_a_report_that_is_being_drawn(study, caplog, files_with):
    forgetting = threading.Thread(target=forget, args=(study, "woman1"))
    with reading(study):
        forgetting.start()
        while forgetting.is_alive() and "Waiting for another" not in caplog.text:
            forgetting.join(0.01)
        assert forgetting.is_alive()
        (study / "imitations").mkdir()
        (study / "imitations/woman1_00000_caregiver.wav").write_bytes(b"RIFF")
    forgetting.join()
    assert files_with(study, "woman1") == []


def test_a_session_keeps_forget_out_while_its_recorder_restarts(study, tmp_path, lallo):
    with recording(study, SESSION_LOCK):
        with pytest.raises(LalloError, match="a session is running"):
            forget(study, "woman1")
        assert "12 turns" in lallo("export", study, "--out", tmp_path / "out")


@pytest.mark.parametrize("name", ["man1 copy", "man1_old"])
def test_a_copy_of_a_participants_folder_is_named(study, tmp_path, lallo, name):
    shutil.copytree(study / "participants/man1", study / "participants" / name)
    before = contents(study)
    for command in (["forget", study, "man1"], ["export", study, "--out", tmp_path / "out"]):
        assert f"{name} is a copy of man1's folder" in lallo(*command, fails=True)
    assert contents(study) == before


def test_files_of_the_users_own_are_kept_and_named(study, lallo, files_with):
    own = {
        "participants/woman1/signed.pdf": b"%PDF",
        "imitations/notes.TextGrid": "ask woman1".encode("utf-16"),
        "checkpoints/plan.txt": b"ask woman12",
        "robot/photo.jpg": b"JFIF",
        "report.html": b"<p>My own",
    }
    for name, content in own.items():
        (study / name).parent.mkdir(exist_ok=True)
        (study / name).write_bytes(content)
    (study / "participants/woman1/turns/.DS_Store").touch()
    others, _, suspects = lallo("forget", study, "woman1", fails=True).partition("still named")
    assert [name in suspects for name in own] == [True, True, False, False, False]
    assert [name in others for name in own] == [False, False, True, True, True]
    assert {name: (study / name).read_bytes() for name in own} == own
    for name in list(own)[:3]:
        (study / name).unlink()
    lallo("forget", study, "woman1")
    assert files_with(study, "woman1") == []


def test_a_study_and_its_copies_are_private_however_their_folders_came_to_be(tmp_path, lallo):
    def open_to_others(*roots):
        paths = [path for root in roots for path in (root, *root.rglob("*"))]
        return [path for path in paths if stat.S_IMODE(path.stat().st_mode) & 0o077]

    study, out, report = tmp_path / "study", tmp_path / "out", tmp_path / "report.html"
    for folder in (study, out):
        folder.mkdir()
        folder.chmod(0o755)
    (tmp_path / "study.toml").write_text(DESIGN)
    lallo("session", *FAST, "--out", study, "--study", tmp_path / "study.toml")
    assert list(study.rglob("*.wav"))
    assert open_to_others(study) == []
    for path in (study, *study.rglob("*")):  # as unpacking an archive leaves it
        path.chmod(0o755)
    lallo("export", study, "--out", out)
    lallo("report", study, "--out", report)
    assert open_to_others(study, out, report) == []
