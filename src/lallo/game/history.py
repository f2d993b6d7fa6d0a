"""A participant's log, and what it teaches once its amendments are applied."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from lallo.arrays import RATE_HZ, Array
from lallo.errors import LalloError
from lallo.game.games import LessonKind
from lallo.game.judge import OWN_VOICE
from lallo.game.measures import measure
from lallo.game.turn import Measures, Outcome, Reply, Take, Turn, Verdict
from lallo.ipa import check_name
from lallo.learning.lesson import SELF, Lesson
from lallo.msgs.game import BY_OPERATOR, Amendment, Room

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
class LogEntry:
    """One line of a log. It has one field beside `serial`."""

    serial: int
    """Orders the entries of all the participants of a study."""
    turn: Turn | None = None
    amendment: Amendment | None = None
    correction: Correction | None = None
    room: Room | None = None
    run: dict[str, str] | None = None


def played(entries: Iterable[LogEntry]) -> list[Turn]:
    """The turns as they were decided at the time."""
    return [entry.turn for entry in entries if entry.turn]


@dataclass(frozen=True)
class Revision:
    """A turn as it was played, or as it stood after one amendment or correction."""

    turn: Turn
    source: str = ""
    """Of the correction that made it."""


def revisions(entries: Iterable[LogEntry]) -> dict[int, list[Revision]]:
    """Every state of each turn that is not undone, by its number. The last is the present one."""
    turns: dict[int, list[Revision]] = {}
    undone: set[int] = set()
    overruled: defaultdict[int, list[Verdict]] = defaultdict(list)
    for entry in entries:
        if entry.turn:
            turns[entry.turn.number] = [Revision(entry.turn)]
        elif (fix := entry.correction) and (states := turns.get(fix.turn)):
            states.append(Revision(_corrected(states[-1].turn, fix), fix.source))
        elif (change := entry.amendment) and change.subject in turns:
            states = turns[change.turn]
            turn, earlier = states[-1].turn, overruled[change.turn]
            match change.action:
                case "undo":
                    undone.add(change.turn)
                case "revert" if change.turn in undone:
                    undone.remove(change.turn)
                case "revert":  # a state of its own, since exported TextGrids count the states
                    states.append(Revision(replace(turn, verdict=earlier.pop())))
                case "keep":
                    kept = replace(turn, reward="yes", reward_source="goal", name=change.new_name)
                    states.append(Revision(kept))
                case "accept" | "reject":
                    earlier.append(turn.verdict)
                    outcome: Outcome = "accepted" if change.action == "accept" else "rejected"
                    states.append(Revision(replace(turn, verdict=Verdict(outcome, BY_OPERATOR))))
    return {number: states for number, states in turns.items() if number not in undone}


def standing_changes(entries: Iterable[LogEntry]) -> dict[int, Amendment]:
    """The operator's changes that have not been reverted, by serial."""
    changes: dict[int, Amendment] = {}
    for entry in entries:
        if (change := entry.amendment) and change.action == "revert":
            del changes[max(n for n, made in changes.items() if made.subject == change.subject)]
        elif change and change.action != "keep":
            changes[entry.serial] = change
    return changes


def described(change: Amendment) -> str:
    """As in "Undo merging e into i"."""
    if change.action == "merge":
        return f"merging {change.old_name} into {change.new_name}"
    if change.is_renaming:
        return f"renaming {change.old_name} to {change.new_name}"
    verb = "taking back" if change.action == "undo" else f"{change.action}ing"
    return f"{verb} turn {change.turn}"


def last_change(entries: Iterable[LogEntry], revert: Amendment) -> Amendment:
    """The one that `revert` takes back."""
    for change in reversed(standing_changes(entries).values()):
        if change.subject == revert.subject:
            return change
    raise LalloError("that change has been taken back already, or was never made.")


def amended(entries: Iterable[LogEntry]) -> list[Turn]:
    """The turns that are not undone, with their amendments and corrections applied."""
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


def check_amendment(change: Amendment, entries: Sequence[LogEntry]) -> None:
    if change.action == "revert":
        last_change(entries, change)
        return
    if change.is_renaming:
        check_name(change.new_name)
        if change.new_name == change.old_name:
            raise LalloError(f"{change.old_name} has that name already.")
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
    if turn.practice or turn.rules.is_scored or turn.verdict.outcome != "accepted":
        return None
    return "rewarded" if turn.reward == "yes" else turn.rules.unrewarded_lesson


def lesson_given(turn: Turn, consent: Sequence[str]) -> LessonKind | None:
    """As `lesson_kind`, but None without consent to audio, which a rebuild would need."""
    return lesson_kind(turn) if "audio" in consent else None


def lesson_of(turn: Turn, take: Take) -> Lesson:
    kind, reply = lesson_kind(turn), turn.reply
    assert kind is not None
    from_s, until_s = max(0.0, reply.start_s - _MARGIN_S), reply.end_s + _MARGIN_S
    # The margins stop short of the robot's own voice.
    if turn.rules.imitator == "robot":
        until_s = min(until_s, max(turn.robot_start_s, reply.end_s))
    elif turn.rules.imitator == "caregiver":
        from_s = max(from_s, min(turn.robot_end_s, reply.start_s))
    first = round(from_s * RATE_HZ)
    from_s = first / RATE_HZ
    lips = take.lips.between(from_s, until_s).shifted(-from_s)
    is_own = turn.rules.hears_itself
    return Lesson(
        kind,
        speaker=SELF if is_own else turn.participant,
        audio=take.audio[first : round(until_s * RATE_HZ)],
        start_s=reply.start_s - from_s,
        end_s=reply.end_s - from_s,
        said=take.said[-1],
        name=turn.name,
        lips=Take().lips if is_own else lips,
        new_entry="word" if turn.is_word else "",
    )
