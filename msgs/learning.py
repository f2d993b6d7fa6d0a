"""Between the recorder, which keeps the log, and the learner, which alone trains."""

from dataclasses import dataclass, field

from lallo.game.speaker_model import SpeakerModel
from lallo.game.turn import Turn
from lallo.learning.lesson import Lesson
from lallo.msgs.game import Amendment
from lallo.voice.voices import VoiceName


@dataclass(frozen=True)
class TrainingJob:
    """A robot and what it has yet to learn. The learner keeps no state, so it can be restarted."""

    key: str
    """Names the result: a hash of everything that the robot will then have learned."""
    robot: bytes
    """Empty asks for a newborn that has babbled."""
    preset: str
    seed: int
    babbles: int
    lessons: tuple[Lesson, ...] = ()
    rename: tuple[str, ...] = ()
    """A phoneme's old and new name, to apply after the lessons."""
    voice: VoiceName = "man"
    """Of a newborn."""


@dataclass(frozen=True)
class RobotVersion:
    """An immutable robot, which the other modules swap in."""

    key: str
    robot: bytes
    problem: str = ""
    """Why the job could not be done. The robot is then the one that it came with."""


@dataclass(frozen=True)
class Progress:
    """Where the session stands, by the record. It is all that the conductor needs to go on."""

    study: str
    """As JSON."""
    participant: str = ""
    """Empty in free play, where nothing is recorded."""
    consent: tuple[str, ...] = ()
    turns: int = 0
    """How many are safely on disk, which is also the number of the next."""
    entries: int = 0
    """The length of the participant's log."""
    share_done: float = 0.0
    trial: int = 0
    speaker_model: SpeakerModel = field(default_factory=SpeakerModel)
    recent: tuple[Turn, ...] = ()
    """The last few turns that have not been undone, for the console."""
    learned: bool = False
    """The newest robot has learned all that the record holds."""
    finished: bool = False
    paused: bool = False
    """By the operator, which a restarted conductor must not forget."""
    problem: str = ""
    """Why the session cannot go on, if it cannot."""
    undone: tuple[Turn, ...] = ()
    """Those of the last few turns that were taken back."""
    changes: tuple[Amendment, ...] = ()
    """The operator's last few amendments that have not been reverted."""
    lessons_left: int = 0
