"""Manifests: tables that list recordings with their speakers and labels."""

import math
import os
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath

from lallo import ipa
from lallo.errors import LalloError
from lallo.files.tables import read_table

_REQUIRED = ("file", "speaker", "label")
_KNOWN = (*_REQUIRED, "start_s", "end_s", "video")


@dataclass(frozen=True)
class Recording:
    file: Path
    speaker: str
    label: str
    start_s: float | None = None
    """Where the vowel starts, if the manifest says."""
    end_s: float | None = None
    video: Path | None = None
    extra: dict[str, str] = field(default_factory=dict, hash=False)
    """The manifest's other columns, as text."""


def read_manifest(
    paths: Path | str | Iterable[Path | str],
    speakers: Sequence[str] = (),
    labels: Sequence[str] = (),
) -> list[Recording]:
    """The recordings of one or more manifests, in order; only those asked for, if any are."""
    manifests = [paths] if isinstance(paths, Path | str) else paths
    recordings = [recording for path in manifests for recording in _recordings(Path(path))]
    chosen = _choose("speaker", map(_composed, speakers), {r.speaker for r in recordings})
    recordings = [r for r in recordings if r.speaker in chosen]
    chosen = _choose("label", map(ipa.normalise, labels), {r.label for r in recordings})
    return [r for r in recordings if r.label in chosen]


def _recordings(path: Path) -> Iterator[Recording]:
    table = read_table(path, _REQUIRED)
    starts, ends = (
        table.numbers([name], blank=math.nan)[:, 0].tolist()
        if name in table.columns
        else [math.nan] * len(table.rows)
        for name in ("start_s", "end_s")
    )
    for row, start_s, end_s in zip(table.rows, starts, ends, strict=True):
        cells, where = row.cells, f"{path}, line {row.line}"
        if empty := [name for name in _REQUIRED if not cells[name]]:
            raise LalloError(f"{where}: {empty[0]} is empty. Fill it in, or remove the row.")
        if start_s < 0 or end_s <= 0 or end_s <= start_s:
            raise LalloError(
                f"{where}: the vowel runs from {start_s:g} to {end_s:g} s. "
                "Give a start_s of 0 or more, and a later end_s."
            )
        yield Recording(
            file=_locate(path.parent, cells["file"]),
            speaker=_composed(cells["speaker"]),
            label=ipa.normalise(cells["label"]),
            start_s=None if math.isnan(start_s) else start_s,
            end_s=None if math.isnan(end_s) else end_s,
            video=_locate(path.parent, cells["video"]) if cells.get("video") else None,
            extra={name: cell for name, cell in cells.items() if name and name not in _KNOWN},
        )


def _choose(what: str, asked: Iterable[str], present: set[str]) -> set[str]:
    wanted = {name for name in asked if name}
    if unknown := sorted(wanted - present):
        choices = ", ".join(sorted(present)[:30]) + (", ..." if len(present) > 30 else "")
        raise LalloError(f"no recording has the {what} {unknown[0]!r}. Choose from: {choices}.")
    return wanted or present


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text.strip())


def _locate(folder: Path, written: str) -> Path:
    """Find a path that was written on Windows or macOS, which ignore case and Unicode form."""
    literal = folder / written.replace("\\", "/")
    if os.path.exists(literal):  # noqa: PTH110 (Path.exists raises on a name that is too long)
        return literal
    windows = PureWindowsPath(written)
    parts = windows.parts
    # Of C:\study\audio\a.wav, the part below the manifest's folder has come along.
    tails = [parts[first:] for first in range(1, len(parts))] if windows.drive else [parts]
    return next(filter(None, (_follow(folder, tail) for tail in tails)), literal)


def _follow(folder: Path, parts: Sequence[str]) -> Path | None:
    for part in parts:
        key = _composed(part).casefold()
        names = [*os.listdir(folder), ".."] if folder.is_dir() else []  # noqa: PTH208
        matches = [name for name in names if _composed(name).casefold() == key]
        if len(matches) != 1:
            return None
        folder /= matches[0]
    return folder
