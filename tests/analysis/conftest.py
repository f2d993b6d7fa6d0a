"""A small study, played once on the simulator, for the tests of what comes afterwards."""

import shutil

import pytest

from lallo.game.study import Study
from lallo.nodes.graph import application
from lallo.nodes.running import run_session
from lallo.records.study_folder import StudyFolder

HOSTILE_NAME = '=1+1,"<script>x</script>$\\bad{$'
CONSENTS = {
    "man1": ("features", "audio", "sharing"),
    "woman1": ("features", "audio"),
    "man2": ("features", "sharing"),
}


def play(path, robot, consents, turns):
    games = ["imitate_caregiver", "imitate_caregiver", "imitate_robot", "imitate_caregiver"]
    design = {
        "robot": robot,
        "name": HOSTILE_NAME,
        "babbles": 0,
        "inventory": ["i", "a", "u"],
        "calibration": [],
        "attempts": 1,
        "timing": {"room_s": 0.5, "rest_s": 0.1},
        "block": [{"games": [*games, "babble", "test"], "turns": 12}],
    }
    StudyFolder.create(path, Study.model_validate(design), None)
    for (name, consent), count in zip(consents.items(), turns, strict=True):
        recorder = {"out": str(path), "participant": (name,), "consent": consent, "turns": count}
        options = {"recorder": recorder | {"devices": "sim"}, "icub_sim": {"fps": 0}}
        assert run_session(application("sim", options), "virtual", [name])
    return path


@pytest.fixture(scope="session")
def played_study(tmp_path_factory):
    return play(tmp_path_factory.mktemp("played") / "study", "accumulates", CONSENTS, (8, 2, 2))


@pytest.fixture
def study(played_study, tmp_path):
    """A copy that a test may change."""
    return shutil.copytree(played_study, tmp_path / "study")


@pytest.fixture
def fresh_study(tmp_path):
    consents = dict.fromkeys(("man1", "man2"), ("features", "audio"))
    return play(tmp_path / "fresh", "fresh", consents, (2, 1))
