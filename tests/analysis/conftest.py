"""A small study, played once on the simulator, for the tests of what comes afterwards."""

import shutil
import sys
from contextlib import contextmanager

import pytest

from lallo.cli.main import main
from lallo.game.study import Study
from lallo.msgs.game import Cue, Reward
from lallo.nodes.graph import application
from lallo.nodes.monitor import MonitorNode
from lallo.records.study_folder import StudyFolder
from lallo.wire.in_process import InProcess

HOSTILE_NAME = '=1+1,"<script>x</script>$\\bad{$'
CONSENTS = {
    "man1": ("features", "audio", "sharing"),
    "woman1": ("features", "audio"),
    "man2": ("features", "sharing"),
}


def create(path, **changes):
    games = ["imitate_caregiver", "imitate_caregiver", "imitate_robot", "imitate_caregiver"]
    design = {
        "robot": "accumulates",
        "name": HOSTILE_NAME,
        "babbles": 0,
        "inventory": ["i", "a", "u"],
        "calibration": [],
        "attempts": 1,
        "timing": {"room_s": 0.5, "rest_s": 0.1},
        "block": [{"games": [*games, "babble", "test"], "turns": 12}],
    }
    return StudyFolder.create(path, Study.model_validate(design | changes), None)


@contextmanager
def session(path, name, turns, consent=("features", "audio"), called=""):
    """Plays so many turns in all, rewarding each imitation, and stays open for the operator."""
    recorder = {"out": str(path), "participant": (name,), "consent": consent, "turns": turns}
    options = {"recorder": recorder | {"devices": "sim"}, "icub_sim": {"fps": 0}}
    monitor = MonitorNode()
    with InProcess(application("sim", options), monitor) as world:

        def reward(cue):
            if cue.phase == "reward":
                world.send(Reward(name, cue.turn, cue.attempt, True, called, "key"))

        world.watch(Cue, reward)
        assert world.run(lambda: monitor.finished, 600)
        assert not monitor.progress.problem
        yield world


def play(path, robot, consents, turns):
    create(path, robot=robot)
    for (name, consent), count in zip(consents.items(), turns, strict=True):
        with session(path, name, count, consent):
            pass
    return path


@pytest.fixture(name="create")
def _create():
    return create


@pytest.fixture(name="session")
def _session():
    return session


@pytest.fixture
def lallo(monkeypatch, capsys, caplog):
    """Runs a command in this process, and gives all that it told the user."""

    def run(*words, fails=False):
        monkeypatch.setattr(sys, "argv", ["lallo", *map(str, words)])
        capsys.readouterr()
        caplog.clear()
        with pytest.raises(SystemExit) as stopped:
            main()
        said = "\n".join([capsys.readouterr().err, *caplog.messages, str(stopped.value.code)])
        assert bool(stopped.value.code) == fails, said
        return said

    return run


@pytest.fixture
def files_with():
    """The files and folders under a folder whose path or bytes hold a word."""

    def search(folder, word):
        spellings = [word.encode(code) for code in ("utf-8", "utf-16-le", "utf-16-be")]
        return [
            path
            for path in folder.rglob("*")
            if word in str(path.relative_to(folder))
            or (path.is_file() and any(map(path.read_bytes().__contains__, spellings)))
        ]

    return search


@pytest.fixture(scope="session")
def played_study(tmp_path_factory):
    return play(tmp_path_factory.mktemp("played") / "study", "accumulates", CONSENTS, (8, 2, 2))


@pytest.fixture
def study(played_study, tmp_path):
    """A copy that a test may change."""
    return shutil.copytree(played_study, tmp_path / "study")


@pytest.fixture
def fresh_study(tmp_path):
    consents = {"man1": ("features", "audio"), "man2": ("features",)}
    return play(tmp_path / "fresh", "fresh", consents, (2, 1))
