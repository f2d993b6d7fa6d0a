"""Reading CSV tables as spreadsheets save them."""

import csv
import io
import math
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from lallo.arrays import Array
from lallo.errors import LalloError

MAX_ROWS = 2_000_000
MAX_BYTES = 256 << 20

_TITLE_LINES, _TITLE_CHARACTERS = 50, 100_000
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


@dataclass(frozen=True)
class Row:
    line: int
    cells: dict[str, str]
    """By column, without surrounding spaces. Cells missing from a short row are empty."""


@dataclass(frozen=True)
class Table:
    path: Path
    columns: tuple[str, ...]
    """In lower case, with underscores between words."""
    delimiter: str
    header_line: int
    body: str

    @cached_property
    def rows(self) -> list[Row]:
        """Every row that is not empty."""
        return [
            Row(line, dict(zip(self.columns, map(_unguard, cells), strict=True)))
            for line, cells in self._records()
        ]

    def numbers(self, columns: Sequence[str], blank: float | None = None) -> Array:
        """(rows, columns) of finite numbers. An empty cell is an error unless `blank` is given."""
        indices = [self.columns.index(_column_name(name)) for name in columns]
        plain = self._plain_numbers()
        if plain is not None:
            return plain[:, indices]
        lines, records = zip(*self._records(), strict=True)
        return np.column_stack(
            [self._column(i, lines, [cells[i] for cells in records], blank) for i in indices]
        )

    def _plain_numbers(self) -> Array | None:
        """The whole table at NumPy's speed, if it holds nothing but numbers."""
        body = self.body
        if self.delimiter != "," and "." not in body:
            body = body.replace(",", ".")
        with suppress(ValueError):
            values = np.loadtxt(body.split("\n"), delimiter=self.delimiter, comments=None, ndmin=2)
            if values.shape[1] == len(self.columns) and np.isfinite(values).all():
                return values
        return None

    def _column(
        self, index: int, lines: Sequence[int], cells: list[str], blank: float | None
    ) -> Array:
        with suppress(ValueError):
            values = np.array(cells, float)
            if np.isfinite(values).all() and "_" not in "".join(cells):
                return values
        has_points = any("." in cell for cell in cells)
        numbers = []
        for line, cell in zip(lines, cells, strict=True):
            text = cell.strip().replace("−", "-").replace(",", ".")
            if blank is not None and text.casefold() in ("", "na", "n/a", "nan"):
                numbers.append(blank)
                continue
            where = f"{self.path}, line {line}: {self.columns[index]} is"
            if not NUMBER.fullmatch(text) or math.isinf(float(text)):
                found = repr(cell.strip()[:40]) if text else "empty"
                raise LalloError(f"{where} {found}. Write a plain number, such as 0.25.")
            if has_points and "," in cell:
                raise LalloError(
                    f"{where} {cell.strip()!r}, but other rows have decimal points. "
                    "Use one decimal mark, and no thousands separator."
                )
            numbers.append(float(text))
        return np.array(numbers)

    def _records(self) -> Iterator[tuple[int, list[str]]]:
        width = len(self.columns)
        reader = csv.reader(
            io.StringIO(self.body), delimiter=self.delimiter, skipinitialspace=True, strict=True
        )
        line = self.header_line + 1
        try:
            for cells in reader:
                if len(cells) > width and "".join(cells[width:]).strip():
                    raise LalloError(
                        f"{self.path}, line {line}: {len(cells)} cells under {width} columns. "
                        f"Put quotes around any cell that contains {self.delimiter!r}."
                    )
                if "".join(cells).strip():
                    yield line, cells if len(cells) == width else (cells + [""] * width)[:width]
                line = self.header_line + reader.line_num + 1
        except csv.Error as error:
            raise LalloError(f"{self.path}, line {line}: {error}. Check its quotes.") from error


def read_table(path: Path | str, required: Sequence[str], optional: Sequence[str] = ()) -> Table:
    """The table under the first line that names every required column."""
    path = Path(path)
    text = _read_text(path)
    wanted = [_column_name(name) for name in required]
    missing = wanted
    for number, line in enumerate(text[:_TITLE_CHARACTERS].split("\n")[:_TITLE_LINES], 1):
        for delimiter in ",;\t|":
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
            names = tuple(map(_column_name, cells))
            absent = [name for name in wanted if name not in names]
            missing = min(missing, absent, key=len)
            if absent:
                continue
            if twice := [name for name in (*wanted, *optional) if names.count(name) > 1]:
                raise LalloError(f"{path} has two columns named {twice[0]}. Remove one.")
            body = "".join(text.split("\n", number)[number:])
            if not re.search(r'[^\s,;|"]', body):
                raise LalloError(f"{path} has a header but no rows. Add at least one.")
            return Table(path, names, delimiter, number, body)
    raise LalloError(
        f"{path} has no column named {', '.join(missing)}. "
        f"Give it a header row with {', '.join(required)}."
    )


def _read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise LalloError(f"{path} is larger than the limit of {MAX_BYTES >> 20} MB. Split it.")
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(MAX_BYTES + 1)
    except UnicodeDecodeError as error:
        raise LalloError(f"{path} is not UTF-8 text. Save it as 'CSV UTF-8'.") from error
    except OSError as error:
        raise LalloError(f"{path}: {error.strerror}. Give the path of a CSV file.") from error
    if not text or text.isspace():
        raise LalloError(f"{path} is empty. Give it a header and at least one row.")
    if len(text) > MAX_BYTES or text.count("\n") > MAX_ROWS + 1:
        raise LalloError(f"{path} has more than the limit of {MAX_ROWS:,} rows. Split it.")
    return text


def _column_name(cell: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", cell.casefold()))


def _unguard(cell: str) -> str:
    cell = cell.strip()
    return cell[1:] if cell[:1] == "'" and cell[1:].startswith(FORMULA_STARTS) else cell
