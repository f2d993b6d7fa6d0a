import logging
import os
import socket
from contextlib import ExitStack

from pydantic import Field

from lallo.console.address import (
    LOOPBACK,
    TOKEN_VARIABLE,
    console_token,
    console_url,
    open_console,
    open_for_tablet,
    participant_token,
)
from lallo.console.scene import Scene
from lallo.errors import LalloError
from lallo.msgs.body import LedCode, LipOverlay
from lallo.msgs.game import Amendment, Command, Cue, Deck, Naming, Receipt, Reward, Room
from lallo.msgs.health import Heartbeat
from lallo.msgs.learning import Progress, RobotVersion
from lallo.msgs.senses import Audio
from lallo.msgs.speech import Speaking
from lallo.wire.node import Messages, Node, Settings

log = logging.getLogger(__name__)


class ConsoleSettings(Settings):
    modules: tuple[str, ...] = Field(default=(), description="The modules whose health is shown.")
    port: int = Field(default=0, ge=0, le=65535, description="On loopback. 0 takes a free one.")
    socket_fd: int = Field(
        default=-1, ge=-1, description="An inherited listening socket, in place of the port."
    )
    tablet_address: str = Field(
        default="",
        description="Also serve the participant's page, and no other, at this address of ours.",
    )
    tablet_fd: int = Field(default=-1, ge=-1, description="An inherited socket at that address.")


class ConsoleNode(Node[ConsoleSettings]):
    """Serves the operator's web page and the participant's, by default on this host only."""

    name = "console"
    inputs = (
        Cue,
        Progress,
        RobotVersion,
        Room,
        Audio,
        LipOverlay,
        Speaking,
        LedCode,
        Heartbeat,
        Receipt,
        Deck,
    )
    outputs = (Reward, Naming, Command, Amendment)
    settings_type = ConsoleSettings
    tick_s = 0.1

    def __init__(self, settings: ConsoleSettings) -> None:
        super().__init__(settings)
        self.url = ""
        self._scene, self._held = Scene(settings.modules), ExitStack()

    def start(self, now_s: float) -> Messages:
        from lallo.console.server import serving

        listener, token = self._listen()
        tablet = self._listen_for_tablet(listener.getsockname()[1])
        self._held.enter_context(serving(self._scene, [listener, *tablet], token))
        self._port, self.url = listener.getsockname()[1], console_url(listener, token)
        if not os.environ.get(TOKEN_VARIABLE):
            log.warning("the console is at %s", self.url)
            for own in tablet:
                log.warning(
                    "the tablet's page is at %s", console_url(own, participant_token(token))
                )
        return ()

    def receive(self, message: object, now_s: float) -> Messages:
        self._scene.note(message, now_s)
        return list(self._scene.dispatch.due(now_s))

    def tick(self, now_s: float) -> Messages:
        return self.receive(None, now_s)

    def status(self) -> str:
        return f"on port {self._port}"

    def close(self) -> None:
        self._held.close()

    def _listen(self) -> tuple[socket.socket, str]:
        if self.settings.socket_fd >= 0:
            return self._inherit(self.settings.socket_fd, LOOPBACK), console_token()
        listener, token, _ = open_console(self.settings.port)
        return self._held.enter_context(listener), token

    def _listen_for_tablet(self, port: int) -> list[socket.socket]:
        address, descriptor = self.settings.tablet_address, self.settings.tablet_fd
        if not address:
            return []
        if descriptor >= 0:
            return [self._inherit(descriptor, address)]
        return [self._held.enter_context(open_for_tablet(address, port))]

    def _inherit(self, descriptor: int, address: str) -> socket.socket:
        refusal = LalloError(f"descriptor {descriptor} is not a socket on {address}. Give a port.")
        try:
            listener = self._held.enter_context(socket.socket(fileno=os.dup(descriptor)))
        except OSError:
            raise refusal from None
        if listener.getsockname()[:1] != (address,):
            raise refusal
        return listener
