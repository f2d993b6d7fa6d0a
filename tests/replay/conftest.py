import shutil
from contextlib import contextmanager

import pytest

from lallo.experiments.rehearsal import rehearsal
from lallo.game.study import Study
from lallo.nodes.monitor import MonitorNode
from lallo.records.study_folder import StudyFolder, is_study
from lallo.wire.in_process import InProcess

DESIGN = {
    "robot": "accumulates",
    "calibration": [],
    "timing": {"room_s": 0.5},
    "block": [
        {"games": ["imitate_caregiver", "imitate_robot", "imitate_caregiver", "babble"], "turns": 8}
    ],
}


@pytest.fixture(scope="session")
def playing(babbled):
    """The whole robot on the virtual clock, with `world.monitor` beside it."""

    @contextmanager
    def start(out, participants=("man1",), turns=0, design=None, recorder=None, **simulator):
        if not is_study(out):
            StudyFolder.create(out, Study.model_validate(DESIGN | (design or {})), babbled)
        monitor = MonitorNode()
        application = rehearsal(out, participants, turns, **simulator)
        next(m for m in application.modules if m.name == "recorder").options.update(recorder or {})
        with InProcess(application, monitor) as world:
            world.monitor = monitor
            world.finish = lambda: world.run(lambda: monitor.finished, 3000)
            yield world

    return start


@pytest.fixture(scope="session")
def _recorded(tmp_path_factory, playing):
    out = tmp_path_factory.mktemp("recorded") / "study"
    with playing(out, ["man1", "woman1"]) as world:
        assert world.finish()
    return out


@pytest.fixture
def study(_recorded, tmp_path):
    """A finished study of two caregivers, to change at will."""
    return shutil.copytree(_recorded, tmp_path / "study")
