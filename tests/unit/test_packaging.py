"""setuptools silently drops a subpackage or a kind of file that pyproject.toml does not list."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest

ROOT = Path(__file__).parents[2]
LINKED = ("launch", "msgs", "nodes", "sim")
NOTICES = ("LICENSE", "LICENSE-APACHE-2.0", "NOTICE")


@pytest.mark.parametrize("links", [True, False], ids=["with links", "as Git on Windows"])
def test_the_wheel_holds_the_whole_tree_and_nothing_else(links, tmp_path):
    # A copy, since a build leaves files behind and trusts those of an earlier one.
    litter = shutil.ignore_patterns("__pycache__", ".*", "*~")
    for folder in ("src/lallo", *LINKED):
        shutil.copytree(ROOT / folder, tmp_path / folder, symlinks=True, ignore=litter)
    for name in ("pyproject.toml", "README.md", *NOTICES):
        shutil.copy(ROOT / name, tmp_path)
    package = tmp_path / "src" / "lallo"
    expected = {
        Path(folder, name).relative_to(package.parent).as_posix()
        for folder, _, names in os.walk(package, followlinks=True)
        for name in names
    }
    if not links:
        for name in LINKED:
            (package / name).unlink()
            (package / name).write_text(f"../../{name}")

    build = "from setuptools.build_meta import build_wheel; build_wheel('dist')"
    subprocess.run([sys.executable, "-P", "-c", build], cwd=tmp_path, check=True)

    with ZipFile(next(tmp_path.glob("dist/*.whl"))) as wheel:
        about = {name for name in wheel.namelist() if ".dist-info/" in name}
        assert set(wheel.namelist()) - about == expected
    assert {"lallo/py.typed", "lallo/launch/applications/lallo-icub.xml"} <= expected
    assert {Path(name).name for name in about} >= {*NOTICES, "entry_points.txt"}
