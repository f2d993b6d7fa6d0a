"""The record of one turn: what happened, what was measured, and what was decided."""

from dataclasses import dataclass, field
from statistics import median
from typing import Literal

import numpy as np

from lallo.arrays import Array
from lallo.game.games import GAMES, Rules
from lallo.hearing.endpoints import Utterance
from lallo.ipa import normalise
from lallo.msgs.game import Game
from lallo.vision.lips import LipTrack
from lallo.voice.trajectory import Trajectory

Outcome = Literal["accepted", "unsure", "rejected", "silent", "skipped"]


@dataclass(frozen=True)
class Measures:
    """One sound, measured without the maps that are being trained."""

    duration_s: float = 0.0
    level_db: float = 0.0
    voiced: float = 0.0
    """The share of its frames that have a pitch."""
    clipped: float = 0.0
    """The share of its samples at full scale."""
    syllables: int = 0
    f0_hz: float = 0.0
    ceiling_hz: float = 0.0
    f1_hz: tuple[float, ...] = ()
    """Early, in the middle and late. Empty if there were no formants to find."""
    f2_hz: tuple[float, ...] = ()

    @property
    def steady_hz(self) -> tuple[float, float]:
        """The median F1 and F2. NaN without formants."""
        return (median(self.f1_hz), median(self.f2_hz)) if self.f1_hz else (np.nan, np.nan)


@dataclass(frozen=True)
class Reply:
    """The sound that was judged. Times are within the turn's audio."""

    start_s: float = 0.0
    end_s: float = 0.0
    snr_db: float = 0.0
    overlapped: bool = False
    """It began while the robot's voice or its echo was in the room."""
    own_voice: float = 0.0
    """Its peak waveform correlation with a sound of the robot's that was not heard when due."""
    went_on: bool = False
    """More speech followed it."""
    measures: Measures = Measures()


@dataclass(frozen=True)
class Verdict:
    outcome: Outcome
    reason: str
    distance_sd: float = 0.0
    """How far its vowel lies from the expected one, if there was an expectation."""


@dataclass(frozen=True)
class Turn:
    participant: str
    number: int
    trial: int
    game: Game
    card: str
    practice: bool
    verdict: Verdict
    time_s: float = 0.0
    """When the turn's audio begins, on the capture clock."""
    robot_start_s: float = 0.0
    """When the robot's first sound was in the room, echo included, within the turn's audio."""
    robot_end_s: float = 0.0
    model: Measures = Measures()
    """Of the robot's last sound, as it was played."""
    reply: Reply = Reply()
    label: str = ""
    """What the robot took the reply for."""
    confidence: float = 0.0
    face_seen: float = 0.0
    """The share of the reply's images in which the lips were found."""
    attempts: int = 0
    reward: Literal["yes", "no", "none"] = "none"
    reward_source: str = ""
    name: str = ""
    """What the caregiver called a rewarded sound."""
    latency_s: float = 0.0
    """From the end of the caregiver's speech until the robot's answer was sent."""
    robot: str = ""
    """The key of the version of the robot that heard the reply."""
    entries: int = 0
    """How long the participant's log was when the turn began."""
    renamed: str = ""
    """What that robot called the card's phoneme, if it had been given another name."""
    is_word: bool = False
    """The robot said the whole motor track back, and a reward keeps that."""

    def __post_init__(self) -> None:
        # A stored log may spell a name in another way than the robot and the study now do.
        for name in ("card", "label", "name"):
            object.__setattr__(self, name, normalise(getattr(self, name)))

    @property
    def rules(self) -> Rules:
        return GAMES[self.game]


@dataclass(frozen=True)
class Take:
    """The signals of a turn, on a clock that starts with `audio`."""

    audio: Array = field(default_factory=lambda: np.zeros(0, np.float32))
    said: tuple[Trajectory, ...] = ()
    """One for each time that the robot spoke."""
    heard: tuple[Utterance, ...] = ()
    """The reply, if there was one."""
    lips: LipTrack = field(default_factory=LipTrack)
