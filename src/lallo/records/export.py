"""A study in formats that other tools read: WAV, TextGrid and CSV."""

import json
import logging
import secrets
import shutil
from collections.abc import Iterable
from copy import copy
from dataclasses import asdict, dataclass
from pathlib import Path

from lallo.errors import LalloError
from lallo.files import articulation
from lallo.files.audio import wav_bytes
from lallo.files.table_output import write_table
from lallo.game.study import Study
from lallo.records.export_columns import COLUMNS, TurnRow
from lallo.records.outcomes import Outcome, outcomes_of
from lallo.records.participant_log import ParticipantLog, turn_stem
from lallo.records.privacy import make_private
from lallo.records.study_folder import StudyFolder
from lallo.records.textgrids import grid_of, stem_of, write_grid
from lallo.records.traces import Traces


@dataclass(frozen=True)
class Exported:
    turns: int
    recordings: int
    left_out: tuple[str, ...]
    problems: tuple[str, ...]
    """One for each turn whose recording could not be read. It still has its row."""


def export(folder: StudyFolder, out: Path, sharing: bool = False) -> Exported:
    if is_inside(out, folder):
        raise LalloError(f"{out} is inside the study folder. Export to a folder outside it.")
    if out.exists() and (
        not out.is_dir() or any(not p.name.startswith(".") for p in out.iterdir())
    ):
        # It may hold someone's corrections, or people whom this export must leave out.
        raise LalloError(f"{out} is not an empty folder. Choose a new one.")
    logs = [log for log in folder.logs.values() if not sharing or "sharing" in log.consent]
    if sharing and not logs:
        raise LalloError(f"nobody in {folder.path} consented to sharing. Nothing was exported.")
    out.mkdir(mode=0o700, parents=True, exist_ok=True)
    make_private(out)
    note_export(logs, out)
    study, left_out = folder.study, tuple(n for n, log in folder.logs.items() if log not in logs)
    if left_out:
        traces = Traces.of(folder, left_out)
        study, logs = traces.erased_from_study(study), [_without(traces, log) for log in logs]
    try:
        rows, problems = _write_turns(logs, out)
        _write_manifest(study, folder.parent_sha256, logs, out / "manifest.json")
    except OSError as error:
        error.filename = error.filename or str(out)  # a full disk names no file
        raise
    make_private(out)
    return Exported(len(rows), sum(bool(row.wav) for row in rows), left_out, tuple(problems))


def is_inside(path: Path, folder: StudyFolder) -> bool:
    return path.resolve().is_relative_to(folder.path.resolve())


def note_export(logs: Iterable[ParticipantLog], path: Path) -> None:
    """So that `forget` can list the copies that it cannot reach. Call it before writing one."""
    try:
        for log in logs:
            log.set_exports(list(dict.fromkeys([*log.exports, str(path.resolve())])))
    except OSError as error:
        logging.getLogger(__name__).warning(
            "The study cannot be written (%s), so lallo forget will not list this copy.",
            error.strerror,
        )


def _without(traces: Traces, log: ParticipantLog) -> ParticipantLog:
    """A copy in memory. The study's own log stays as it is."""
    shared = copy(log)
    shared.entries = [traces.erased_from_entry(entry) for entry in log.entries]
    return shared


def _write_turns(logs: list[ParticipantLog], out: Path) -> tuple[list[TurnRow], list[str]]:
    rows, problems, export_id = [], [], secrets.token_hex(4)
    for log in logs:
        for outcome in outcomes_of(log):
            try:
                rows.append(TurnRow(outcome, _write_recording(log, outcome, out, export_id)))
            except LalloError as problem:
                rows.append(TurnRow(outcome, ""))
                problems.append(str(problem))
    header = [name for name, *_ in COLUMNS]
    write_table(out / "turns.csv", header, ([fill(row) for *_, fill in COLUMNS] for row in rows))
    write_table(out / "dictionary.csv", ("column", "unit", "meaning"), (c[:3] for c in COLUMNS))
    return rows, problems


def _write_recording(log: ParticipantLog, outcome: Outcome, out: Path, export_id: str) -> str:
    """Gives the WAV's path within the export, if the turn has one."""
    turn, stem = outcome.turn, out / log.participant / stem_of(outcome.turn)
    if outcome.undone:
        return ""
    film = turn_stem(log.folder, turn.number).with_suffix(".mp4")
    if "video" in log.consent and film.exists():
        stem.parent.mkdir(exist_ok=True)
        shutil.copyfile(film, stem.with_suffix(".mp4"))
    if not log.has_audio or not len((take := log.take(turn.number)).audio):
        return ""
    stem.parent.mkdir(exist_ok=True)
    stem.with_suffix(".wav").write_bytes(wav_bytes(take.audio))
    write_grid(stem.with_suffix(".TextGrid"), grid_of(turn, take, export_id, outcome.revision))
    if take.said:
        said = enumerate(map(articulation.rows, take.said), 1)
        rows = ([attempt, *row] for attempt, table in said for row in table.tolist())
        write_table(stem.with_suffix(".csv"), ("attempt", *articulation.COLUMNS), rows)
    return f"{log.participant}/{stem.name}.wav"


def _write_manifest(
    design: Study, parent_sha256: str, logs: list[ParticipantLog], path: Path
) -> None:
    study = design.model_dump(mode="json")
    study["held_out"] = [log.participant for log in logs if design.holds_out(log.participant)]
    participants = {
        log.participant: {
            "consent": log.consent,
            "runs": log.runs,
            "rooms": [asdict(room) for room in log.rooms],
        }
        for log in logs
    }
    facts = {"study": study, "parent_sha256": parent_sha256, "participants": participants}
    path.write_text(json.dumps(facts, indent=1, ensure_ascii=False), "utf-8")
