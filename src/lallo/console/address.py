"""Where the console is: a loopback socket, and a secret that is part of its address."""

import hashlib
import os
import re
import secrets
import socket

from lallo.errors import LalloError

TOKEN_VARIABLE = "LALLO_CONSOLE_TOKEN"
LOOPBACK = "127.0.0.1"


def open_console(port: int = 0) -> tuple[socket.socket, str, str]:
    """A listening socket, the token and the operator's URL. Port 0 takes any free one."""
    token = console_token()
    try:
        listener = socket.create_server((LOOPBACK, port))
    except (OSError, OverflowError) as error:
        reason = os.strerror(error.errno or 0) if isinstance(error, OSError) else "no such port"
        raise LalloError(
            f"the console cannot listen on port {port}: {reason}. Choose another, or 0 for any."
        ) from None
    return listener, token, console_url(listener, token)


def console_token() -> str:
    """From the environment, since anyone can read a command line or a YARP port."""
    token = os.environ.get(TOKEN_VARIABLE) or secrets.token_urlsafe(18)
    if not re.fullmatch(r"[A-Za-z0-9_-]{16,200}", token):
        raise LalloError(
            f"{TOKEN_VARIABLE} must be 16 to 200 letters, digits, - and _. Change it, or unset it."
        )
    return token


def console_url(listener: socket.socket, token: str) -> str:
    return f"http://{LOOPBACK}:{listener.getsockname()[1]}/{token}/"


def participant_token(token: str) -> str:
    """Opens the participant's view, and does not reveal the operator's token."""
    return hashlib.sha256(f"participant {token}".encode()).hexdigest()[:24]
