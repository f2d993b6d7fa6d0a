"""The rules of each game. Logs and cues give a game by its name."""

from dataclasses import dataclass
from typing import Literal

from lallo.msgs.game import Game

LessonKind = Literal["babble", "imitated", "rewarded"]


@dataclass(frozen=True)
class Rules:
    imitator: Literal["caregiver", "robot", "nobody"]
    """Who answers the other's sound."""
    unrewarded_lesson: LessonKind | None = None
    """What an accepted turn teaches without a reward."""
    has_card: bool = False
    """The schedule gives each of its turns a card."""
    is_rewarded: bool = False
    is_scored: bool = False
    """It measures the robot, so it teaches nothing and an answered card is not asked again."""
    is_free: bool = False
    """It follows no schedule and leaves no record."""
    tries: int = 2
    """Turns that a trial may take, if they get no usable reply."""
    leeway: float = 1.0
    """Multiplies the judge's thresholds on an imitation's distance from the robot's vowel."""
    turns_head: bool = False
    """The robot may look at the caregiver as it begins to speak."""

    @property
    def hears_itself(self) -> bool:
        """The sound that is judged is the robot's own."""
        return self.imitator == "nobody"


GAMES: dict[Game, Rules] = {
    # Calibration is lenient and retried, since later verdicts depend on it and an English [u] is
    # far from the robot's.
    "calibrate": Rules("caregiver", "imitated", tries=4, leeway=1.8),
    "babble": Rules("nobody", "babble", tries=1),
    "imitate_robot": Rules("caregiver", "imitated", turns_head=True),
    "imitate_caregiver": Rules("robot", has_card=True, is_rewarded=True, turns_head=True),
    "test": Rules("robot", has_card=True, is_scored=True),
    "play": Rules("robot", is_rewarded=True, is_free=True, turns_head=True),
    "invite": Rules("nobody", is_free=True, turns_head=True),
}
