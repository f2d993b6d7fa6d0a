"""lallo deletes and overwrites only files that it wrote."""

import pytest

from lallo.errors import LalloError
from lallo.learning.training import newborn
from lallo.records.robots import load_robot, save_robot


def put(path, content="mine"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content)
    return path


def test_a_report_replaces_only_its_own_files_and_goes_when_the_past_changes(study, lallo):
    own = [put(study / "imitations/man1_00000_after.TextGrid"), put(study / "checkpoints/notes")]
    old = put(study / "imitations/man1_00099_after.wav")
    lallo("report", study)
    assert not old.exists()
    assert "out of date" in lallo("undo", study, "--participant", "man1", "--turn", 0)
    assert not (study / "report.html").exists()
    assert not list(study.glob("imitations/*.wav"))
    assert [path.read_text() for path in own] == ["mine", "mine"]


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("paper.html", "report study --out paper.html"),
        ("study/report.html", "report study"),
        ("site/ymanager.ini", "launch --out site"),
        ("site/applications/lallo-icub.xml", "launch --out site"),
        ("goals/vowels.csv", "goal-babble --out goals"),
    ],
)
def test_a_command_refuses_to_overwrite(tmp_path, monkeypatch, create, lallo, name, command):
    monkeypatch.chdir(tmp_path)
    create(tmp_path / "study")
    own = put(tmp_path / name)
    assert name in lallo(*command.split(), fails=True)
    assert own.read_text() == "mine"


def test_launch_replaces_what_it_wrote(tmp_path, lallo):
    lallo("launch", "--out", tmp_path)
    lallo("launch", "--out", tmp_path, "--host", "desk")
    assert "desk" in (tmp_path / "applications/lallo-icub.xml").read_text()


def test_a_new_study_keeps_a_gitignore_and_a_start_folder(tmp_path, create):
    ignore = put(tmp_path / ".gitignore", "*.log\n")
    with pytest.raises(LalloError, match="would let git take"):
        create(tmp_path)
    put(ignore, "*\n!.gitignore\n")
    save_robot(newborn(), tmp_path / "start")
    with pytest.raises(LalloError, match="holds files"):
        create(tmp_path)
    (tmp_path / "start").rename(tmp_path / ".start")
    create(tmp_path)
    assert ignore.read_text() == "*\n!.gitignore\n"


def test_saving_a_robot_replaces_only_its_own_summary(tmp_path):
    for preset in ("default", "paper"):
        save_robot(newborn(preset), tmp_path)
        assert f'"preset": "{preset}"' in (tmp_path / "robot.json").read_text()
    own = put(tmp_path / "robot.json", '{"joints": 53}')
    save_robot(newborn(), tmp_path)
    assert (own.read_text(), load_robot(tmp_path).preset) == ('{"joints": 53}', "default")
