"""Writing CSV tables so that spreadsheets open them safely."""

import io
import math
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

import numpy as np

from lallo.arrays import Array
from lallo.files.atomic import replacing
from lallo.files.tables import FORMULA_STARTS, NUMBER


def write_table(
    path: Path | str | None, header: Sequence[str], rows: Iterable[Sequence[object]] | Array
) -> None:
    """Write to `path` atomically, or to standard output as the rows arrive.

    Floats get eight significant digits, NaN an empty cell, and booleans 0 or 1. Text that a
    spreadsheet would run as a formula gets a leading apostrophe, which `read_table` removes.
    """
    if path is None:
        if isinstance(sys.stdout, io.TextIOWrapper):  # a locale's encoding may have no IPA
            sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
        sys.stdout.writelines(_lines(header, rows))
        return
    _write(path, _lines(header, rows))


def write_blocks(path: Path, header: Sequence[str], blocks: Iterable[Array]) -> None:
    """As `write_table`, for arrays of floats that arrive one after another."""
    _write(path, chain(_lines(header, []), map(_numbers, blocks)))


def _write(path: Path | str, lines: Iterable[str]) -> None:
    with replacing(path) as file:
        file.writelines(line.encode(errors="backslashreplace") for line in lines)


def _numbers(rows: Array) -> str:
    template = ",".join(["%.8g"] * rows.shape[1]) + "\n"
    return (template * len(rows) % tuple(rows.ravel().tolist())).replace("nan", "")


def _lines(header: Sequence[str], rows: Iterable[Sequence[object]] | Array) -> Iterator[str]:
    yield ",".join(map(_cell, header)) + "\n"
    if isinstance(rows, np.ndarray) and rows.dtype.kind == "f":
        for start in range(0, len(rows), 10_000):
            yield _numbers(rows[start : start + 10_000])
    else:
        for row in rows:
            yield ",".join(map(_cell, row)) + "\n"


def _cell(value: object) -> str:
    if isinstance(value, float | np.floating):
        return "" if math.isnan(value) else f"{value:.8g}"
    if isinstance(value, bool | np.bool_):
        return str(int(value))
    text = "" if value is None else str(value)
    if text.lstrip(" ").startswith(FORMULA_STARTS) and not NUMBER.fullmatch(text):
        text = "'" + text
    # Semicolons and tabs are quoted too: some spreadsheets split on them.
    return '"' + text.replace('"', '""') + '"' if re.search(r'[",;\t\r\n]', text) else text
