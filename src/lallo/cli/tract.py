"""lallo tract"""

from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from lallo.cli.outputs import TableOut
from lallo.errors import LalloError
from lallo.files.table_output import write_table
from lallo.files.tables import read_table
from lallo.voice import maeda
from lallo.voice.voices import VOICES, VoiceName

HEADER = ("f1", "f2", "f3", "f4", "min_area_cm2")


def main(
    positions: Annotated[
        Path,
        typer.Argument(help=f"A CSV file of {', '.join(maeda.PARAMETERS)} and, if wanted, larynx."),
    ],
    voice: Annotated[VoiceName, typer.Option()] = "man",
    areas: Annotated[
        bool, typer.Option("--areas", help="Add the 29 sections' areas and lengths, glottis first.")
    ] = False,
    out: TableOut = None,
) -> None:
    """Turn Maeda positions into formants in Hz. A formant that a closed tract lacks is empty."""
    table = read_table(positions, maeda.PARAMETERS, ["larynx"])
    if out and out.exists() and out.samefile(positions):
        raise LalloError(f"--out would overwrite the positions in {out}. Name another file.")
    names = maeda.ALL_PARAMETERS if "larynx" in table.columns else maeda.PARAMETERS
    values = table.numbers(names)
    if len(wild := np.argwhere(np.abs(values) > maeda.HARD_LIMIT)):
        row, column = wild[0]
        raise LalloError(
            f"{positions}, row {row + 1} under the header: {names[column]} is "
            f"{values[row, column]:g}. Give standard deviations, at most ±{maeda.HARD_LIMIT:g}."
        )

    from lallo.voice import static

    formants_hz, least_cm2 = static.formants_and_min_area(values, VOICES[voice])
    header, columns = list(HEADER), [formants_hz.round(1), least_cm2.round(6)]
    if areas:
        sections = range(maeda.SECTIONS)
        header += [f"area_{n}_cm2" for n in sections] + [f"length_{n}_cm" for n in sections]
        parts = np.array_split(values, len(values) // 1000 + 1)
        tubes = [np.hstack(maeda.area_function(part, VOICES[voice])).round(6) for part in parts]
        columns.append(np.concatenate(tubes))
    write_table(out, header, np.column_stack(columns))
