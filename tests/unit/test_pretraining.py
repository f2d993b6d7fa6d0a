"""lallo babble, on a few seconds of simulated people."""

import subprocess
import sys
from itertools import chain

import numpy as np
import pytest
import torch

from lallo import api
from lallo.errors import LalloError
from lallo.files.audio import write_wav
from lallo.files.workspace import Workspace
from lallo.hearing.endpoints import Utterance
from lallo.learning.convnet import ConvNet
from lallo.pretraining.descent import ClipBatch, Model, descend
from lallo.records.robots import robot_bytes, robot_from_bytes
from lallo.sim.people import people
from lallo.sim.speech import chatter, speak


def trained_a_little(rng):
    model = Model(ConvNet.untrained(3, 16, 4, 3, rng))

    def loss():
        batch = ClipBatch([{"x": rng.normal(size=(64, 3))}])
        return (model(batch["x"], batch)[2:] - batch["x"][:-2]).square().mean()

    descend(model, loss, np.linspace(0.03, 0, 150))
    return model


def test_numpy_runs_what_torch_learned_and_no_clip_reaches_into_the_next():
    rng = np.random.default_rng(0)
    model, clips = trained_a_little(rng), [rng.normal(size=(n, 3)) for n in (40, 3, 25)]
    batch = ClipBatch([{"x": clip} for clip in clips])
    with torch.no_grad():
        together = model(batch["x"], batch).numpy()
    apart = [model.network()(clip) for clip in clips]
    assert together == pytest.approx(np.concatenate(apart), abs=0.08)  # bfloat16 has 3 digits
    assert np.corrcoef(apart[0][2:].ravel(), clips[0][:-2].ravel())[0, 1] > 0.9


def test_a_workspace_refuses_other_settings_and_removes_only_its_own_files(tmp_path):
    Workspace(tmp_path, {"minutes": 5}).put("practice 1", {"x": np.arange(3)})
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(LalloError, match="begun with --minutes 5"):
        Workspace(tmp_path, {"minutes": 6})
    again = Workspace(tmp_path, {"minutes": 5})
    assert again.get("practice 1")["x"].tolist() == [0, 1, 2]
    again.remove()
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


def test_babble_goes_on_after_a_kill_and_gives_a_robot_with_maps_of_its_own(tmp_path):
    rng, talk, out = np.random.default_rng(0), tmp_path / "talk", tmp_path / "robot"
    for who in people(3, 0):
        words = [np.pad(speak(who, chatter(rng), rng).audio, 4000) for _ in range(3)]
        write_wav(talk / "day 1" / f"{who.name}.wav", np.concatenate(words))
    (talk / "notes.txt").write_text("Recorded in the kitchen.")
    options = {"--out": out, "--overhear": talk, "--teacher": "none", "--minutes": 0.2}
    command = [sys.executable, "-m", "lallo", "babble", *map(str, chain(*options.items()))]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as first:
        next(line for line in first.stderr if "overhearing 1" in line)
        first.kill()
    second = subprocess.run(command, capture_output=True, text=True)
    assert second.returncode == 0, second.stderr
    assert "listening" not in second.stderr
    assert "distilling 2" in second.stderr
    assert "notes.txt" in second.stderr
    assert not (out / "training").exists()

    # A map of a few seconds may take any sound for silence, so its raw tracks are compared.
    robot, word = api.load_robot(out), Utterance.within(words[0], 0, 10)
    own, stored, starting = (
        one.sound_motor.track(word).controls
        for one in (robot, robot_from_bytes(robot_bytes(robot)), api.load_robot())
    )
    assert np.array_equal(own, stored)
    assert not np.array_equal(own, starting)
    assert "already a robot" in subprocess.run(command, capture_output=True, text=True).stderr
