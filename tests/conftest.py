import os
from dataclasses import replace
from pathlib import Path

import pytest

for pool in ("OMP", "OPENBLAS", "MKL"):
    os.environ.setdefault(f"{pool}_NUM_THREADS", "1")


@pytest.fixture(scope="session")
def data():
    """The folder of evaluation recordings, which are not ours to ship."""
    default = Path(__file__).parents[2] / "shared" / "data"
    folder = Path(os.environ.get("LALLO_DATA", default))
    if not folder.is_dir():
        pytest.skip("no evaluation data: set LALLO_DATA to its folder")
    return folder


@pytest.fixture(scope="session")
def babbled():
    """The starting robot, which has babbled and met nobody."""
    from lallo.learning import training

    return training.newborn()


@pytest.fixture(scope="session")
def knowing():
    """Gives a robot that was rewarded for saying this syllable, under this consonant's name."""
    from lallo.learning.lexicon import Lexicon
    from lallo.learning.syllables import syllables
    from lallo.learning.track import MotorTrack
    from lallo.learning.training import newborn
    from lallo.voice import reference_phonemes
    from lallo.voice import syllables as planner

    def robot_knowing(syllable, name):
        (said,) = syllables(MotorTrack.of(planner.plan(reference_phonemes.gestures(syllable))))
        return replace(newborn(), lexicon=Lexicon().stored("consonant", name, said, said))

    return robot_knowing


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """Where YARP is meant to be there, as in CI, a YARP test may not skip."""
    report = yield
    if report.skipped and os.environ.get("LALLO_REQUIRE_YARP") and item.get_closest_marker("yarp"):
        report.outcome, report.longrepr = "failed", f"a YARP test was skipped: {report.longrepr}"
    return report
