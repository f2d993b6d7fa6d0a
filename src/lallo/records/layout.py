"""The files that lallo writes in a study. It deletes and replaces no others."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from lallo.files.atomic import DRAFT_NAME
from lallo.records.robots import ROBOT_FILE, SUMMARY_FILE

DESIGN, GITIGNORE = "study.json", ".gitignore"
START, ROBOT, CHECKPOINTS = "start", "robot", "checkpoints"
REPORT, IMITATIONS = "report.html", "imitations"
PARTICIPANTS, TURNS = "participants", "turns"
CONSENT, LOG, EXPORTS = "consent.json", "log.jsonl", "exports.txt"
CONSOLE = ".console"
"""The console's port and token, so that open pages find the study's next session."""
FORGETTING = "forgetting"
"""An empty file that lies in a participant's folder from the start of `forget` to its end."""
COMMAND_LOCK, SESSION_LOCK, RECORDER_LOCK = ".command.lock", ".session.lock", ".recorder.lock"
LOCKS = COMMAND_LOCK, SESSION_LOCK, RECORDER_LOCK

_REPORT_TITLE = " · lallo report</title>".encode()
_FILE_MANAGERS = r"\.DS_Store|\._.*|Thumbs\.db"


def robot_files(folder: Path) -> list[Path]:
    return _named(folder, re.escape(ROBOT_FILE), re.escape(SUMMARY_FILE))


def checkpoint_files(home: Path) -> list[Path]:
    return _named(home / CHECKPOINTS, "[0-9a-f]{24}")


def report_files(study: Path) -> list[Path]:
    page = [study / REPORT] if is_report(study / REPORT) else []
    return page + _named(study / IMITATIONS, r"[\w-]+_\d{5,}_(caregiver|before|after)\.wav")


def recording_files(participant: Path) -> list[Path]:
    return _named(participant / TURNS, r"\d{5,}\.(wav|safetensors|mp4)")


def participant_files(participant: Path) -> list[Path]:
    """With the mark of an unfinished `forget` last."""
    own = [participant / name for name in (LOG, CONSENT, EXPORTS, FORGETTING)]
    learned = robot_files(participant / ROBOT) + checkpoint_files(participant)
    return recording_files(participant) + learned + [path for path in own if path.exists()]


def draft_files(study: Path) -> list[Path]:
    """What a crash left of the files that were being written."""
    homes = [study, *study.glob(f"{PARTICIPANTS}/*")]
    inner = ("", START, ROBOT, CHECKPOINTS, IMITATIONS, TURNS)
    return [path for home in homes for name in inner for path in _named(home / name, DRAFT_NAME)]


def foreign_files(study: Path) -> list[Path]:
    """Those that somebody else put in the study."""
    own = {study / name for name in (DESIGN, GITIGNORE, CONSOLE, *LOCKS)}
    own.update(robot_files(study / START), robot_files(study / ROBOT), checkpoint_files(study))
    own.update(report_files(study), *map(participant_files, study.glob(f"{PARTICIPANTS}/*")))
    found = (Path(folder, name) for folder, _, files in os.walk(study) for name in files)
    return sorted(p for p in found if p not in own and not re.fullmatch(_FILE_MANAGERS, p.name))


def is_report(path: Path) -> bool:
    return path.is_file() and _REPORT_TITLE in path.read_bytes()


def delete(files: Iterable[Path]) -> None:
    for file in files:
        file.unlink(missing_ok=True)


def remove_if_empty(*folders: Path) -> None:
    """The index and previews that a file manager leaves do not keep a folder."""
    for folder in folders:
        leftovers = _named(folder, _FILE_MANAGERS)
        if len(leftovers) == len(list(folder.glob("*"))):
            delete(leftovers)
            with suppress(FileNotFoundError, NotADirectoryError):
                folder.rmdir()


def _named(folder: Path, *patterns: str) -> list[Path]:
    name = re.compile("|".join(patterns))
    return sorted(path for path in folder.glob("*") if name.fullmatch(path.name) and path.is_file())
