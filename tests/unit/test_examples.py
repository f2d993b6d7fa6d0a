"""The examples, run as a researcher would: from another folder, with their package installed."""

import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pytest

from lallo import api

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own")
    source = shutil.copytree(EXAMPLES / "linear_map", folder / "source")
    install = ["-m", "pip", "install", "--quiet", "--no-index", "--no-build-isolation"]
    subprocess.run([sys.executable, *install, "--target", folder / "site", source], check=True)
    return folder / "site"


@pytest.fixture
def python(installed, tmp_path):
    def run(*words):
        path = os.pathsep.join(filter(None, [str(installed), os.environ.get("PYTHONPATH")]))
        environment = os.environ | {"PYTHONPATH": path}
        done = subprocess.run(
            [sys.executable, *words], cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.splitlines()

    return run


def percentages(lines):
    return [float(line.split()[1].rstrip("%")) for line in lines]


def test_a_map_of_ones_own_is_taught_saved_scored_and_run_in_a_session(python, data, tmp_path):
    lines = python(EXAMPLES / "compare_maps.py", data / "speech/hillenbrand/manifest.csv")
    default, linear = percentages(lines)
    assert default > linear > 30
    session = "session --body sim --fast --robot linear --out study --turns 8 --node tally"
    heard = python("-m", "lallo", *session.split(), "--set", "icub_sim.fps=0")
    assert {line.removeprefix("heard: ") for line in heard} & set("iɛɑɔu")
    assert python("-m", "lallo", "replay", "study")
    assert b"linear_map" not in (tmp_path / "study/robot/robot.safetensors").read_bytes()
    with pytest.raises(api.LalloError, match="no preset 'linear'"):
        api.load_robot(tmp_path / "study/robot")


def test_the_sweep_draws_its_figure(python, data, tmp_path):
    one, _, four = percentages(
        python(EXAMPLES / "sweep.py", data / "speech/hillenbrand/manifest.csv")
    )
    assert four > one > 50
    assert (tmp_path / "sweep.png").read_bytes().startswith(b"\x89PNG")


def test_the_robot_opposes_altered_feedback_and_then_recovers(python):
    f1_hz = np.loadtxt(python(EXAMPLES / "altered_feedback.py")[1:], delimiter=",")[:, 1]
    assert f1_hz[1] == pytest.approx(f1_hz[0], abs=5)
    assert 50 < f1_hz[0] - f1_hz[10] < 150
    assert f1_hz[-1] > f1_hz[10] + 30


def test_a_map_that_no_preset_builds_is_refused_and_not_dropped(babbled, tmp_path):
    @dataclass(frozen=True)
    class Own:
        gain: float = 1.0

    with pytest.raises(api.LalloError, match="Offer the map as a preset"):
        api.save_robot(replace(babbled, sound_motor=Own()), tmp_path)
    assert not list(tmp_path.iterdir())


@dataclass(frozen=True)
class Constant:
    """A map that leaves out the scales."""

    row: tuple = (0, 0, 0, 0, 0, 0, 1, 1, 0)
    f0_hz: float = 100.0
    edit: Callable = lambda track: track

    def track(self, utterance):
        time_s = utterance.frames.time_s
        controls = np.tile(self.row, (len(time_s), 1))
        return self.edit(api.MotorTrack(time_s[0], controls, np.full(len(time_s), self.f0_hz)))


def test_a_map_may_leave_out_the_scales():
    robot = replace(api.load_robot(), sound_motor=Constant())
    assert api.hear(robot, np.pad(api.say("a").audio, 4000), api.RATE_HZ).label


@pytest.mark.parametrize(
    ("broken", "cause"),
    [
        (Constant(f0_hz=0), "pitch above 0"),
        (Constant(row=(0,) * 6), r"Give \(frames, 9\)"),
        (Constant(row=(np.nan,) * 9), "has a NaN"),
        (Constant(row=(1e6,) * 9), "a control beyond 100"),
        (Constant(edit=lambda track: None), "is a NoneType"),
        (Constant(edit=lambda track: replace(track, controls=None)), r"controls of shape \(\)"),
        (Constant(edit=lambda track: replace(track, scales=np.ones(9))), r"scales of \(9,\)"),
        (Constant(edit=lambda t: replace(t, scales=t.controls * np.nan)), "finite scales"),
        (Constant(edit=lambda track: replace(track, start_s=np.nan)), "finite start_s"),
    ],
)
def test_a_maps_unusable_track_is_refused_with_the_cause(broken, cause):
    robot = replace(api.load_robot(), sound_motor=broken)
    with pytest.raises(api.LalloError, match=f"sound-motor map's track.*{cause}"):
        api.hear(robot, np.pad(api.say("a").audio, 4000), api.RATE_HZ)
