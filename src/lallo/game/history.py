"""A participant's log, and what it teaches once its amendments are applied."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from lallo.arrays import RATE_HZ, Array
from lallo.errors import LalloError
from lallo.game.judge import OWN_VOICE
from lallo.game.measures import measure
from lallo.game.room import Room
from lallo.game.turn import Measures, Outcome, Reply, Take, Turn, Verdict
from lallo.ipa import check_name
from lallo.learning.lesson import SELF, Lesson
from lallo.msgs.game import BY_OPERATOR, Amendment

LessonKind = Literal["babble", "imitated", "rewarded"]

_MARGIN_S = 0.25


@dataclass(frozen=True)
class Correction:
    """A researcher's boundaries, verdict and name for a reply, from a TextGrid."""

    turn: int
    start_s: float
    end_s: float
    verdict: Verdict
    name: str
    measures: Measures | None = None
    """Of the reply between these boundaries. A line that lacks them is measured when it is read."""
    source: str = ""
    """A hash that tells the TextGrid from every other, so that it can be edited again."""


@dataclass(frozen=True)
class Entry:
    """One line of a log. It has one field beside `serial`."""

    serial: int
    """Orders the entries of all the participants of a study."""
    turn: Turn | None = None
    amendment: Amendment | None = None
    correction: Correction | None = None
    room: Room | None = None
    run: dict[str, str] | None = None


def played(entries: Iterable[Entry]) -> list[Turn]:
    """The turns as they were decided at the time."""
    return [entry.turn for entry in entries if entry.turn]


@dataclass(frozen=True)
class Revision:
    """A turn as it was played, or as it stood after one amendment or correction."""

    turn: Turn
    source: str = ""
    """Of the correction that made it."""


def revisions(entries: Iterable[Entry]) -> dict[int, list[Revision]]:
    """Every state of each turn that still stands, by its number. The last is the present one."""
    turns: dict[int, list[Revision]] = {}
    for entry in entries:
        if entry.turn:
            turns[entry.turn.number] = [Revision(entry.turn)]
        elif (fix := entry.correction) and (states := turns.get(fix.turn)):
            states.append(Revision(_corrected(states[-1].turn, fix), fix.source))
        elif (change := entry.amendment) and (states := turns.get(change.turn)):
            if change.action == "undo":
                del turns[change.turn]
            elif change.action != "name":
                states.append(Revision(_amended(states[-1].turn, change)))
    return turns


def amended(entries: Iterable[Entry]) -> list[Turn]:
    """The turns that still stand, as they stand now."""
    return [states[-1].turn for states in revisions(entries).values()]


def realigned(played: Reply, audio: Array, start_s: float, end_s: float) -> Reply:
    """The reply between other boundaries, measured again."""
    if (start_s, end_s) == (played.start_s, played.end_s):
        return played
    measures = measure(audio, start_s, end_s, played.measures.ceiling_hz)
    return replace(played, start_s=start_s, end_s=end_s, measures=measures)


def _corrected(turn: Turn, fix: Correction) -> Turn:
    measures = fix.measures or turn.reply.measures
    reply = replace(turn.reply, start_s=fix.start_s, end_s=fix.end_s, measures=measures)
    return replace(turn, reply=reply, verdict=fix.verdict, name=fix.name)


def _amended(turn: Turn, change: Amendment) -> Turn:
    if change.action == "keep":
        return replace(turn, reward="yes", reward_source="goal", name=change.new_name)
    outcome: Outcome = "accepted" if change.action == "accept" else "rejected"
    return replace(turn, verdict=Verdict(outcome, BY_OPERATOR))


def check_amendment(change: Amendment, entries: Sequence[Entry]) -> None:
    if change.action == "name":
        check_name(change.new_name)
        return
    turn = next((turn for turn in amended(entries) if turn.number == change.turn), None)
    if turn is None:
        raise LalloError(
            f"{change.participant} has no turn {change.turn}, or it is undone already. "
            "See the turn column of the export."
        )
    if change.action == "accept":
        check_acceptable(turn)


def check_acceptable(turn: Turn) -> None:
    """Nobody may overrule the judge where that would teach the robot its own voice."""
    reply = turn.reply
    if reply.end_s <= reply.start_s or reply.overlapped or reply.own_voice > OWN_VOICE:
        raise LalloError(
            f"turn {turn.number} has no reply apart from the robot's voice, so it cannot be "
            "accepted. Repeat it instead."
        )


def lesson_kind(turn: Turn) -> LessonKind | None:
    """What a turn teaches, if anything."""
    if turn.practice or turn.game == "test" or turn.verdict.outcome != "accepted":
        return None
    if turn.reward == "yes":
        return "rewarded"
    if turn.game == "babble":
        return "babble"
    return None if turn.game == "imitate_caregiver" else "imitated"


def lesson_given(turn: Turn, consent: Sequence[str]) -> LessonKind | None:
    """What the robot does learn. A lesson that has no audio could never be learned again."""
    return lesson_kind(turn) if "audio" in consent else None


def lesson_of(turn: Turn, take: Take) -> Lesson:
    kind, reply = lesson_kind(turn), turn.reply
    assert kind is not None
    from_s, until_s = max(0.0, reply.start_s - _MARGIN_S), reply.end_s + _MARGIN_S
    # The margins stop short of the robot's own voice.
    if turn.game == "imitate_caregiver":
        until_s = min(until_s, max(turn.robot_start_s, reply.end_s))
    elif turn.game != "babble":
        from_s = max(from_s, min(turn.robot_end_s, reply.start_s))
    first = round(from_s * RATE_HZ)
    from_s = first / RATE_HZ
    lips = take.lips.between(from_s, until_s).shifted(-from_s)
    is_own = turn.game == "babble"
    return Lesson(
        kind,
        speaker=SELF if is_own else turn.participant,
        audio=take.audio[first : round(until_s * RATE_HZ)],
        start_s=reply.start_s - from_s,
        end_s=reply.end_s - from_s,
        said=take.said[-1],
        name=turn.name,
        lips=Take().lips if is_own else lips,
    )
