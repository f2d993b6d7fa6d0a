"""Ordinary slips at the command line cost one line, and no file."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from lallo.cli.main import main
from lallo.files.audio import write_wav
from lallo.learning.training import newborn
from lallo.records.robots import save_robot


@pytest.fixture(autouse=True)
def desk(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    save_robot(newborn(), "study/robot")
    Path("study/study.json").write_text("{}")
    for name in ("a.wav", "b.wav"):
        write_wav(name, np.zeros(4000, np.float32))
    Path("list.csv").write_text("file,speaker,label\na.wav,ana,a\ngone.wav,ana,i\n")


@pytest.fixture
def complaints(monkeypatch, capsys):
    def run(command):
        monkeypatch.setattr(sys, "argv", ["lallo", *shlex.split(command)])
        with pytest.raises(SystemExit) as stopped:
            main()
        code = stopped.value.code
        assert code
        return (capsys.readouterr().err + (code if isinstance(code, str) else "")).splitlines()

    return run


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def as_a_user(*arguments):
    """Root is bound by no file's mode, until it gives up those capabilities."""
    bound = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] * (os.geteuid() == 0)
    if bound and subprocess.run(" ".join([*bound, "true"]), shell=True, check=False).returncode:
        pytest.skip("file modes do not bind this user")
    command = [*bound, sys.executable, "-m", "lallo", *arguments]
    return subprocess.run(command, text=True, check=False, capture_output=True)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("recognise study/robot --out a.wav b.wav", "overwrite a.wav"),
        ("lips a.wav --out b.wav", "overwrite b.wav"),
        ("lips study --out lips.csv", "it is a folder"),
        ("replay study --out study/study.json", "overwrite study/study.json"),
        ("recognise study/robot a.wav --out study", "is a folder"),
        ("recognise study a.wav", "Give study/robot"),
        ("recognise study/robot", "lallo recognise --help"),
        ("session --out new", "--body"),
        ("imitate study/robot a.wav b.wav --out list.csv", "list.csv is a file"),
        ("imitate study/robot a.wav --out said.wav", "Give a folder"),
        ("teach list.csv --out study/robot", "outside it"),
        ("reproduce vowels --parts paper,pepper", "no part 'pepper'"),
        ("reproduce imitation --parts sentences", "Give --sentences"),
        ("reproduce imitation --parts sentences --sentences study/robot", "en/01.wav"),
    ],
)
def test_a_slip_gets_one_line_and_changes_nothing(complaints, command, cause):
    before = contents()
    [line] = complaints(command)
    assert cause in line
    assert contents() == before


def test_teach_names_every_bad_recording(complaints):
    silent, missing = complaints("teach list.csv --out taught")
    assert "a.wav has no vowel" in silent
    assert "gone.wav does not exist" in missing
    assert not Path("taught").exists()


def test_an_unreadable_file_does_not_cost_the_others():
    Path("a.wav").chmod(0)
    done = as_a_user("recognise", "study/robot", "a.wav", "b.wav")
    assert done.returncode == 1
    assert "a.wav" in done.stderr
    assert done.stdout.splitlines()[1].startswith("b.wav,")


def test_a_read_only_file_is_not_replaced():
    Path("list.csv").chmod(0o444)
    before = contents()
    done = as_a_user("recognise", "study/robot", "a.wav", "--out", "list.csv")
    assert "list.csv: Permission denied" in done.stderr
    assert contents() == before


def test_a_closed_pipe_ends_the_command_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "lallo", "recognise", "study/robot", "a.wav"]
    buffered = os.environ | {"PYTHONUNBUFFERED": ""}
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, env=buffered, check=False)
    os.close(writer)
    assert (done.returncode, done.stderr) == (1, b"")
