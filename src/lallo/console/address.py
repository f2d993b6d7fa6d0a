"""Where the console is: a loopback socket, and a secret that is part of its address."""

import hashlib
import os
import re
import secrets
import socket
from contextlib import suppress
from ipaddress import IPv4Address

from lallo.errors import LalloError

TOKEN_VARIABLE = "LALLO_CONSOLE_TOKEN"
LOOPBACK = "127.0.0.1"
TOKEN = r"[A-Za-z0-9_-]{16,200}"


def open_console(port: int = 0, token: str = "") -> tuple[socket.socket, str, str]:
    """A listening socket, the token and the operator's URL. Port 0 takes any free one."""
    token = console_token(token)
    listener = _listen(LOOPBACK, port, "Choose another port, or 0 for any.")
    return listener, token, console_url(listener, token)


def open_for_tablet(address: str, port: int) -> socket.socket:
    """A socket for the participant's page alone, on one network and never on all of them."""
    cure = "Give this computer's own address on the tablet's network, such as 192.168.1.20."
    with suppress(ValueError):
        given = IPv4Address(address)
        if not (given.is_unspecified or given.is_multicast or address == LOOPBACK):
            return _listen(address, port, cure)
    raise LalloError(f"a tablet cannot reach the console at {address!r}. {cure}")


def _listen(address: str, port: int, cure: str) -> socket.socket:
    try:
        return socket.create_server((address, port))
    except (OSError, OverflowError) as error:
        reason = os.strerror(error.errno or 0) if isinstance(error, OSError) else "no such port"
        raise LalloError(
            f"the console cannot listen on {address}, port {port}: {reason}. {cure}"
        ) from None


def console_token(otherwise: str = "") -> str:
    """From the environment, since anyone can read a command line or a YARP port."""
    token = os.environ.get(TOKEN_VARIABLE) or otherwise or secrets.token_urlsafe(18)
    if not re.fullmatch(TOKEN, token):
        raise LalloError(
            f"{TOKEN_VARIABLE} must be 16 to 200 letters, digits, - and _. Change it, or unset it."
        )
    return token


def console_url(listener: socket.socket, token: str) -> str:
    address, port = listener.getsockname()
    return f"http://{address}:{port}/{token}/"


def participant_token(token: str) -> str:
    """Opens the participant's view, and does not reveal the operator's token."""
    return hashlib.sha256(f"participant {token}".encode()).hexdigest()[:24]
