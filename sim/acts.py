"""Ground truth: what a simulated caregiver did. Only experiments may read it."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal, get_args

Habit = Literal[
    "late", "silent", "coughing", "chatting", "wrong_vowel", "talking_over", "looking_away"
]
HABITS: tuple[Habit, ...] = get_args(Habit)


@dataclass(frozen=True)
class Act:
    participant: str
    turn: int
    attempt: int
    game: str
    kind: Literal["reply", "reward"]
    habit: Habit | Literal["attentive"]
    meant: str
    """What the turn called for: the card, or what they heard the robot say."""
    said: str
    """What they said, if it was a phoneme or a word; for a reward, what they heard."""
    start_s: float
    end_s: float
    """When their sound ended, or `start_s` if they made none."""
    approved: bool = False

    @property
    def faithful(self) -> bool:
        """They said what was called for, in their own turn, though perhaps late or turned away."""
        in_turn = self.kind == "reply" and self.habit != "talking_over"
        return in_turn and self.said == self.meant != ""


def append_act(path: Path, act: Act) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a", encoding="utf-8") as file:
        file.write(json.dumps(asdict(act), ensure_ascii=False) + "\n")


def read_acts(path: Path) -> list[Act]:
    return [Act(**json.loads(line)) for line in path.read_text(encoding="utf-8").splitlines()]
