"""Takes the pages' orders to the modules, and follows each until it is confirmed or given up."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from lallo.msgs.game import Amendment, Command, Naming, Receipt, Reward

Order = Reward | Naming | Command | Amendment

CONFIRM_WITHIN_S = 5.0

_RESEND_S = 0.5
_RESENT = ("pause", "resume", "stop")
"""These commands are idempotent, so they are resent until the conductor confirms them."""


@dataclass(frozen=True)
class Notice:
    """What became of the last order."""

    state: Literal["waiting", "done", "refused"] = "done"
    words: str = ""
    time_s: float = 0.0


def action_of(order: Reward | Command | Amendment) -> str:
    return "reward" if isinstance(order, Reward) else order.action


def handler_of(order: Order) -> str:
    """The module that carries it out."""
    return "recorder" if isinstance(order, Amendment) else "conductor"


def is_resent(order: Order) -> bool:
    return isinstance(order, Command) and order.action in _RESENT


class Dispatch:
    """The server's thread appends to `orders`, and the node's does everything else."""

    def __init__(self) -> None:
        self.orders: deque[Order] = deque()
        self.notice = Notice()
        self.naming = Naming("", 0, "")
        self.has_stopped = False
        """Whether the operator has asked for the end."""
        self._unconfirmed: list[tuple[Reward | Command | Amendment, float]] = []

    def due(self, now_s: float) -> Iterator[Order]:
        waiting, self._unconfirmed = self._unconfirmed, []
        for order, sent_s in waiting:
            if is_resent(order) and now_s >= sent_s + _RESEND_S:
                self._unconfirmed.append((order, now_s))
                yield order
            elif now_s < sent_s + CONFIRM_WITHIN_S:
                self._unconfirmed.append((order, sent_s))
            else:
                words = f"the {handler_of(order)} has not confirmed that. Check, and try again."
                self.notice = Notice("refused", words, now_s)
        while self.orders:
            new = self.orders.popleft()
            self._follow(new, now_s)
            yield new

    def confirm(self, receipt: Receipt, now_s: float) -> None:
        """Show the receipt, even of an rpc order, but not of the frequent rewards of others."""
        ours = [sent for sent in self._unconfirmed if action_of(sent[0]) == receipt.action]
        if ours:
            self._unconfirmed.remove(ours[0])
        if ours or receipt.action not in ("reward", "keep"):
            self.notice = Notice("done" if receipt.done else "refused", receipt.words, now_s)

    def _follow(self, order: Order, now_s: float) -> None:
        if isinstance(order, Naming):
            self.naming = order
            return
        self.has_stopped |= order == Command("stop")
        words = f"Waiting for the {handler_of(order)}."
        if is_resent(order):
            words = f"Kept: the conductor will {action_of(order)} as soon as it answers."
            overtaken = {order, Command("pause"), Command("resume")}
            self._unconfirmed = [sent for sent in self._unconfirmed if sent[0] not in overtaken]
        self._unconfirmed.append((order, now_s))
        self.notice = Notice("waiting", words, now_s)
