"""A YARP network that no other machine can reach.

YARP listens on every interface and has no authentication, so a name server of our own runs only
where loopback is the one interface. Run as a script, this file tries whether that can be arranged.
"""

import ctypes
import importlib.util
import os
import socket
import struct
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import Self

from lallo.errors import LalloError
from lallo.wire.children import Process, expose_plugins, program, spawn, stop

_NEW_USER, _NEW_NETWORK = 0x10000000, 0x40000000
_GET_FLAGS, _SET_FLAGS, _UP = 0x8913, 0x8914, 1
_REQUEST = struct.Struct("16sh22x")

SERVER_TIMEOUT_S = 60.0


def private_yarp_obstacle() -> str:
    """Why this machine cannot run a private YARP network, or "" if it can."""
    if importlib.util.find_spec("_yarp") is None:
        return "YARP is not installed"
    if sys.platform != "linux":
        return "only Linux can keep YARP off the network"
    try:
        program("yarpserver")
    except LalloError:
        return "yarpserver is not installed"
    trial = subprocess.run([sys.executable, "-P", "-m", __name__], capture_output=True, check=False)
    return "" if trial.returncode == 0 else "this system allows no private network namespace"


def enter_private_network() -> None:
    """Leave the machine's network for good. Sockets that are already open go on working.

    Call it before starting any thread: without root, the kernel refuses a process that has several.
    """
    unshare = ctypes.CDLL(None, use_errno=True).unshare
    user, group = os.geteuid(), os.getegid()
    if unshare(_NEW_NETWORK) != 0:
        if unshare(_NEW_USER | _NEW_NETWORK) != 0:
            reason = os.strerror(ctypes.get_errno())
            others = [name for _, name in socket.if_nameindex() if name != "lo"]
            if not any(_ask_kernel(_GET_FLAGS, name) & _UP for name in others):
                return
            raise LalloError(
                f"could not enter a private network namespace ({reason}). "
                "Allow unprivileged user namespaces, or run without YARP."
            )
        Path("/proc/self/setgroups").write_text("deny")
        Path("/proc/self/uid_map").write_text(f"{user} {user} 1")
        Path("/proc/self/gid_map").write_text(f"{group} {group} 1")
    _ask_kernel(_SET_FLAGS, "lo", _ask_kernel(_GET_FLAGS, "lo") | _UP)


def _ask_kernel(request: int, interface: str, flags: int = 0) -> int:
    import fcntl  # Windows has none, and imports this file to learn that it cannot use it

    with socket.socket() as control:
        answer = fcntl.ioctl(control, request, _REQUEST.pack(interface.encode(), flags))
    return int(_REQUEST.unpack(answer)[1])


def _free_number() -> int:
    """YARP gives out the numbers after the server's, so stay below the ephemeral range."""
    for number in range(10_000, 30_000, 2_000):
        with suppress(OSError), socket.create_server(("127.0.0.1", number)):
            return number
    raise LalloError("no port is free for a name server. End some other lallo sessions.")


class PrivateYarp:
    """A name server in a private network, which this process and its children then use.

    YARP reads its address once, so a process can do this once, before it first uses YARP.
    """

    def __init__(self, address: str = "127.0.0.1") -> None:
        self._address = address
        self._servers: list[Process] = []

    def __enter__(self) -> Self:
        enter_private_network()
        folder = tempfile.mkdtemp(prefix="lallo-yarp-")
        # It removes the folder when its input closes, as that does however this process ends.
        self._remover = subprocess.Popen(
            ["sh", "-c", 'read -r _; rm -r -- "$0"', folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        self._number = _free_number()
        Path(folder, "_lallo.conf").write_text(f"{self._address} {self._number} yarp\n")
        os.environ.update(
            YARP_NAMESPACE="/lallo",
            YARP_IP=self._address,
            YARP_CONFIG_HOME=folder,
            YARP_CONFIG_DIRS=folder,
            YARP_DATA_HOME=folder,
        )
        expose_plugins()
        self.start_server()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop_server()
        self._remover.communicate(b"\n")

    def start_server(self) -> None:
        """Start the name server unless it is running."""
        if self._servers and self._servers[0].poll() is None:
            return
        # Without --read the server may advertise another address than the one that it is given.
        options = ["--ip", self._address, "--socket", str(self._number), "--read"]
        self._servers = [spawn([program("yarpserver"), *options], quiet=True)]
        deadline_s = time.monotonic() + SERVER_TIMEOUT_S
        while self._servers[0].poll() is None and time.monotonic() < deadline_s:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", self._number)) == 0:
                    return
            time.sleep(0.02)
        raise LalloError("yarpserver did not start. Run it by hand to see why.")

    def stop_server(self) -> None:
        stop(self._servers, grace_s=0.0)  # it keeps nothing, and takes a second to end politely


if __name__ == "__main__":
    enter_private_network()
