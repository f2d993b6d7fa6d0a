"""What an annotator changed in a turn's TextGrid, and how that joins the changes of others.

It is a three-way merge. The file is compared with its base, which is what was exported together
with whatever has been imported from that same file. Only the differences reach the present turn.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from lallo.errors import LalloError
from lallo.game.history import Revision, check_acceptable, lesson_kind, lesson_of, realigned
from lallo.game.turn import Outcome, Take, Turn, Verdict
from lallo.hearing.nucleus import has_vowel
from lallo.ipa import check_name, normalise
from lallo.records.textgrids import (
    Grid,
    Mark,
    from_trigraphs,
    replier,
    reply_marks,
    shown_target,
)

SAME_S = 0.001
"""Editors round times. ELAN keeps milliseconds."""

_VERDICTS = ("accepted", "unsure", "rejected")


def merged(revisions: Sequence[Revision], take: Take, grid: Grid, source: str) -> Turn:
    """The present turn, which is the last of `revisions`, with the edits of this file."""
    played, present = revisions[0].turn, revisions[-1].turn
    base = _base(revisions, grid, source)
    if "reward" in grid.tiers and grid.label("reward").lower() != base.reward:
        raise LalloError(
            f"a reward cannot be corrected. Put back {base.reward!r}, and reject the turn instead."
        )
    typed, fixed = _as_typed(played, base, take, grid), present
    for part in differences(present, typed):
        if part not in differences(base, typed):
            continue
        if part in differences(base, present):
            raise LalloError(
                f"it conflicts with an earlier correction. It has {describe(typed, part)}, but "
                f"since its export the turn was given {describe(present, part)}. "
                "Make the file agree, or export again and edit the new one."
            )
        fixed = replace(fixed, **{part: getattr(typed, part)})
    is_news = (fixed.reply, fixed.verdict) != (present.reply, present.verdict)
    if is_news and fixed.verdict.outcome == "accepted":
        _check_learnable(fixed, take)
    return fixed


def is_out_of_date(turn: Turn, grid: Grid) -> bool:
    return not all(_agreements(turn, grid))


def differences(one: Turn, other: Turn) -> list[str]:
    """The fields in which two states of a turn would have different TextGrids."""
    spans = [[(turn.reply.start_s, turn.reply.end_s, "")] for turn in (one, other)]
    same = {
        "reply": is_same(*spans),
        "verdict": one.verdict.outcome == other.verdict.outcome,
        "name": normalise(shown_target(one)) == normalise(shown_target(other)),
    }
    return [part for part, is_alike in same.items() if not is_alike]


def describe(turn: Turn, part: str) -> str:
    target = shown_target(turn)
    return {
        "reply": f"a reply at {turn.reply.start_s:.3f}-{turn.reply.end_s:.3f} s",
        "verdict": f"the verdict {turn.verdict.outcome}",
        "name": f"the target [{target}]" if target else "an empty target",
    }[part]


def is_same(edited: list[Mark], exported: list[Mark]) -> bool:
    return len(edited) == len(exported) and all(
        abs(a[0] - b[0]) <= SAME_S and abs(a[1] - b[1]) <= SAME_S
        for a, b in zip(edited, exported, strict=True)
    )


def _base(revisions: Sequence[Revision], grid: Grid, source: str) -> Turn:
    exported = grid.revision
    if exported is None:  # no revision in the file: take the earliest best match
        likeness = [sum(_agreements(revision.turn, grid)) for revision in revisions]
        exported = likeness.index(max(likeness))
    if exported >= len(revisions):
        raise LalloError(
            "it is of a later state of that turn than this study has. "
            "Check that it was exported from this study."
        )
    base = revisions[exported].turn
    for before, after in zip(revisions[exported:], revisions[exported + 1 :], strict=False):
        if after.source == source:
            edited = differences(before.turn, after.turn)
            base = replace(base, **{part: getattr(after.turn, part) for part in edited})
    return base


def _agreements(turn: Turn, grid: Grid) -> list[bool]:
    return [
        _has_boundaries(grid, turn),
        _verdict_word(grid) == turn.verdict.outcome,
        _has_target(grid, turn),
        "reward" not in grid.tiers or grid.label("reward").lower() == turn.reward,
    ]


def _as_typed(played: Turn, base: Turn, take: Take, grid: Grid) -> Turn:
    """A part that is typed back as it was played is restored exactly."""
    turn = replace(base, verdict=_verdict(played, base, grid), name=_name(base, grid))
    if _has_boundaries(grid, base):
        return turn
    if _has_boundaries(grid, played):
        return replace(turn, reply=played.reply)
    marks = _replies(grid, base)
    if len(marks) != 1:
        raise LalloError(
            f"the speaker tier has {len(marks)} intervals named {replier(base)}. "
            "Leave one. To discard the reply, write rejected in the verdict tier."
        )
    return replace(turn, reply=realigned(played.reply, take.audio, *marks[0][:2]))


def _replies(grid: Grid, turn: Turn) -> list[Mark]:
    marks = [(start, end, label.lower()) for start, end, label in grid.tier("speaker")]
    if strange := [label for *_, label in marks if label not in ("robot", "caregiver")]:
        raise LalloError(f"{strange[0]!r} is not a speaker. Write robot or caregiver.")
    return [mark for mark in marks if mark[2] == replier(turn)]


def _has_boundaries(grid: Grid, turn: Turn) -> bool:
    return is_same(_replies(grid, turn), reply_marks(turn, grid.duration_s))


def _verdict_word(grid: Grid) -> str:
    return grid.label("verdict").partition(":")[0].strip().lower()


def _verdict(played: Turn, base: Turn, grid: Grid) -> Verdict:
    word = _verdict_word(grid)
    for verdict in (base.verdict, played.verdict):
        if word == verdict.outcome:
            return verdict
    if word not in _VERDICTS:
        raise LalloError(f"{word!r} is not a verdict. Write one of: {', '.join(_VERDICTS)}.")
    return Verdict(cast(Outcome, word), "corrected in a TextGrid")


def _has_target(grid: Grid, turn: Turn) -> bool:
    typed = replace(turn, name=grid.label("target"))
    return _spelled(shown_target(typed)) == _spelled(shown_target(turn))


def _name(base: Turn, grid: Grid) -> str:
    if _has_target(grid, base):
        return base.name
    if name := _spelled(grid.label("target")):
        check_name(name)
    return "" if name == base.card and base.reward != "yes" else name


def _spelled(label: str) -> str:
    return normalise(from_trigraphs(label))


def _check_learnable(turn: Turn, take: Take) -> None:
    check_acceptable(turn)
    reply = turn.reply
    shared_s = min(reply.end_s, turn.robot_end_s) - max(reply.start_s, turn.robot_start_s)
    if not turn.rules.hears_itself and shared_s > SAME_S:
        raise LalloError(
            f"the caregiver's interval reaches into the robot's voice and echo "
            f"({turn.robot_start_s:.3f} to {turn.robot_end_s:.3f} s). Shorten it, or reject it."
        )
    if lesson_kind(turn) and not (take.said and _has_vowel(turn, take)):
        raise LalloError("there is no vowel in the reply's interval. Move it, or reject the turn.")


def _has_vowel(turn: Turn, take: Take) -> bool:
    sound = lesson_of(turn, take).utterance
    return bool(sound.inside.any()) and has_vowel(sound)
