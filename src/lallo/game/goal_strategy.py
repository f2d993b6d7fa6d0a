"""Goal babbling as a strategy of the position generator."""

from collections.abc import Sequence

import numpy as np

from lallo.learning.goals.live import GoalBabbler
from lallo.learning.robot import Robot
from lallo.learning.token import Token
from lallo.msgs.game import Amendment
from lallo.msgs.learning import Progress
from lallo.msgs.turn import PlayedTurn
from lallo.voice.trajectory import Trajectory


class GoalStrategy:
    """Proposes babbles, and asks the recorder to keep those whose recorded sound reached a goal."""

    def __init__(self, robot: Robot, seed: int, people: Sequence[Token]) -> None:
        self._babbler = GoalBabbler(robot, np.random.default_rng(seed), people)
        self._found: list[Amendment] = []

    def propose(self) -> Trajectory:
        return self._babbler.propose()

    def hear(self, played: PlayedTurn) -> None:
        turn = played.turn
        if turn.rules.unrewarded_lesson == "babble" and turn.verdict.outcome == "accepted":
            for lesson in self._babbler.hear(played.take.audio):
                self._found.append(
                    Amendment("keep", turn.participant, turn.number, "", lesson.name)
                )

    def recorded(self, progress: Progress) -> list[Amendment]:
        """What was found in turns that are now on the record, and so can be amended."""
        ready = [found for found in self._found if found.turn < progress.turns]
        self._found = self._found[len(ready) :]
        return ready

    def status(self) -> str:
        babbler = self._babbler
        return f"{len(babbler.reached)} of {len(babbler.goals.labels)} goals reached"
