"""Manifests: tables that list recordings with their speakers and labels."""

import math
import os
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath

from lallo import ipa
from lallo.errors import LalloError
from lallo.files.spans import read_spans
from lallo.files.tables import read_table

_REQUIRED = ("file", "speaker", "label")
_OPTIONAL = ("start_s", "end_s", "video")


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


Rows = Sequence[tuple[str, Recording]]


def read_manifest(
    paths: Path | str | Iterable[Path | str],
    speakers: Sequence[str] = (),
    labels: Sequence[str] = (),
) -> list[Recording]:
    """The recordings of one or more manifests, in order; only those asked for, if any are."""
    manifests = [paths] if isinstance(paths, Path | str) else paths
    rows = [row for path in manifests for row in _recordings(Path(path))]
    _check_spellings(rows)
    _check_sounds(rows)
    recordings = [recording for _, recording in rows]
    chosen = _choose("speaker", map(_composed, speakers), {r.speaker for r in recordings})
    recordings = [r for r in recordings if r.speaker in chosen]
    chosen = _choose("label", map(ipa.normalise, labels), {r.label for r in recordings})
    return [r for r in recordings if r.label in chosen]


def _recordings(path: Path) -> Iterator[tuple[str, Recording]]:
    """Each with its place in the manifest, for messages."""
    table = read_table(path, _REQUIRED, _OPTIONAL)
    starts, ends, time_columns = read_spans(table)
    known = {"", *_REQUIRED, *_OPTIONAL, *time_columns}
    for row, start_s, end_s in zip(table.rows, starts, ends, strict=True):
        cells, where = row.cells, f"{path}, line {row.line}"
        if empty := [name for name in _REQUIRED if not cells[name]]:
            raise LalloError(f"{where}: {empty[0]} is empty. Fill it in, or remove the row.")
        for name in ("label", "speaker"):
            _check_letters(where, name, cells[name])
        if start_s < 0 or end_s <= 0 or end_s <= start_s:
            raise LalloError(
                f"{where}: the vowel runs from {start_s:g} to {end_s:g} s. "
                "Give a start_s of 0 or more, and a later end_s."
            )
        recording = Recording(
            file=_locate(path.parent, cells["file"]),
            speaker=_composed(cells["speaker"]),
            label=ipa.normalise(cells["label"]),
            start_s=None if math.isnan(start_s) else start_s,
            end_s=None if math.isnan(end_s) else end_s,
            video=_locate(path.parent, cells["video"]) if cells.get("video") else None,
            extra={name: cell for name, cell in cells.items() if name not in known},
        )
        yield where, recording


def _check_letters(where: str, column: str, text: str) -> None:
    if "?" in text or "\ufffd" in text:
        raise LalloError(
            f"{where}: the {column} {text[:40]!r} has a question mark, which a spreadsheet puts "
            "for a letter that it cannot save. Type it again with none. Save it as CSV UTF-8."
        )
    with suppress(UnicodeError):
        if (meant := text.encode("cp1252").decode()) != text:
            raise LalloError(
                f"{where}: the {column} {text[:40]!r} is {meant[:40]!r}, garbled by a spreadsheet. "
                "Type it again. Save it as CSV UTF-8."
            )


def _check_spellings(rows: Rows) -> None:
    first: dict[str, str] = {}
    for where, recording in rows:
        label = recording.label
        if (other := first.setdefault(ipa.likeness(label), label)) != label:
            raise LalloError(
                f"{where}: the label {label!r} differs from {other!r} only in case or by a letter "
                "that looks alike. Spell them the same, or give them clearly different names."
            )


def _check_sounds(rows: Rows) -> None:
    """Refuse two labels for one sound. A consonant labels only the onset, so it is exempt."""
    sounds: dict[tuple[Path, bool], dict[tuple[float, float, str], str]] = defaultdict(dict)
    for where, one in rows:
        span = one.start_s or 0.0, one.end_s or math.inf, one.label
        sounds[one.file, ipa.is_consonant(one.label)].setdefault(span, where)
    for (file, _), places in sounds.items():
        unfinished: dict[str, tuple[float, float]] = {}
        for span in sorted(places):
            start_s, end_s, label = span
            unfinished = {name: times for name, times in unfinished.items() if times[1] > start_s}
            for other, (first_s, last_s) in unfinished.items():
                # With no end, a row means the most prominent sound, which can be any later one.
                longer_s = max(end_s - start_s, last_s - first_s)
                is_same = math.isinf(longer_s) or min(end_s, last_s) - start_s > longer_s / 2
                if is_same and other != label:
                    raise LalloError(
                        f"{places[span]}: one sound of {file.name} is labelled both {other!r} and "
                        f"{label!r}. Give each row its own start_s and end_s, or remove one."
                    )
            unfinished[label] = start_s, end_s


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
