"""What happened in a study's turns. Simulated and real people are counted apart, always."""

from collections import Counter
from dataclasses import dataclass
from typing import get_args

import numpy as np

from lallo.game import turn as turns
from lallo.game.turn import Turn
from lallo.records.outcomes import Outcome, study_outcomes, target_of
from lallo.records.study_folder import StudyFolder


@dataclass(frozen=True)
class Latency:
    on_virtual_clock: bool
    turns: int
    median_s: float
    p95_s: float
    longest_s: float


@dataclass(frozen=True)
class Cohort:
    people: str
    outcomes: list[Outcome]

    @property
    def standing(self) -> list[Turn]:
        return [outcome.turn for outcome in self.outcomes if not outcome.undone]

    @property
    def participants(self) -> list[str]:
        return list(dict.fromkeys(outcome.turn.participant for outcome in self.outcomes))

    @property
    def taught(self) -> list[Turn]:
        """Card turns. The robot named each of them before it learned from it."""
        return self._readings("imitate_caregiver")

    @property
    def tested(self) -> list[Turn]:
        return self._readings("test")

    @property
    def scored(self) -> list[Turn]:
        return self.tested or self.taught

    @property
    def named_right(self) -> int:
        return sum(map(is_right, self.scored))

    @property
    def unscored(self) -> int:
        """Turns of the scored game that had no usable reply."""
        game = "test" if self.tested else "imitate_caregiver"
        return sum(t.game == game and not t.practice for t in self.standing) - len(self.scored)

    @property
    def verdicts(self) -> list[tuple[str, str, int]]:
        """As the judge gave them, undone turns included."""
        given = Counter((o.played.verdict.outcome, o.played.verdict.reason) for o in self.outcomes)
        order = get_args(turns.Outcome)
        counts = [(*verdict, count) for verdict, count in given.most_common()]
        return sorted(counts, key=lambda row: order.index(row[0]))

    @property
    def latencies(self) -> list[Latency]:
        by_clock: dict[bool, list[float]] = {}
        for outcome in self.outcomes:
            if outcome.played.latency_s:
                by_clock.setdefault(outcome.on_virtual_clock, []).append(outcome.played.latency_s)
        return [
            Latency(is_virtual, len(times_s), *np.percentile(times_s, [50, 95, 100]).tolist())
            for is_virtual, times_s in by_clock.items()
        ]

    def _readings(self, game: str) -> list[Turn]:
        return [
            turn
            for turn in self.standing
            if turn.game == game
            and not turn.practice
            and turn.verdict.outcome in ("accepted", "unsure")
        ]


def cohorts_of(folder: StudyFolder) -> list[Cohort]:
    outcomes = study_outcomes(folder)
    kinds = sorted({outcome.people for outcome in outcomes})
    return [Cohort(kind, [o for o in outcomes if o.people == kind]) for kind in kinds]


def is_right(turn: Turn) -> bool:
    return turn.label == target_of(turn)
