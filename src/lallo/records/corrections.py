"""Corrected TextGrids become entries of the log, and the robots are rebuilt from it."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from lallo.arrays import RATE_HZ
from lallo.errors import LalloError
from lallo.game.history import Correction, LogEntry, Revision, played, revisions
from lallo.game.turn import Take, Turn
from lallo.records.access import changing
from lallo.records.curriculum import Curriculum
from lallo.records.grid_edits import SAME_S, is_out_of_date, is_same, merged
from lallo.records.study_folder import StudyFolder
from lallo.records.textgrids import POINT_TIER, key_points, read_grid
from lallo.records.training_jobs import rebuild


@dataclass
class Imported:
    files: int = 0
    changes: list[tuple[Turn, Revision]] = field(default_factory=list)
    """Each corrected turn, before and after."""
    notes: list[str] = field(default_factory=list)


def correct(path: Path, sources: Sequence[Path]) -> Imported:
    """All or nothing: if any file has a mistake or a conflict, each is named and none imported."""
    with changing(path) as folder:
        files = _textgrids(sources)
        imported, problems, annotated = Imported(len(files)), [], set()
        standing = {name: revisions(log.entries) for name, log in folder.logs.items()}
        for file in files:
            try:
                participant, number = _turn_of(file, folder)
                annotated.add(participant)
                if states := standing[participant].get(number):
                    _merge(file, states, folder.log(participant).take(number), imported)
                else:
                    imported.notes.append(f"{file} is left out: its turn was undone.")
            except LalloError as problem:
                problems.append(f"{file}: {problem}")
        if problems:
            raise LalloError("\n".join([*problems, "Nothing was imported."]))
        for turn, fixed in imported.changes:
            entry = LogEntry(folder.next_serial, correction=_correction(fixed))
            folder.append(turn.participant, entry)
        # Also where nothing changed, so that an interrupted import is finished by repeating it.
        for owner in folder.robot_owners:
            if not owner or owner in annotated:
                rebuild(Curriculum(folder, owner))
        return imported


def _merge(file: Path, states: list[Revision], take: Take, imported: Imported) -> None:
    """Adds the file's edits to `states`, where the next file of that turn meets them."""
    grid, duration_s, turn = read_grid(file), len(take.audio) / RATE_HZ, states[-1].turn
    if abs(grid.duration_s - duration_s) > SAME_S:
        raise LalloError(
            f"it lasts {grid.duration_s:.3f} s and that turn {duration_s:.3f} s. "
            "Check that it was exported from this study."
        )
    # The path tells apart the copies of one export that were handed to two annotators.
    source = hashlib.sha256(repr((str(file.resolve()), grid.origin)).encode()).hexdigest()[:16]
    fixed = Revision(merged(states, take, grid, source), source)
    if fixed.turn != turn:
        states.append(fixed)
        imported.changes.append((turn, fixed))
    if POINT_TIER in grid.tiers and not is_same(grid.tiers[POINT_TIER], key_points(take)):
        imported.notes.append(f"{file}: key points are found anew, and not imported.")
    if is_out_of_date(fixed.turn, grid):
        imported.notes.append(f"{file}: its turn has newer changes, which stay.")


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


def _correction(revision: Revision) -> Correction:
    turn, reply = revision.turn, revision.turn.reply
    span_s = reply.start_s, reply.end_s
    return Correction(
        turn.number, *span_s, turn.verdict, turn.name, reply.measures, revision.source
    )
