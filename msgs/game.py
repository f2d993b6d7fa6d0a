"""What passes between the game and the people in it."""

from dataclasses import dataclass
from typing import Literal

Game = Literal["calibrate", "babble", "imitate_robot", "imitate_caregiver", "test"]
Action = Literal["pause", "resume", "repeat", "skip", "stop"]
Phase = Literal["starting", "room", "robot", "caregiver", "reward", "rest", "paused", "finished"]

BY_OPERATOR = "by the operator"


@dataclass(frozen=True)
class Cue:
    """What the participant is shown. It never tells what the robot said, except to calibrate.

    In phase `robot` the robot is about to speak or speaking. In phase `caregiver` the participant
    speaks: they imitate what the robot just said (`imitate_robot`), or say the card (the other
    games). In phase `reward` they answer the robot's imitation with a Reward; after a refusal the
    robot may try again, with the next `attempt`. Cues can be repeated, and a turn that was
    interrupted starts again under the same number.
    """

    time_s: float
    participant: str
    turn: int
    attempt: int
    game: Game
    phase: Phase
    card: str
    """The phoneme or word to say, in IPA, or empty."""
    note: str
    """For the operator: why the game is paused, or why it ended."""

    @property
    def is_held(self) -> bool:
        """Paused by the operator, and not only by a fault."""
        return self.phase == "paused" and self.note.startswith(BY_OPERATOR)


STARTING = Cue(0.0, "", 0, 0, "calibrate", "starting", "", "")


@dataclass(frozen=True)
class Reward:
    """A yes or no for one imitation. It counts once, and only for the cue that it names."""

    participant: str
    turn: int
    attempt: int
    approved: bool
    name: str
    """What the caregiver calls the sound. Empty stands for the card."""
    source: str
    """button, key, rpc or simulated."""


@dataclass(frozen=True)
class Command:
    """The operator's control of the game."""

    action: Action


@dataclass(frozen=True)
class Amendment:
    """A change to the record. The robot is then rebuilt from that record."""

    action: Literal["undo", "accept", "reject", "name", "keep"]
    """`keep` is goal babbling's: the position of that babble joins the motor cluster."""
    participant: str
    turn: int
    old_name: str = ""
    """For `name`: the phoneme's present name or id."""
    new_name: str = ""
