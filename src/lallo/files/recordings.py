"""Every recording below a folder, a minute at a time."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from lallo.arrays import RATE_HZ, Array
from lallo.errors import LalloError
from lallo.files.audio import stream_audio
from lallo.files.media import open_media

_PIECE = 60 * RATE_HZ


class RecordingFolder:
    """A file's content decides whether it is a recording. `on_fault` is told of the others."""

    def __init__(self, folder: Path, on_fault: Callable[[str], object]) -> None:
        if not folder.is_dir():
            raise LalloError(f"there is no folder {folder}. Give a folder of recordings.")
        below = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
        visible = (path for path in below if not any(p.startswith(".") for p in path.parts))
        is_recording = {folder / path: _has_sound(folder / path) for path in sorted(visible)}
        self.paths, self._on_fault = [path for path, yes in is_recording.items() if yes], on_fault
        if self.paths and (others := [path for path, yes in is_recording.items() if not yes]):
            on_fault(f"Passing over {len(others)} files with no sound, such as {others[0]}.")
        if not self.paths:
            raise LalloError(f"there is no recording in {folder}. Give a folder of sound files.")

    def pieces(self, rng: np.random.Generator) -> Iterator[Array]:
        """The files in a random order. No piece has sound from two of them."""
        for index in rng.permutation(len(self.paths)):
            pending = np.zeros(0, np.float32)
            try:
                for block in stream_audio(self.paths[index]):
                    pending = np.append(pending, block)
                    while len(pending) >= 1.5 * _PIECE:
                        yield pending[:_PIECE]
                        pending = pending[_PIECE:]
            except LalloError as error:
                self._on_fault(f"Passing over a recording: {error}")
            if len(pending) > RATE_HZ // 5:
                yield pending


def _has_sound(path: Path) -> bool:
    try:
        with open_media(path) as container:
            return bool(container.streams.audio)
    except (LalloError, OSError):
        return False
