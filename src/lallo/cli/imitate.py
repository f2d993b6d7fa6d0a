"""lallo imitate"""

from collections import Counter
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from lallo import api
from lallo.cli.batch import Batch
from lallo.cli.outputs import check_folder
from lallo.errors import LalloError
from lallo.files.table_output import write_table
from lallo.voice import maeda

_COLUMNS = ("time_s", *maeda.PARAMETERS, "f0_hz", "loudness")


def main(
    robot: Annotated[Path, typer.Argument(help="A folder made by 'lallo teach' or a session.")],
    files: Annotated[
        list[Path], typer.Argument(help="Audio or video, of up to ten minutes.", readable=False)
    ],
    out: Annotated[Path, typer.Option(help="The folder for <stem>.wav and <stem>.csv.")],
    seed: Annotated[int, typer.Option(min=0, help="For the breath noise in the voice.")] = 0,
) -> None:
    """Say each file back in the robot's own voice, with the file's timing."""
    speaker = api.load_robot(robot)
    files = list(dict.fromkeys(files))
    _check_names(files, out)
    with Batch() as batch:
        list(batch.map(files, lambda file: _imitate(speaker, file, out, seed)))


def _check_names(files: list[Path], out: Path) -> None:
    if out.suffix.lower() == ".wav" and not out.is_dir():
        raise LalloError(f"--out {out} is a file's name. Give a folder, for <stem>.wav.")
    check_folder(out)
    stem, count = Counter(file.stem for file in files).most_common(1)[0]
    if count > 1:
        raise LalloError(f"{count} files would all become {stem}.wav. Give each its own --out.")
    for file in files:
        wav, table = out / f"{file.stem}.wav", out / f"{file.stem}.csv"
        is_earlier_imitation = _is_articulation(table) and wav.resolve() != file.resolve()
        if not is_earlier_imitation and (taken := next(filter(Path.exists, (wav, table)), None)):
            raise LalloError(f"the imitation would overwrite {taken}. Give another --out.")


def _is_articulation(table: Path) -> bool:
    return table.is_file() and table.read_bytes().startswith(",".join(_COLUMNS).encode())


def _imitate(robot: api.Robot, file: Path, out: Path, seed: int) -> None:
    speech = api.imitate(robot, file, seed=seed)
    said = speech.trajectory
    table = np.column_stack([said.times_s, said.positions[:, :6], said.f0_hz, said.loudness])
    write_table(out / f"{file.stem}.csv", _COLUMNS, table.round(4))
    speech.write_wav(out / f"{file.stem}.wav")
