"""From the conductor to the recorder."""

from dataclasses import dataclass

from lallo.game.turn import Take, Turn


@dataclass(frozen=True)
class PlayedTurn:
    """A finished turn, for the record."""

    turn: Turn
    take: Take
