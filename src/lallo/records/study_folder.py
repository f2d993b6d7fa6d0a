"""A study on disk: its design, its starting robot, and a log for each participant."""

import fcntl
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from pydantic import BaseModel, ValidationError

from lallo.errors import LalloError
from lallo.files.atomic import write_atomically
from lallo.game.study import Study
from lallo.learning.robot import Robot
from lallo.records.participant_log import CONSENT, ParticipantLog, check_admission
from lallo.records.robots import load_robot, save_robot, sha256_of

FORMAT_VERSION = 1
DESIGN = "study.json"
PARTICIPANTS = "participants"
REPORT, IMITATIONS = "report.html", "imitations"


class _Version(BaseModel):
    lallo_session: int


class _Design(_Version):
    study: Study
    parent_sha256: str
    """Of the robot that the study started from. Empty for a newborn."""


class StudyFolder:
    def __init__(self, path: Path, skipping: str = "") -> None:
        """`skipping` names a participant to leave unread, as if they had never come."""
        self.path, self.start = path, path / "start"
        design = _read_design(path)
        self.study, self.parent_sha256 = design.study, design.parent_sha256
        consents = sorted(path.glob(f"{PARTICIPANTS}/*/{CONSENT}"))
        logs = [
            ParticipantLog(consent.parent)
            for consent in consents
            if consent.parent.name != skipping
        ]
        logs.sort(key=lambda log: log.entries[0].serial if log.entries else float("inf"))
        self.logs = {log.participant: log for log in logs}

    @staticmethod
    def create(path: Path, study: Study, parent: Robot | None) -> "StudyFolder":
        check_vacant(path)
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_atomically(path / ".gitignore", b"# Participants' data.\n*\n")
        shutil.rmtree(path / "start", ignore_errors=True)
        if parent is not None:
            save_robot(parent, path / "start")
        design = _Design(lallo_session=FORMAT_VERSION, study=study, parent_sha256=sha256_of(parent))
        write_atomically(path / DESIGN, design.model_dump_json(indent=1).encode())
        return StudyFolder(path)

    @property
    def next_serial(self) -> int:
        return 1 + max(
            (log.entries[-1].serial for log in self.logs.values() if log.entries), default=0
        )

    @property
    def latest(self) -> str:
        """The participant who was last in a session, or nothing."""
        runs = [(e.serial, name) for name, log in self.logs.items() for e in log.entries if e.run]
        return max(runs)[1] if runs else ""

    def log(self, participant: str) -> ParticipantLog:
        if participant not in self.logs:
            raise LalloError(
                f"{self.path} has no participant {participant!r}. "
                f"It has: {', '.join(self.logs) or 'nobody'}."
            )
        return self.logs[participant]

    def home(self, participant: str) -> Path:
        """The folder that holds the robot that this participant meets, and its checkpoints."""
        return self.log(participant).folder if self.study.robot == "fresh" else self.path

    def admit(self, participant: str, consent: Sequence[str]) -> ParticipantLog:
        if participant not in self.logs:
            check_admission(participant, consent)
            folder = self.path / PARTICIPANTS / participant
            self.logs[participant] = ParticipantLog.admit(folder, consent)
        return self.logs[participant]


def check_design(folder: StudyFolder, study: Study, parent: Robot | None) -> None:
    """Every participant of a study meets the same design and the same starting robot."""
    if study != folder.study:
        key = next(key for key, value in study if value != getattr(folder.study, key))
        raise LalloError(
            f"{folder.path} was begun with another '{key}'. "
            "Leave out the study file and seed to go on with it, or choose a new --out."
        )
    # Not by the recorded hash, which is of the format that the robot then had.
    start = load_robot(folder.start) if parent and folder.parent_sha256 else None
    if parent and sha256_of(parent) != sha256_of(start):
        raise LalloError(
            f"{folder.path} began from another robot. Leave out --robot, or choose a new --out."
        )


def is_study(path: Path) -> bool:
    return (path / DESIGN).exists()


def check_vacant(path: Path) -> None:
    """A new study needs a folder that holds nothing but the traces of an interrupted start."""
    names = {entry.name for entry in path.iterdir()} if path.exists() else set()
    ours = {".gitignore", "start"} if ".gitignore" in names else set()
    if any(not name.startswith(".") for name in names - ours):
        raise LalloError(f"{path} holds files and is not a lallo study. Choose an empty folder.")


@contextmanager
def exclusive(path: Path) -> Iterator[None]:
    """One writer at a time. The kernel lets go if the holder is killed."""
    if not path.is_dir():
        raise LalloError(f"{path} is not a folder. Give the --out folder of a session.")
    descriptor = os.open(path, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise LalloError(f"a session is running in {path}. Stop it first.") from None
        yield
    finally:
        os.close(descriptor)


def _read_design(path: Path) -> _Design:
    if not is_study(path):
        raise LalloError(f"{path} has no {DESIGN}. Give the --out folder of a session.")
    text = (path / DESIGN).read_bytes()
    try:
        version = _Version.model_validate_json(text).lallo_session
        if version > FORMAT_VERSION:
            raise LalloError(
                f"{path} has session format {version}, and this lallo reads up to "
                f"{FORMAT_VERSION}. Upgrade lallo."
            )
        return _Design.model_validate_json(text)
    except ValidationError:
        raise LalloError(
            f"{path / DESIGN} is damaged, or is not lallo's. Restore it from a backup."
        ) from None
