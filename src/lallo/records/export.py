"""A study in formats that other tools read: WAV, TextGrid and CSV."""

import json
import shutil
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path

from lallo.errors import LalloError
from lallo.files.audio import wav_bytes
from lallo.files.table_output import write_table
from lallo.game.measures import measure
from lallo.records.export_columns import COLUMNS, Row
from lallo.records.outcomes import outcomes_of
from lallo.records.participant_log import EXPORTS, ParticipantLog, turn_stem
from lallo.records.study_folder import StudyFolder
from lallo.records.textgrids import grid_of, stem_of, write_grid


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
    note_export(logs, out)
    rows, problems = [], []
    for log in logs:
        for outcome in outcomes_of(log):
            row = Row(outcome, "", outcome.turn.reply.measures, log.has_audio)
            try:
                rows.append(_write_recording(log, row, out))
            except LalloError as problem:
                rows.append(row)
                problems.append(str(problem))
    header = [name for name, *_ in COLUMNS]
    write_table(out / "turns.csv", header, ([fill(row) for *_, fill in COLUMNS] for row in rows))
    write_table(out / "dictionary.csv", ("column", "unit", "meaning"), (c[:3] for c in COLUMNS))
    _write_manifest(folder, logs, out / "manifest.json")
    left_out = tuple(name for name, log in folder.logs.items() if log not in logs)
    return Exported(len(rows), sum(bool(row.wav) for row in rows), left_out, tuple(problems))


def is_inside(path: Path, folder: StudyFolder) -> bool:
    return path.resolve().is_relative_to(folder.path.resolve())


def note_export(logs: Iterable[ParticipantLog], path: Path) -> None:
    """So that `forget` can list the copies that it cannot reach. Call it before writing one."""
    for log in logs:
        with (log.folder / EXPORTS).open("a", encoding="utf-8") as file:
            print(path.resolve(), file=file)


def _write_recording(log: ParticipantLog, row: Row, out: Path) -> Row:
    outcome = row.outcome
    turn, stem = outcome.turn, out / log.participant / stem_of(outcome.turn)
    if outcome.undone:
        return row
    film = turn_stem(log.folder, turn.number).with_suffix(".mp4")
    if "video" in log.consent and film.exists():
        stem.parent.mkdir(exist_ok=True)
        shutil.copyfile(film, stem.with_suffix(".mp4"))
    if not log.has_audio or not len((take := log.take(turn.number)).audio):
        return row
    stem.parent.mkdir(exist_ok=True)
    stem.with_suffix(".wav").write_bytes(wav_bytes(take.audio))
    write_grid(stem.with_suffix(".TextGrid"), grid_of(turn, take))
    measures = row.measures
    if outcome.realigned:
        measures = measure(take.audio, turn.reply.start_s, turn.reply.end_s, measures.ceiling_hz)
    return Row(outcome, f"{log.participant}/{stem.name}.wav", measures, row.is_learnable)


def _write_manifest(folder: StudyFolder, logs: list[ParticipantLog], path: Path) -> None:
    study = folder.study.model_dump(mode="json")
    study["held_out"] = [log.participant for log in logs if folder.study.holds_out(log.participant)]
    participants = {
        log.participant: {
            "consent": log.consent,
            "runs": log.runs,
            "rooms": [asdict(room) for room in log.rooms],
        }
        for log in logs
    }
    facts = {"study": study, "parent_sha256": folder.parent_sha256, "participants": participants}
    path.write_text(json.dumps(facts, indent=1, ensure_ascii=False), "utf-8")
