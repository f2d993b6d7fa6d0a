"""What happened in a study's turns. Simulated and real people are counted apart, always."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import get_args

import numpy as np

from lallo.arrays import Array
from lallo.game import turn as turns
from lallo.game.turn import Turn
from lallo.ipa import normalise
from lallo.records.outcomes import Outcome, right_label, study_outcomes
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
    untaught: tuple[str, ...] = ()
    """Those whose fresh robot could not learn. Their scores are not pooled with the others'."""

    @property
    def standing(self) -> list[Turn]:
        return [outcome.turn for outcome in self.outcomes if not outcome.undone]

    @property
    def participants(self) -> list[str]:
        return list(dict.fromkeys(outcome.turn.participant for outcome in self.outcomes))

    @property
    def teachers(self) -> list[str]:
        return list(dict.fromkeys(o.turn.participant for o in self.outcomes if o.lesson))

    @property
    def rewarded(self) -> int:
        """How many rewarded imitations taught the robot.

        Babbles that reached a goal do not count.
        """
        return sum(o.lesson == "rewarded" and not o.turn.rules.hears_itself for o in self.outcomes)

    @property
    def vowels(self) -> list[Turn]:
        """The accepted replies that have formants. A babble is the robot's own voice."""
        accepted = (t for t in self.standing if t.verdict.outcome == "accepted")
        return [
            turn
            for turn in accepted
            if not turn.rules.hears_itself and turn.reply.measures.f1_hz and not turn.is_word
        ]

    @property
    def taught(self) -> list[Turn]:
        """Cards read in teaching. The robot named each of them before it learned from it."""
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
        """Turns of the scored game that had no usable reply, or no answer from the robot."""
        game = "test" if self.tested else "imitate_caregiver"
        return len(self._dealt(game)) - len(self.scored)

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

    def _dealt(self, game: str) -> list[Turn]:
        return [
            turn
            for turn in self.standing
            if turn.game == game and not turn.practice and turn.participant not in self.untaught
        ]

    def _readings(self, game: str) -> list[Turn]:
        """A card that was accepted only afterwards was never put to the robot."""
        usable = (t for t in self._dealt(game) if t.verdict.outcome in ("accepted", "unsure"))
        return [turn for turn in usable if turn.attempts]


def cohorts_of(folder: StudyFolder) -> list[Cohort]:
    outcomes, cohorts = study_outcomes(folder), []
    for kind in sorted({outcome.people for outcome in outcomes}):
        cohort = Cohort(kind, [outcome for outcome in outcomes if outcome.people == kind])
        untaught = [name for name in cohort.participants if not _can_teach(folder, name)]
        # Where nobody can teach, all meet the same robot, and the study is a test of it.
        if folder.study.robot == "fresh" and untaught != cohort.participants:
            cohort = replace(cohort, untaught=tuple(untaught))
        cohorts.append(cohort)
    return cohorts


def _can_teach(folder: StudyFolder, participant: str) -> bool:
    return folder.log(participant).has_audio and not folder.study.holds_out(participant)


def confusions(turns: Sequence[Turn]) -> tuple[list[str], list[str], Array]:
    """The rows' targets, the columns' labels, and the counts. Right answers are on the diagonal."""
    meant = sorted({right_label(turn) for turn in turns})
    heard = meant + sorted({normalise(turn.label) for turn in turns} - set(meant))
    counts = np.zeros((len(meant), len(heard)), int)
    for turn in turns:
        counts[meant.index(right_label(turn)), heard.index(normalise(turn.label))] += 1
    return meant, heard, counts


def is_right(turn: Turn) -> bool:
    return normalise(turn.label) == right_label(turn)
