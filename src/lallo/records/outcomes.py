"""Each turn of a study as it was decided and as it stands now, with the body that played it."""

from dataclasses import dataclass

from lallo.game.games import LessonKind
from lallo.game.history import lesson_given, revisions
from lallo.game.turn import Turn
from lallo.ipa import normalise
from lallo.records.participant_log import ParticipantLog
from lallo.records.study_folder import StudyFolder

_PEOPLE = {"sim": "simulated", "laptop": "real", "icub": "real"}


@dataclass(frozen=True)
class Outcome:
    serial: int
    played: Turn
    turn: Turn
    """With its amendments and corrections. An undone turn is as it was played."""
    undone: bool
    revision: int
    """How many amendments and corrections the turn has had."""
    lesson: LessonKind | None
    """What the robot learns from it now."""
    body: str

    @property
    def people(self) -> str:
        """simulated, real, or unknown if the recorder was not told its body."""
        return _PEOPLE.get(self.body, "unknown")

    @property
    def overruled(self) -> bool:
        return self.turn.verdict.outcome != self.played.verdict.outcome

    @property
    def realigned(self) -> bool:
        return self.turn.reply != self.played.reply

    @property
    def on_virtual_clock(self) -> bool:
        """That clock starts at 0, and the wall clock in 1970."""
        return self.played.time_s < 1e9


def outcomes_of(log: ParticipantLog) -> list[Outcome]:
    """The body is taken turn by turn, since a session can be resumed on another."""
    standing = revisions(log.entries)
    outcomes, body = [], ""
    for entry in log.entries:
        if entry.run:
            body = entry.run.get("devices", "").partition(" ")[0]
        elif turn := entry.turn:
            if states := standing.get(turn.number):
                now, revision = states[-1].turn, len(states) - 1
                lesson = lesson_given(now, log.consent)
                outcomes.append(Outcome(entry.serial, turn, now, False, revision, lesson, body))
            else:
                outcomes.append(Outcome(entry.serial, turn, turn, True, 0, None, body))
    return outcomes


def study_outcomes(folder: StudyFolder) -> list[Outcome]:
    every = (outcome for log in folder.logs.values() for outcome in outcomes_of(log))
    return sorted(every, key=lambda outcome: outcome.serial)


def target_of(turn: Turn) -> str:
    """What the caregiver meant: their own name for the sound, or else the card."""
    return normalise(turn.name or turn.card)


def right_label(turn: Turn) -> str:
    """The target, as the robot that heard it would have to say it."""
    target = target_of(turn)
    return turn.renamed if turn.renamed and target == turn.card else target
