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
