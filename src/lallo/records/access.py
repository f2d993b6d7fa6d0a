"""The three ways to open a study. Each locks it, and recovers from an interrupted command."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from lallo.errors import LalloError
from lallo.records import layout
from lallo.records.curriculum import Curriculum
from lallo.records.forgetting import erase, finish_erasing
from lallo.records.locks import SessionRunningError, command_lock, no_session, session_lock
from lallo.records.privacy import make_private
from lallo.records.study_folder import StudyFolder
from lallo.records.training_jobs import present_robot

log = logging.getLogger(__name__)


@contextmanager
def changing(path: Path, forgetting: str = "") -> Iterator[StudyFolder]:
    """For a command that changes the record. The person whom it is `forgetting` stays unread."""
    with command_lock(path), no_session(path):
        _recover(path, forgetting)
        try:
            yield StudyFolder(path, skipping=forgetting)
        finally:
            make_private(path)


@contextmanager
def reading(path: Path) -> Iterator[StudyFolder]:
    """The study as its logs now have it, with each robot's folder caught up.

    Beside a running session, or on a disk that cannot be written, nothing is stored, and
    `present_robot` catches up in memory.
    """
    with ExitStack() as held:
        try:
            held.enter_context(command_lock(path))
            held.enter_context(no_session(path))
            _recover(path)
            held.callback(make_private, path)
            is_writable = True
        except (SessionRunningError, OSError):
            is_writable = False
        folder = StudyFolder(path, is_writable=is_writable)
        for participant in folder.robot_owners if is_writable and folder.has_begun else ():
            # A damaged recording stops only the commands that need the robot, which name it.
            with suppress(LalloError):
                present_robot(Curriculum(folder, participant))
        yield folder


@contextmanager
def recording(path: Path, lock: str) -> Iterator[StudyFolder]:
    """For a session, which holds `lock`. Meanwhile commands can only read the study."""
    with ExitStack() as held:
        with command_lock(path):
            held.enter_context(session_lock(path, lock))
            if lock == layout.SESSION_LOCK:
                with session_lock(path, layout.RECORDER_LOCK):
                    pass  # a recorder that yarpmanager started is a session too
            _recover(path)
            folder = StudyFolder(path)
        held.callback(make_private, path)
        yield folder


def _recover(path: Path, forgetting: str = "") -> None:
    make_private(path)
    layout.delete(layout.draft_files(path))
    for home in list(path.glob(f"{layout.PARTICIPANTS}/*")):
        if home.name == forgetting:
            continue
        if (home / layout.FORGETTING).exists():
            folder = StudyFolder(path, skipping=home.name)
            erased = finish_erasing(folder, erase(folder, home.name))
            notes = "An interrupted lallo forget is now finished.", *erased.notes, *erased.problems
            log.warning("%s", "\n".join(notes))
        layout.remove_if_empty(home)
