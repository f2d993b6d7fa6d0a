"""Checks on --out, made before the work, so that a slip costs neither a file nor the wait."""

import os
from pathlib import Path
from typing import Annotated

from typer import Option

from lallo.errors import LalloError


def check_file(out: Path, *suffixes: str) -> None:
    """An existing file is replaced only by another of its kind, so never a recording by a table."""
    if out.is_dir():
        raise LalloError(f"--out {out} is a folder. Name a {suffixes[0]} file.")
    if out.is_file() and out.stat().st_size and out.suffix.lower() not in ("", *suffixes):
        raise LalloError(f"--out would overwrite {out}. Name a {suffixes[0]} file.")
    if not out.exists():
        check_folder(out.parent)


def check_folder(out: Path) -> None:
    existing = next(path for path in (out, *out.parents) if path.exists())
    if not existing.is_dir():
        raise LalloError(f"{existing} is a file, where a folder is needed. Give another path.")
    if not os.access(existing, os.W_OK):
        raise LalloError(f"the folder {existing} is read-only. Write somewhere else.")


def check_robot_folder(out: Path) -> None:
    from lallo.records.study_folder import is_study  # most commands need no study

    check_folder(out)
    place = out.resolve()
    if study := next(filter(is_study, (place, *place.parents)), None):
        raise LalloError(
            f"--out {out} is in the study {study}, whose robots follow from its turns alone. "
            "Give a folder outside it."
        )


def _table_file(out: Path | None) -> Path | None:
    if out:
        check_file(out, ".csv", ".tsv", ".txt")
    return out


TableOut = Annotated[
    Path | None, Option(help="The CSV file, instead of stdout.", callback=_table_file)
]


def _figure_file(figure: Path) -> Path:
    if figure.suffix.lower() != ".png":
        raise LalloError(f"cannot draw {figure}. End its name in .png.")
    return figure


FigureOut = Annotated[Path, Option(help="A PNG file.", callback=_figure_file)]
