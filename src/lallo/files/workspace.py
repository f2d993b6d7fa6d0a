"""The finished stages of a long training, kept so that it can go on after a kill."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import numpy as np
import safetensors.numpy

from lallo.arrays import Array
from lallo.errors import LalloError
from lallo.files.atomic import DRAFT_NAME, write_atomically

_SETTINGS = "lallo-training.json"
_OWN_FILE = re.compile(rf"stage-[a-z0-9-]+\.safetensors|{DRAFT_NAME}")


class Workspace:
    """It holds the overheard speech itself, and so is private."""

    def __init__(self, folder: Path, settings: Mapping[str, object]) -> None:
        self._folder, path = folder, folder / _SETTINGS
        self.is_resumed = any(folder.glob("stage-*.safetensors")) and path.exists()
        if self.is_resumed:
            try:
                earlier = json.loads(path.read_bytes())
                changed = next((key for key in settings if settings[key] != earlier[key]), None)
            except (ValueError, LookupError, TypeError):
                raise LalloError(f"{path} is damaged. Delete it, and run this again.") from None
            if changed:
                raise LalloError(
                    f"the training in {folder} was begun with --{changed} {earlier[changed]}. "
                    "Give that to go on, or give another --out."
                )
        write_atomically(path, json.dumps(settings).encode(), private=True)

    def get(self, name: str) -> dict[str, Array] | None:
        path = self._path(name)
        try:
            return dict(safetensors.numpy.load_file(path)) if path.exists() else None
        except safetensors.SafetensorError:
            raise LalloError(f"{path} is damaged. Delete it, and run this again.") from None

    def put(self, name: str, arrays: dict[str, Array]) -> None:
        contiguous = {key: np.ascontiguousarray(array) for key, array in arrays.items()}
        write_atomically(self._path(name), safetensors.numpy.save(contiguous), private=True)

    def remove(self) -> None:
        for path in self._folder.iterdir():
            if _OWN_FILE.fullmatch(path.name) or path.name == _SETTINGS:
                path.unlink()
        with suppress(OSError):  # somebody else's file is in it
            self._folder.rmdir()

    def _path(self, name: str) -> Path:
        return self._folder / f"stage-{name.replace(' ', '-')}.safetensors"
