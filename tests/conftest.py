import os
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
    """A newborn that has babbled and met nobody."""
    from lallo.learning import training

    return training.babble(training.newborn())


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """Where YARP is meant to be there, as in CI, a YARP test may not skip."""
    report = yield
    if report.skipped and os.environ.get("LALLO_REQUIRE_YARP") and item.get_closest_marker("yarp"):
        report.outcome, report.longrepr = "failed", f"a YARP test was skipped: {report.longrepr}"
    return report
