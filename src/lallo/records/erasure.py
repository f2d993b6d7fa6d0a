"""Taking back a turn or a whole participant, and rebuilding the robots that learned from them."""

from pathlib import Path

from lallo.errors import LalloError, explain
from lallo.game.history import LogEntry, amended, check_amendment
from lallo.msgs.game import Amendment
from lallo.records.access import changing
from lallo.records.curriculum import Curriculum
from lallo.records.forgetting import Erased, erase, finish_erasing
from lallo.records.layout import PARTICIPANTS
from lallo.records.participant_log import is_pseudonym
from lallo.records.training_jobs import rebuild


def undo(path: Path, participant: str = "", turn: int | None = None) -> Amendment:
    """By default the last standing turn of the latest participant. Its record stays, marked."""
    with changing(path) as folder:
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
        folder.append(log.participant, LogEntry(folder.next_serial, amendment=change))
        rebuild(Curriculum(folder, log.participant))
        return change


def forget(path: Path, participant: str) -> Erased:
    """Delete all that lallo wrote of a person in the study, and rebuild the robot without them.

    If it is interrupted, the next command that opens the study finishes it.
    """
    with changing(path, forgetting=participant) as folder:
        homes = [home.name for home in path.glob(f"{PARTICIPANTS}/*")]
        is_only_held_out = participant.lower() not in map(str.lower, homes) and (
            is_pseudonym(participant) and folder.study.holds_out(participant)
        )
        if participant not in homes and not is_only_held_out:
            folder.log(participant)  # which raises, and lists those that there are
        erased = erase(folder, participant)
        try:
            if folder.study.robot == "accumulates" and folder.has_begun:
                rebuild(Curriculum(folder, ""))
        except (LalloError, OSError) as error:
            erased = finish_erasing(folder, erased)
            failure = (
                f"{participant}'s data is erased, but the robot is not rebuilt: {explain(error)}"
            )
            raise LalloError("\n".join([failure, *erased.notes, *erased.problems])) from None
        return finish_erasing(folder, erased)
