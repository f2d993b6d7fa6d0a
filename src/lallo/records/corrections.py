"""Corrected TextGrids become entries of the log, and the robots are rebuilt from it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from lallo.errors import LalloError
from lallo.game.history import (
    Correction,
    Entry,
    amended,
    played,
)
from lallo.game.turn import Turn
from lallo.records.curriculum import Curriculum
from lallo.records.grid_edits import corrected, is_same
from lallo.records.homework import rebuild
from lallo.records.study_folder import StudyFolder, exclusive
from lallo.records.textgrids import grid_of, read_grid


@dataclass
class Imported:
    files: int = 0
    changes: list[tuple[Turn, Turn]] = field(default_factory=list)
    """Each corrected turn, before and after."""
    notes: list[str] = field(default_factory=list)


def correct(path: Path, sources: Sequence[Path]) -> Imported:
    """All or nothing: if any file has a mistake, each such file is named and none is imported."""
    with exclusive(path):
        folder, files = StudyFolder(path), _textgrids(sources)
        imported, problems = Imported(len(files)), []
        fixes: dict[tuple[str, int], tuple[Turn, Turn]] = {}
        standing = {
            (turn.participant, turn.number): turn
            for log in folder.logs.values()
            for turn in amended(log.entries)
        }
        for file in files:
            try:
                key = _turn_of(file, folder)
                if key not in standing:
                    imported.notes.append(f"{file} is left out: its turn was undone.")
                    continue
                turn, take = standing[key], folder.log(key[0]).take(key[1])
                grid, exported = read_grid(file), grid_of(turn, take)
                fixed = corrected(turn, take, grid, exported)
                if not is_same(grid.tiers.get("key points"), exported.tiers["key points"]):
                    imported.notes.append(f"{file}: key points are found anew, and not imported.")
                if fixes.setdefault(key, (turn, fixed))[1] != fixed:
                    raise LalloError("another file of that name disagrees with it. Give only one.")
            except LalloError as problem:
                problems.append(f"{file}: {problem}")
        if problems:
            raise LalloError("\n".join([*problems, "Nothing was imported."]))
        imported.changes = [(turn, fixed) for turn, fixed in fixes.values() if fixed != turn]
        for _, fixed in imported.changes:
            entry = Entry(folder.next_serial, correction=_correction(fixed))
            folder.log(fixed.participant).append(entry)
        # Also where nothing changed, so that an interrupted import is finished by repeating it.
        curricula = [Curriculum(folder, name) for name in {name for name, _ in fixes}]
        for curriculum in {curriculum.home: curriculum for curriculum in curricula}.values():
            rebuild(curriculum)
        return imported


def _textgrids(sources: Sequence[Path]) -> list[Path]:
    files = []
    for source in sources:
        if source.is_file():
            files.append(source)
            continue
        # A name that begins with a dot is an editor's or macOS's own file.
        found = [p for p in source.rglob("[!.]*") if p.suffix.lower() == ".textgrid"]
        if not found:
            raise LalloError(f"there is no TextGrid at {source}. Give files from lallo export.")
        files += sorted(found)
    return files


def _turn_of(file: Path, folder: StudyFolder) -> tuple[str, int]:
    named = re.fullmatch(r"(.+)_([0-9]{1,9})", file.stem)
    if not named:
        raise LalloError("its name tells no turn. Keep the export's name, as in P07_00012.")
    log, number = folder.log(named[1]), int(named[2])
    if number >= len(played(log.entries)) or not log.has_audio:
        raise LalloError(f"{log.participant} has no recording {number}. Check the study folder.")
    return log.participant, number


def _correction(turn: Turn) -> Correction:
    return Correction(turn.number, turn.reply.start_s, turn.reply.end_s, turn.verdict, turn.name)
