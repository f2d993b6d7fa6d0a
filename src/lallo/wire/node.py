"""What a node is: ports, settings, and a function from a message and a time to messages."""

from collections.abc import Iterable
from typing import ClassVar, Generic, TypeVar

from pydantic import BaseModel, ConfigDict

Messages = Iterable[object]


class Settings(BaseModel):
    """A node's options. Give each field a description: help and the module XML are made from it."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


S = TypeVar("S", bound=Settings)


class Node(Generic[S]):
    """A process of the robot, free of any transport.

    Each message class in `inputs` and `outputs` is one port. The first line of the subclass's
    docstring describes the module. Times are in seconds, on a clock that all modules share. Each
    message is sent as soon as it is yielded, and no two methods ever run at once.
    """

    name: ClassVar[str]
    inputs: ClassVar[tuple[type, ...]] = ()
    outputs: ClassVar[tuple[type, ...]] = ()
    settings_type: ClassVar[type[Settings]] = Settings
    tick_s: ClassVar[float | None] = None
    commands: ClassVar[dict[str, str]] = {}
    """The node's own rpc commands, beside those of every module, with a line of help for each."""

    def __init__(self, settings: S) -> None:
        self.settings = settings

    def start(self, now_s: float) -> Messages:
        """Slow start-up work belongs here, since the ports are open by now."""
        return ()

    def receive(self, message: object, now_s: float) -> Messages:
        return ()

    def tick(self, now_s: float) -> Messages:
        return ()

    def command(self, words: list[str], now_s: float) -> Messages:
        """Carry out one of `commands`. Raise LalloError to refuse it."""
        return ()

    def status(self) -> str:
        """Unlike the other methods it is called from other threads too, so it may only read."""
        return "running"

    def close(self) -> None:
        """Release devices and files."""
