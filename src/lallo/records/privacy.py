"""Keeping a folder to its owner."""

import os
import stat
from contextlib import suppress
from pathlib import Path

_OTHERS = stat.S_IRWXG | stat.S_IRWXO


def make_private(folder: Path) -> None:
    """With all that is in it, since a file keeps its mode when it is moved out."""
    _shut_out_others(folder.resolve())
    for parent, folders, files in os.walk(folder):
        for name in folders + files:
            # A draft may be gone by now, and another user's file is behind the private folder.
            with suppress(FileNotFoundError, PermissionError):
                _shut_out_others(Path(parent, name))


def _shut_out_others(path: Path) -> None:
    mode = path.lstat().st_mode
    if mode & _OTHERS and not stat.S_ISLNK(mode):
        path.chmod(stat.S_IMODE(mode) & ~_OTHERS)
