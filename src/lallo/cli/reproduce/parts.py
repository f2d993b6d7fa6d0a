"""The --parts option, which chooses among an experiment's measurements."""

from collections.abc import Callable, Collection, Iterable, Sequence
from pathlib import Path

from lallo.errors import LalloError
from lallo.files.table_output import write_table


def parts_help(known: Collection[str]) -> str:
    return f"Any of {', '.join(known)}, separated by commas."


def chosen_parts(typed: str, known: Collection[str]) -> list[str]:
    chosen = [part.strip() for part in typed.split(",")]
    if unknown := [part for part in chosen if part not in known]:
        raise LalloError(f"there is no part {unknown[0]!r}. Choose from: {', '.join(known)}.")
    return chosen


def write_measures(
    out: Path | None,
    parts: Sequence[str],
    measures: Callable[[str], Iterable[tuple[str, float, int]]],
) -> None:
    """`measures` gives a part's rows: a name, a value, and the number of items behind it."""
    rows = ((p, name, round(float(v), 3), n) for p in parts for name, v, n in measures(p))
    write_table(out, ("part", "measure", "value", "n"), rows)
