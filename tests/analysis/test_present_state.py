"""Every command meets the robot that the logs make, whatever the robot's folder holds."""

import errno
import os
import shutil
import subprocess
import sys

import pytest

from lallo.records.curriculum import Curriculum
from lallo.records.robots import load_robot, robot_bytes
from lallo.records.study_folder import StudyFolder

LEARNED = "can now say 3 sounds"


def stored(study):
    return robot_bytes(load_robot(study / "robot"))


def fall_behind(study):
    """As if the session had ended just after its last lesson was logged."""
    *_, before, last = (step.key for step in Curriculum(StudyFolder(study), "").steps)
    shutil.copy(study / "checkpoints" / before, study / "robot/robot.safetensors")
    (study / "checkpoints" / last).unlink()


def lose_all(study):
    for name in ("start", "robot", "checkpoints"):
        shutil.rmtree(study / name)


def damage(study):
    os.truncate(study / "robot/robot.safetensors", 100)


@pytest.mark.parametrize(
    ("mishap", "command"), [(fall_behind, "replay"), (lose_all, "report"), (damage, "export")]
)
def test_a_robot_that_lags_is_caught_up(study, tmp_path, lallo, mishap, command):
    before = stored(study)
    mishap(study)
    lallo(command, study, "--out", tmp_path / "out")
    assert stored(study) == before
    if command == "report":
        assert LEARNED in (tmp_path / "out").read_text("utf-8")


def test_a_read_only_study_is_reported_and_caught_up_in_memory(study, tmp_path):
    # Root is bound by no file's mode, until it gives up those capabilities.
    bound = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] * (os.geteuid() == 0)
    if bound and subprocess.run([*bound, "true"], check=False).returncode:
        pytest.skip("file modes do not bind this user")
    shutil.rmtree(study / "robot")
    paths = [study, *study.rglob("*")]
    for path in paths:
        path.chmod(0o500)
    for command, out in (("report", "report.html"), ("export", "out")):
        words = [sys.executable, "-P", "-m", "lallo", command, study, "--out", tmp_path / out]
        done = subprocess.run([*bound, *words], capture_output=True, text=True, check=True)
        assert "(Permission denied), so lallo forget will not list this copy" in done.stderr
    assert LEARNED in (tmp_path / "report.html").read_text("utf-8")
    assert len(list(tmp_path.glob("out/*/*.wav"))) == 10
    assert set(paths) == {study, *study.rglob("*")}


def test_a_study_on_a_full_disk_is_exported(study, tmp_path, lallo, monkeypatch):
    replace = os.replace

    def full(draft, target):
        if target.is_relative_to(study):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        replace(draft, target)

    fall_behind(study)
    monkeypatch.setattr(os, "replace", full)
    said = lallo("export", study, "--out", tmp_path / "out")
    assert "12 turns and 10 recordings" in said
    assert "No space left" in said
