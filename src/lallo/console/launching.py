"""The console of a command. Its sockets are opened before the modules enter a private network."""

import os
import re
import socket
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from lallo.console.address import (
    TOKEN,
    TOKEN_VARIABLE,
    console_url,
    open_console,
    open_for_tablet,
    participant_token,
)
from lallo.errors import LalloError
from lallo.files.atomic import write_atomically
from lallo.records.layout import CONSOLE
from lallo.wire.application import Application


@contextmanager
def with_console(app: Application, port: int, study: Path | None = None) -> Iterator[Application]:
    """Prints the address. A `study` keeps its address, so that open pages find its next session."""
    console = next(module for module in app.modules if module.name == "console")
    is_given = bool(os.environ.get(TOKEN_VARIABLE))
    with ExitStack() as held:
        listener, token, url = _open(port, study)
        sockets = {"socket_fd": held.enter_context(listener).fileno()}
        port = listener.getsockname()[1]
        news = f"Console: {url}"
        if address := console.options.get("tablet_address"):
            tablet = held.enter_context(open_for_tablet(str(address), port))
            sockets["tablet_fd"] = tablet.fileno()
            news += f"\nParticipant's page: {console_url(tablet, participant_token(token))}"
        if study:
            kept = f"{port} {'' if is_given else token}\n"
            write_atomically(study / CONSOLE, kept.encode(), private=True)
        print(news, file=sys.stderr)
        if not is_given:
            os.environ[TOKEN_VARIABLE] = token
            held.callback(os.environ.pop, TOKEN_VARIABLE)
        options = {**console.options, **sockets}
        served = replace(console, options=options, sockets=tuple(sockets.values()))
        yield replace(app, modules=tuple(served if m is console else m for m in app.modules))


def _open(port: int, study: Path | None) -> tuple[socket.socket, str, str]:
    path = study / CONSOLE if study else None
    text = path.read_text("ascii", "replace") if path and path.exists() else ""
    if last := re.fullmatch(rf"(\d+) ({TOKEN})?\n", text):
        with suppress(LalloError):
            return open_console(port or int(last[1]), last[2] or "")
        if not port:  # whatever has that port may have been sent the token, so it is not kept
            print("The console's last port is taken, so it has a new address.", file=sys.stderr)
    return open_console(port)
