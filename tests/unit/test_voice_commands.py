"""lallo say and lallo tract, as a user calls them."""

import io
import sys

import numpy as np
import pytest
import soundfile
from PIL import Image

from lallo.cli.main import main
from lallo.experiments.voice import intelligibility
from lallo.experiments.voice.listeners import CONSONANTS
from lallo.learning.training import newborn
from lallo.records.robots import save_robot
from lallo.voice.maeda import PARAMETERS
from lallo.voice.voices import MAN

HEADER = ",".join(PARAMETERS)


@pytest.fixture
def lallo(monkeypatch, tmp_path):
    """Run a command in an empty folder, and return its exit status or error line."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["lallo", *arguments])
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code

    return run


def test_say_writes_sound_articulation_and_picture(lallo, tmp_path):
    assert lallo("say", "ba ga", "--articulation", "a.csv", "--picture", "p.png") == 0
    audio, rate_hz = soundfile.read("say.wav")
    table = np.genfromtxt("a.csv", delimiter=",", names=True)
    assert len(audio) / rate_hz == pytest.approx(table["time_s"][-1], abs=0.01)
    assert 0.1 < np.abs(audio).max() < 0.71
    assert Image.open("p.png").convert("L").getextrema() == (0, 255)
    assert lallo("tract", "a.csv", "--out", "f.csv") == 0
    assert len((tmp_path / "f.csv").read_text().splitlines()) == len(table) + 1


def test_the_animated_tract_moves(lallo):
    assert lallo("say", "ai", "--picture", "p.gif") == 0
    animation = Image.open("p.gif")
    first = np.array(animation.convert("L"))[:, :250]
    animation.seek(animation.n_frames - 1)
    assert (first != np.array(animation.convert("L"))[:, :250]).mean() > 0.05


def test_either_g_and_either_input_give_one_sound(lallo, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO("\ufeffɡa\r\nɡi\r\n"))
    assert lallo("say", "-", "--out", "piped.wav") == lallo("say", "ga", "gi") == 0
    assert (tmp_path / "piped.wav").read_bytes() == (tmp_path / "say.wav").read_bytes()


def test_a_robot_says_only_what_it_has_learned(lallo, tmp_path):
    robot = newborn("default", 0)
    save_robot(robot, tmp_path / "robot")
    assert "cannot say 'b'" in lallo("say", "ba", "--robot", "robot")
    assert not (tmp_path / "say.wav").exists()
    assert lallo("say", robot.phonemes[0].label, "--robot", "robot", "--voice", "child") == 0
    assert np.abs(soundfile.read("say.wav")[0]).max() > 0.05


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("a", "--out", "notes.txt"), "End it in .wav"),
        (("a", "--picture", "p.doc"), "cannot draw"),
        (("a " * 100, "--picture", "p.png"), "too long to draw"),
        (("a", "--pitch", "5"), "f0_hz is 5"),
        (("a", "--robot", "nowhere"), "no robot"),
    ],
)
def test_say_refuses_before_writing(lallo, tmp_path, arguments, message):
    assert message in lallo("say", *arguments)
    assert not list(tmp_path.iterdir())


def test_tract_reads_columns_by_name(lallo, tmp_path, capsys):
    columns = ",".join(["name", *reversed(PARAMETERS)])
    (tmp_path / "p.csv").write_text(f"{columns}\ni,-1,1,-2,1,-2,0.5\nshut,0,-3,0,0,0,0\n")
    assert lallo("tract", "p.csv") == 0
    header, vowel, shut = capsys.readouterr().out.splitlines()
    assert header == "f1,f2,f3,f4,min_area_cm2"
    *formants_hz, area_cm2 = map(float, vowel.split(","))
    assert formants_hz == pytest.approx([258, 2292, 2935, 3808], abs=1)
    assert area_cm2 == pytest.approx(0.26668, abs=2e-4)
    assert shut == ",,,,0.0001"


def test_tract_uses_the_larynx_if_given(lallo, tmp_path):
    (tmp_path / "p.csv").write_text(f"{HEADER},larynx\n0,0,0,0,0,0,0\n0,0,0,0,0,0,2\n")
    assert lallo("tract", "p.csv", "--areas", "--out", "f.csv") == 0
    level, raised = np.loadtxt("f.csv", delimiter=",", skiprows=1)[:, -29:].sum(axis=1)
    assert level == pytest.approx(16.27, abs=0.01)
    assert raised < level - 0.5


def test_tract_names_a_wild_value_and_keeps_its_input(lallo, tmp_path):
    text = f"{HEADER}\n0,0,0,0,0,0\n0,0,0,120,0,0\n"
    (tmp_path / "p.csv").write_text(text)
    assert "row 2 under the header: tongue_tip is 120" in lallo("tract", "p.csv")
    assert "overwrite" in lallo("tract", "p.csv", "--out", "p.csv")
    assert (tmp_path / "p.csv").read_text() == text


def test_a_listener_that_hears_nothing_scores_chance():
    spoken = intelligibility.robot_syllables(MAN, 0) * 10
    rng = np.random.default_rng(0)
    counts = intelligibility.confusions(lambda *_: np.zeros(len(CONSONANTS)), spoken, rng)
    assert counts.sum() == 270
    assert intelligibility.accuracy(counts) == pytest.approx(1 / 9, abs=0.05)
