"""Taking back a turn or a whole participant, and rebuilding the robots that learned from them."""

import shutil
from pathlib import Path

from lallo.errors import LalloError
from lallo.game.history import Entry, amended, check_amendment
from lallo.msgs.game import Amendment
from lallo.records.curriculum import Curriculum
from lallo.records.homework import rebuild
from lallo.records.participant_log import CONSENT, EXPORTS
from lallo.records.study_folder import IMITATIONS, PARTICIPANTS, REPORT, StudyFolder, exclusive

_DERIVED = ("robot", IMITATIONS, REPORT)


def undo(path: Path, participant: str = "", turn: int | None = None) -> Amendment:
    """By default the last standing turn of the latest participant. Its record stays, marked."""
    with exclusive(path):
        folder = StudyFolder(path)
        if not participant and turn is not None and len(folder.logs) > 1:
            raise LalloError(
                f"whose turn {turn}? Add --participant, one of: {', '.join(folder.logs)}."
            )
        log = folder.log(participant or folder.latest)
        last = log.entries[-1].amendment if log.entries else None
        if last and last.action == "undo" and turn in (None, last.turn):
            curriculum = Curriculum(folder, log.participant)
            if not curriculum.is_learned():  # that undo was interrupted: finish it, and no other
                rebuild(curriculum)
                return last
        if turn is None:
            if not (standing := amended(log.entries)):
                raise LalloError(
                    f"{log.participant} has no turn left to undo. Nothing was changed."
                )
            turn = standing[-1].number
        change = Amendment("undo", log.participant, turn)
        check_amendment(change, log.entries)
        log.append(Entry(folder.next_serial, amendment=change))
        rebuild(Curriculum(folder, log.participant))
        return change


def forget(path: Path, participant: str) -> list[str]:
    """Delete all that the study holds of a person. Gives the exports that it cannot reach.

    Their data goes first and their empty folder last, so an interrupted run can be repeated.
    """
    with exclusive(path):
        folder = StudyFolder(path, skipping=participant)
        home = path / PARTICIPANTS / participant
        if participant not in [entry.name for entry in (path / PARTICIPANTS).glob("*")]:
            folder.log(participant)  # which raises, and lists those that there are
        listed = home / EXPORTS
        exports = listed.read_text("utf-8").splitlines() if listed.exists() else []
        own = sorted(set(home.iterdir()) - {listed}, key=lambda entry: entry.name != CONSENT)
        # The drafts are what a crash left of a file that was being replaced.
        for entry in [*own, *(path / name for name in _DERIVED), *path.glob(".*.part")]:
            shutil.rmtree(entry) if entry.is_dir() else entry.unlink(missing_ok=True)
        if folder.study.robot == "accumulates" and folder.start.exists():
            curriculum = Curriculum(folder, "")
            curriculum.prune()
            try:
                rebuild(curriculum)
            except LalloError as error:
                raise LalloError(
                    f"{participant}'s data is erased, but the robot is not rebuilt: {error} "
                    "Then run forget again."
                ) from None
        shutil.rmtree(home)
        return exports
