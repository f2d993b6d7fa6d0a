"""How one class of message travels."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Topic:
    port: str
    """The last part of the port's name, as in /lallo/<node>/<port>:o."""
    delivery: Literal["queued", "newest", "latched"] = "queued"
    """Every message in order; only the newest; or the newest, repeated to each new reader."""
