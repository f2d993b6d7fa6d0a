"""Questions to the name server and to other ports. None of them waits for long."""

import re
import socket
from typing import Any

from lallo.errors import LalloError
from lallo.wire.bindings import yarp

TIMEOUT_S = 2.0


def join() -> None:
    """Start YARP in this process, and make sure that its name server answers."""
    yarp.Network.init()
    if not server_answers():
        raise LalloError(
            f"no YARP name server answers for {yarp.Network.getNameServerName()}. "
            "Start 'yarpserver', or point to the robot's with 'yarp conf HOST 10000'."
        )


def server_answers() -> bool:
    server = yarp.Network.getNameServerContact()
    try:
        # YARP would wait for minutes on a host that is switched off, and logs each refusal.
        socket.create_connection((server.getHost(), server.getPort()), TIMEOUT_S).close()
    except (OSError, OverflowError):
        return False
    return bool(yarp.Network.checkNetwork(5 * TIMEOUT_S))


def registered() -> list[str]:
    """Every port name that the server knows. The port of a killed process stays listed."""
    question, answer = _bottle(["list"]), yarp.Bottle()
    yarp.Network.writeToNameServer(question, answer, _style())
    return re.findall(r"registration name (\S+) ip", answer.toString())


def is_registered(port: str) -> bool:
    return bool(yarp.Network.queryName(port).isValid())


def is_alive(port: str) -> bool:
    return sources_of(port) is not None


def sources_of(port: str) -> list[str] | None:
    """The ports that write to this one, or None if it does not answer."""
    return ask(port, ["list", "in"], admin=True)


def connect(source: str, target: str, carrier: str) -> bool:
    """Make the link, or replace it if there is one."""
    style = _style()
    style.carrier = carrier
    return bool(yarp.Network.connect(source, target, style))


def ask(
    port: str, words: list[str], *, admin: bool = False, timeout_s: float = TIMEOUT_S
) -> list[str] | None:
    """One remote procedure call: the items of the reply, or None if there was none."""
    contact = yarp.Network.queryName(port)
    style, answer = _style(timeout_s), yarp.Bottle()
    style.admin, style.carrier = admin, "tcp"  # the stock recorder ignores the default, text_ack
    if not contact.isValid() or not yarp.Network.write(contact, _bottle(words), answer, style):
        return None
    values = [answer.get(index) for index in range(answer.size())]
    return [value.asString() if value.isString() else value.toString() for value in values]


def open_port(port: Any, name: str) -> None:
    """Open on a socket that the system chooses.

    A restarted name server would hand out again the numbers that running modules still hold.
    """
    for _ in range(5):
        with socket.socket() as probe:
            probe.bind(("", 0))
            number = probe.getsockname()[1]
        if port.open(yarp.Contact(name, "tcp", "", number)):
            return
    raise LalloError(f"could not open the port {name}. Check the name and the name server.")


def _style(timeout_s: float = TIMEOUT_S) -> Any:
    style = yarp.ContactStyle()
    style.quiet, style.timeout = True, timeout_s
    return style


def _bottle(words: list[str]) -> Any:
    bottle = yarp.Bottle()
    for word in words:
        bottle.addString(word)
    return bottle
