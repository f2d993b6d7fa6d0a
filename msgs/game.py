"""What passes between the game and the people in it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from lallo.errors import LalloError

Game = Literal[
    "calibrate", "babble", "imitate_robot", "imitate_caregiver", "test", "play", "invite"
]
Action = Literal["pause", "resume", "repeat", "skip", "stop"]
Phase = Literal[
    "starting", "room", "robot", "example", "caregiver", "reward", "rest", "paused", "finished"
]

BY_OPERATOR = "by the operator"


@dataclass(frozen=True)
class Cue:
    """What the participant is shown. It never tells what the robot said, except to calibrate.

    In phase `robot` the robot is about to speak or speaking. In phase `example` the card's sound is
    played, if it has one. In phase `caregiver` the participant speaks: they imitate what the robot
    just said (`imitate_robot`), or say the card (the other games). In phase `reward` they answer
    the robot's imitation with a Reward; after a refusal the robot may try again, with the next
    `attempt`. Cues can be repeated, and a turn that was interrupted starts again under the same
    number.
    """

    time_s: float
    participant: str
    turn: int
    attempt: int
    game: Game
    phase: Phase
    card: str
    """The phoneme or word to say, in IPA, or empty. In free play, the word that was recognised."""
    note: str
    """For the operator: why the game is paused, or why it ended."""

    @property
    def in_turn(self) -> bool:
        return self.phase in ("robot", "example", "caregiver", "reward")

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
class Naming:
    """What a yes in this turn will call the sound, whoever gives it. Empty stands for the card."""

    participant: str
    turn: int
    name: str

    def is_for(self, participant: str, turn: int) -> bool:
        return (self.participant, self.turn) == (participant, turn)


@dataclass(frozen=True)
class Command:
    """The operator's control of the game."""

    action: Action


@dataclass(frozen=True)
class Amendment:
    """A change to the record. The robot is then rebuilt from that record."""

    action: Literal["undo", "accept", "reject", "name", "rename", "merge", "keep", "revert"]
    """`name` is logged as `rename` or `merge`, which also hold for the cards that come later.
    `keep` is goal babbling's: the position of that babble joins the motor cluster. `revert` takes
    back the last change to that turn, or the renaming with those names."""
    participant: str
    turn: int
    old_name: str = ""
    """For `name`: the phoneme's present name or id."""
    new_name: str = ""

    @property
    def is_renaming(self) -> bool:
        return self.action in ("name", "rename", "merge")

    @property
    def subject(self) -> int | tuple[str, str]:
        """The two names of a renaming, or else the turn."""
        has_names = self.is_renaming or (self.action == "revert" and self.old_name)
        return (self.old_name, self.new_name) if has_names else self.turn


@dataclass(frozen=True)
class Receipt:
    """What became of a Command, an Amendment or a Reward, from the module that carries it out."""

    action: str
    """The action of the Command or Amendment, or `reward`."""
    done: bool
    words: str
    """For the operator."""


def unless_refused(messages: Iterable[object]) -> Iterator[object]:
    """Pass messages on, but raise LalloError at a refusal, so that an rpc caller is told of it."""
    for message in messages:
        if isinstance(message, Receipt) and not message.done:
            raise LalloError(message.words)
        yield message


@dataclass(frozen=True)
class Deck:
    """What the study's cards show. Pictures and sounds are too large to go with each Progress."""

    faces: str
    """The study's `card` tables, as JSON."""


@dataclass(frozen=True)
class Room:
    """The measured room. The defaults stand for a microphone that does not hear the speaker."""

    hears_itself: bool = False
    delay_s: float = 0.15
    tail_s: float = 0.1
    echo_db: float = 0.0
    noise_db: float = 0.0
    loudest_noise_db: float = 0.0
    noise_spectrum_db: tuple[float, ...] = ()
    """In mel bands up to 8 kHz."""

    def window(self, sent_s: float, duration_s: float) -> tuple[float, float]:
        """When a sound that was sent at `sent_s` is at the microphone, with its echo."""
        return sent_s + self.delay_s, sent_s + self.delay_s + duration_s + self.tail_s
