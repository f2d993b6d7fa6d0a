"""A study on disk: its design, its starting robot, and a log for each participant."""

import logging
import re
from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel, ValidationError

from lallo.errors import LalloError
from lallo.files.atomic import write_atomically
from lallo.game.history import LogEntry
from lallo.game.study import Study
from lallo.game.turn import Take
from lallo.learning.robot import Robot
from lallo.records import layout
from lallo.records.layout import CONSENT, DESIGN, FORGETTING, GITIGNORE, PARTICIPANTS, START
from lallo.records.participant_log import ParticipantLog, check_admission
from lallo.records.privacy import make_private
from lallo.records.robots import ROBOT_FILE, load_robot, save_robot, sha256_of

FORMAT_VERSION = 1
FORGOTTEN = "#forgotten"
"""Stands where a forgotten person's pseudonym or typed name stood. Neither can begin with #."""

_IGNORE_ALL = b"# Participants' data.\n*\n"


class _Version(BaseModel):
    lallo_session: int


class _Design(_Version):
    study: Study
    parent_sha256: str
    """Of the robot that the study started from. Empty for a newborn."""


class StudyFolder:
    def __init__(self, path: Path, skipping: str = "", is_writable: bool = True) -> None:
        """`skipping` names a participant to leave unread, as if they had never come."""
        self.path, self.start = path, path / START
        self.is_writable = is_writable
        design = _read_design(path)
        self.study, self.parent_sha256 = design.study, design.parent_sha256
        for mark in path.glob(f"{PARTICIPANTS}/*/{FORGETTING}"):
            if (name := mark.parent.name) != skipping:
                raise LalloError(f"{name} is only partly erased. Run lallo forget {path} {name}.")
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
        make_private(path)
        if not (path / GITIGNORE).exists():
            write_atomically(path / GITIGNORE, _IGNORE_ALL)
        for name in layout.LOCKS:  # now, so that a full disk cannot keep anyone from locking
            (path / name).touch(0o600)
        layout.delete(layout.robot_files(path / START))
        if parent is not None:
            save_robot(parent, path / START)
        _write_design(path, study, sha256_of(parent))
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

    @property
    def has_start(self) -> bool:
        """False until the newborn has babbled."""
        return (self.start / ROBOT_FILE).exists()

    @property
    def has_begun(self) -> bool:
        """Whether the study has a starting robot, or any turn."""
        return self.has_start or any(e.turn for log in self.logs.values() for e in log.entries)

    @property
    def robot_owners(self) -> list[str]:
        """The participants who have a robot of their own, or "" for the one that all share."""
        return list(self.logs) if self.study.robot == "fresh" else [""]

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

    def append(self, participant: str, entry: LogEntry, take: Take | None = None) -> None:
        """Any entry but a turn or a room makes the report out of date, and removes it."""
        if not (entry.turn or entry.room):
            self.remove_report()
        self.log(participant).append(entry, take)

    def remove_report(self) -> None:
        if files := layout.report_files(self.path):
            layout.delete(files)
            logging.getLogger(__name__).warning(
                "The report is out of date, and is removed. For a new one: lallo report %s",
                self.path,
            )

    def hold_out_again(self, given: Study, participants: Sequence[str]) -> None:
        """Forgotten people who come back are held out if `given`, the whole design, says so."""
        for participant in participants:
            if given.holds_out(participant) and not self.study.holds_out(participant):
                held_out = list(self.study.held_out)
                held_out[held_out.index(FORGOTTEN)] = participant
                self.set_study(self.study.model_copy(update={"held_out": tuple(held_out)}))

    def set_study(self, study: Study) -> None:
        if study != self.study:
            _write_design(self.path, study, self.parent_sha256)
            self.study = study


def check_design(folder: StudyFolder, study: Study, parent: Robot | None) -> None:
    """Every participant of a study meets the same design and starting robot, in any language."""
    begun = _without_gaps(folder, study).model_copy(update={"language": study.language})
    if study != begun:
        key = next(key for key, value in study if value != getattr(begun, key))
        raise LalloError(
            f"{folder.path} was begun with another '{key}'. "
            "Leave out the study file, seed and voice to go on with it, or choose a new --out."
        )
    # Not by the recorded hash, which is of the format that the robot then had.
    start = load_robot(folder.start) if parent and folder.parent_sha256 else None
    if parent and sha256_of(parent) != sha256_of(start):
        raise LalloError(
            f"{folder.path} began from another robot. Leave out --robot, or choose a new --out."
        )


def _without_gaps(folder: StudyFolder, given: Study) -> Study:
    """The study's design as `given` spells it. A study file may still name forgotten people."""
    begun, held_out = folder.study, folder.study.held_out
    kept = [name for name in begun.held_out if name != FORGOTTEN]
    others = [name for name in given.held_out if not begun.holds_out(name)]
    if (
        all(map(given.holds_out, kept))
        and len(others) <= begun.held_out.count(FORGOTTEN)
        and all(given.holds_out(name) == begun.holds_out(name) for name in folder.logs)
    ):
        held_out = given.held_out
    pattern = re.escape(begun.name).replace(re.escape(FORGOTTEN), ".+")
    name = given.name if re.fullmatch(pattern, given.name) else begun.name
    return begun.model_copy(update={"held_out": held_out, "name": name})


def is_study(path: Path) -> bool:
    return (path / DESIGN).exists()


def check_study(path: Path) -> None:
    if not is_study(path):
        raise LalloError(f"{path} has no {DESIGN}. Give the --out folder of a session.")


def check_vacant(path: Path) -> None:
    """A new study needs a folder that holds nothing but the traces of an interrupted start."""
    ignored = (path / GITIGNORE).read_bytes() if (path / GITIGNORE).exists() else None
    names = {entry.name for entry in path.iterdir()} if path.exists() else set()
    ours = {*layout.robot_files(path / START), *layout.draft_files(path)}
    if ignored == _IGNORE_ALL and ours.issuperset(path.glob(f"{START}/*")):
        names.discard(START)
    if any(not name.startswith(".") for name in names):
        raise LalloError(f"{path} holds files and is not a lallo study. Choose an empty folder.")
    if ignored is not None and b"*" not in ignored.splitlines():
        raise LalloError(
            f"{path / GITIGNORE} would let git take the participants' data. "
            "Add a line with only * to it, or choose an empty folder."
        )


def _write_design(path: Path, study: Study, parent_sha256: str) -> None:
    design = _Design(lallo_session=FORMAT_VERSION, study=study, parent_sha256=parent_sha256)
    write_atomically(path / DESIGN, design.model_dump_json(indent=1).encode())


def _read_design(path: Path) -> _Design:
    check_study(path)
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
