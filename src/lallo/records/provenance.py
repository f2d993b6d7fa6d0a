"""Which software made a record."""

import importlib.metadata
import json
import platform
import shutil
import subprocess
from datetime import UTC, datetime
from pathlib import Path

import lallo

_LIBRARIES = (
    "lallo",
    "numpy",
    "numba",
    "scipy",
    "torch",
    "opencv-python-headless",
    "praat-parselmouth",
    "soxr",
    "yarp",
)


def provenance() -> dict[str, str]:
    facts = {
        "started": datetime.now(UTC).isoformat(timespec="seconds"),
        "commit": _commit(),
        "python": platform.python_version(),
        "platform": platform.platform(),
    }
    for library in _LIBRARIES:
        for found in importlib.metadata.distributions(name=library):
            facts[library] = found.version
    return facts


def _commit() -> str:
    checkout = Path(lallo.__file__).parents[2]
    if (checkout / "environment.yml").exists() and shutil.which("git"):
        describe = ["git", "-C", str(checkout), "describe", "--always", "--dirty", "--abbrev=40"]
        return subprocess.run(describe, capture_output=True, text=True).stdout.strip()
    origin = importlib.metadata.distribution("lallo").read_text("direct_url.json") or "{}"
    return str(json.loads(origin).get("vcs_info", {}).get("commit_id", ""))
