"""A trajectory as a table, with a row every 5 ms."""

from pathlib import Path

import numpy as np

from lallo.arrays import Array
from lallo.voice import maeda
from lallo.voice.trajectory import Trajectory

COLUMNS = ("time_s", *maeda.PARAMETERS, "f0_hz", "loudness", "voicing", "velum")

_OPENING = ",".join(COLUMNS[:-2]).encode()


def rows(said: Trajectory, start_s: float = 0.0) -> Array:
    source = said.f0_hz, said.loudness, said.voicing, said.velum
    return np.column_stack([start_s + said.times_s, said.positions[:, :6], *source]).round(4)


def is_articulation(table: Path) -> bool:
    if not table.is_file():
        return False
    with table.open("rb") as file:
        return file.read(len(_OPENING)) == _OPENING
