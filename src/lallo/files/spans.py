"""The start and end times of a table's rows, under the names and units that people give them."""

import math
import re
from dataclasses import dataclass

import numpy as np

from lallo.arrays import Array
from lallo.errors import LalloError
from lallo.files.tables import Table

_EDGES = {
    "start": "start|beginning|begin|beg|onset|from|tmin|xmin|t0|t1",
    "end": "end|stop|finish|offset|to|until|tmax|xmax|t2",
    "duration": "duration|dur",
}
_SECONDS, _MILLISECONDS = "s|secs?|seconds?|ss_msec", "ms|msecs?|millis|milliseconds?"
_OTHER_UNITS = "samples?|frames?|mins?|minutes?|us|hh_mm_ss_ms"
_FILLERS = "(?:(?:timestamp|time|t|vowel|word|sound|segment|interval|in)_?)*"
_UNIT = f"{_SECONDS}|{_MILLISECONDS}|{_OTHER_UNITS}"
_CURE = "Give columns start_s and end_s, in seconds, or empty for lallo to find the sound."


@dataclass(frozen=True)
class _Column:
    name: str
    unit: str | None
    """Empty if the name has no unit. None if it has other words, which make it ambiguous."""


def read_spans(table: Table) -> tuple[list[float], list[float], set[str]]:
    """Each row's start and end in seconds, or NaN, and the columns that they came from."""
    if {"start_s", "end_s"} <= set(table.columns):
        starts, ends = table.numbers(["start_s", "end_s"], blank=math.nan).T
        return starts.tolist(), ends.tolist(), {"start_s", "end_s"}
    start, end = _find(table, "start"), _find(table, "end")
    duration = _find(table, "duration") if start and not end else None
    if end and not start and "offset" in end.name:
        raise LalloError(f"{table.path}: {end.name} may be a start or an end. {_CURE}")
    starts, ends = _seconds(table, start), _seconds(table, end or duration)
    used = [column for column in (start, end, duration) if column]
    # With no unit, only a pair with fractions is surely in seconds, and not in samples or ms.
    is_plain = len(used) == 2 and np.nansum([starts % 1, ends % 1]) > 0
    if not is_plain and (bare := [column.name for column in used if not column.unit]):
        raise LalloError(f"{table.path}: the column {bare[0]} has no unit. {_CURE}")
    ends = starts + ends if duration else ends
    return starts.tolist(), ends.tolist(), {column.name for column in used}


def _find(table: Table, edge: str) -> _Column | None:
    if f"{edge}_s" in table.columns:
        return _Column(f"{edge}_s", "s")
    plain, qualified = [], []
    for name in table.columns:
        if match := re.fullmatch(f"{_FILLERS}(?:{_EDGES[edge]})_?{_FILLERS}({_UNIT})?", name):
            plain.append(_Column(name, match[1] or ""))
        elif re.fullmatch(f"(.+_)?({_EDGES[edge]})_(.+_)?(time|{_UNIT})", name):
            qualified.append(_Column(name, None))
    # An onset may also be a consonant, and "from" a town.
    found = [c for c in plain if _has_numbers(table, c.name)] or qualified
    if len(found) > 1:
        names = " and ".join(column.name for column in found[:2])
        raise LalloError(f"{table.path}: both {names} may be the {edge}. {_CURE}")
    return found[0] if found else None


def _has_numbers(table: Table, name: str) -> bool:
    return any(re.match(r"[-+.,]?\d", row.cells[name]) for row in table.rows)


def _seconds(table: Table, column: _Column | None) -> Array:
    if column is None:
        return np.full(len(table.rows), math.nan)
    where = f"{table.path}: the column {column.name}"
    if column.unit is None:
        raise LalloError(f"{where} may or may not say where the sound is. {_CURE}")
    if re.fullmatch(_OTHER_UNITS, column.unit):
        raise LalloError(f"{where} is not in seconds or milliseconds. {_CURE}")
    try:
        values = table.numbers([column.name], blank=math.nan)[:, 0]
    except LalloError as error:
        raise LalloError(f"{error} {_CURE}" if column.name[-2:] != "_s" else str(error)) from None
    return values / 1000 if re.fullmatch(_MILLISECONDS, column.unit) else values
