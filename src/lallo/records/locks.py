"""Who may use a study when. The system lets go of a lock if its holder is killed.

The commands that work on a study's files take turns at the command lock. A session holds its own
lock throughout, and takes it only in such a turn. So a command can read beside a session, and
nothing can change the study under either.
"""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from lallo.errors import LalloError
from lallo.records.layout import COMMAND_LOCK, RECORDER_LOCK, SESSION_LOCK
from lallo.records.study_folder import check_study

log = logging.getLogger(__name__)


class SessionRunningError(LalloError):
    pass


@contextmanager
def command_lock(study: Path) -> Iterator[None]:
    """Waits until the command before it has finished."""
    check_study(study)
    lock = FileLock(study / COMMAND_LOCK, thread_local=False)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        log.warning("Waiting for another lallo command to finish with %s.", study)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


@contextmanager
def session_lock(study: Path, name: str) -> Iterator[None]:
    """`lallo session` holds one, also while it restarts its recorder, which holds the other."""
    with ExitStack() as held:
        try:
            held.enter_context(FileLock(study / name, blocking=False, thread_local=False))
        except Timeout:
            raise SessionRunningError(f"a session is running in {study}. Stop it first.") from None
        yield


@contextmanager
def no_session(study: Path) -> Iterator[None]:
    with session_lock(study, SESSION_LOCK), session_lock(study, RECORDER_LOCK):
        yield
