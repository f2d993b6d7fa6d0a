"""Processes that cannot outlive this one."""

import ctypes
import os
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Collection, Sequence
from pathlib import Path

from lallo.errors import LalloError

Process = subprocess.Popen[bytes]

_PR_SET_PDEATHSIG = 1
_prctl = ctypes.CDLL(None).prctl if sys.platform == "linux" else None


def program(name: str) -> str:
    """One of YARP's programs. Those beside this Python come first: they match its bindings."""
    found = shutil.which(name, path=Path(sys.executable).parent) or shutil.which(name)
    if found is None:
        raise LalloError(f"{name} is not installed. Run 'make env', which installs YARP.")
    return found


def expose_plugins() -> None:
    """Let YARP find its devices and carriers, as activating the conda environment would."""
    own = Path(sys.prefix, "share", "yarp")
    folders = [
        folder for folder in os.environ.get("YARP_DATA_DIRS", "").split(os.pathsep) if folder
    ]
    if own.is_dir() and str(own) not in folders:
        os.environ["YARP_DATA_DIRS"] = os.pathsep.join([*folders, str(own)])


def spawn(command: Sequence[str], *, sockets: Sequence[int] = (), quiet: bool = False) -> Process:
    """On Linux the kernel kills the child when the calling thread ends, however that happens."""
    parent = os.getpid()

    def follow_parent() -> None:
        if _prctl is not None:
            _prctl(_PR_SET_PDEATHSIG, int(signal.SIGKILL))
        if os.getppid() != parent:
            os._exit(1)

    if sys.platform == "win32":
        raise LalloError("Windows cannot run lallo's YARP modules. Run them on a Linux host.")
    return subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL if quiet else 2,  # standard output is for tables
        stderr=subprocess.DEVNULL if quiet else None,
        pass_fds=sockets,
        process_group=0,  # Ctrl-C is the parent's to handle
        preexec_fn=follow_parent,
    )


def stop(processes: Collection[Process], grace_s: float = 10.0) -> None:
    """Ask them all to end, and kill those that do not."""
    for process in processes:
        process.terminate()
    deadline_s = time.monotonic() + grace_s
    for process in processes:
        try:
            process.wait(max(0.0, deadline_s - time.monotonic()))
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()
