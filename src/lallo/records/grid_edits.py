"""What a researcher changed in a turn's TextGrid, and whether the robot could learn from it."""

from typing import cast

from lallo.errors import LalloError
from lallo.game.history import (
    Correction,
    Entry,
    amended,
    check_acceptable,
    lesson_kind,
    lesson_of,
)
from lallo.game.turn import Outcome, Take, Turn, Verdict
from lallo.hearing.nucleus import has_vowel
from lallo.ipa import check_name, normalise
from lallo.records.outcomes import target_of
from lallo.records.textgrids import Grid, Mark, replier

_SAME_S = 0.001
"""Editors round times. ELAN keeps milliseconds."""
_VERDICTS = ("accepted", "unsure", "rejected")


def corrected(turn: Turn, take: Take, grid: Grid, exported: Grid) -> Turn:
    if abs(grid.duration_s - exported.duration_s) > _SAME_S:
        raise LalloError(
            f"it lasts {grid.duration_s:.3f} s and that turn {exported.duration_s:.3f} s. "
            "Check that it was exported from this study."
        )
    if "reward" in grid.tiers and _label(grid, "reward").lower() != turn.reward:
        raise LalloError(
            f"a reward cannot be corrected. Put back {turn.reward!r}, and reject the turn instead."
        )
    span_s = _span(turn, grid, exported)
    fix = Correction(turn.number, *span_s, _verdict(turn, grid), _name(turn, grid))
    (fixed,) = amended([Entry(0, turn=turn), Entry(1, correction=fix)])
    is_news = (fixed.reply, fixed.verdict) != (turn.reply, turn.verdict)
    if is_news and fixed.verdict.outcome == "accepted":
        _check_learnable(fixed, take)
    return fixed


def _span(turn: Turn, grid: Grid, exported: Grid) -> tuple[float, float]:
    who = replier(turn)
    marks = [(start, end, label.lower()) for start, end, label in _tier(grid, "speaker")]
    if strange := [label for *_, label in marks if label not in ("robot", "caregiver")]:
        raise LalloError(f"{strange[0]!r} is not a speaker. Write robot or caregiver.")
    now, before = ([m for m in tier if m[2] == who] for tier in (marks, exported.tiers["speaker"]))
    if is_same(now, before):
        return turn.reply.start_s, turn.reply.end_s
    if len(now) != 1:
        raise LalloError(
            f"the speaker tier has {len(now)} intervals named {who}. "
            "Leave one. To discard the reply, write rejected in the verdict tier."
        )
    return now[0][:2]


def _verdict(turn: Turn, grid: Grid) -> Verdict:
    word = _label(grid, "verdict").partition(":")[0].strip().lower()
    if word == turn.verdict.outcome:
        return turn.verdict
    if word not in _VERDICTS:
        raise LalloError(f"{word!r} is not a verdict. Write one of: {', '.join(_VERDICTS)}.")
    return Verdict(cast(Outcome, word), "corrected in a TextGrid")


def _name(turn: Turn, grid: Grid) -> str:
    name = normalise(_label(grid, "target"))
    if name == normalise(target_of(turn)):
        return turn.name
    if name:
        check_name(name)
    return name


def _check_learnable(turn: Turn, take: Take) -> None:
    check_acceptable(turn)
    reply = turn.reply
    shared_s = min(reply.end_s, turn.robot_end_s) - max(reply.start_s, turn.robot_start_s)
    if turn.game != "babble" and shared_s > _SAME_S:
        raise LalloError(
            f"the caregiver's interval reaches into the robot's voice and echo "
            f"({turn.robot_start_s:.3f} to {turn.robot_end_s:.3f} s). Shorten it, or reject it."
        )
    if lesson_kind(turn) and not (take.said and _has_vowel(turn, take)):
        raise LalloError("there is no vowel in the reply's interval. Move it, or reject the turn.")


def _has_vowel(turn: Turn, take: Take) -> bool:
    sound = lesson_of(turn, take).utterance
    return bool(sound.inside.any()) and has_vowel(sound)


def _tier(grid: Grid, name: str) -> list[Mark]:
    if name not in grid.tiers:
        raise LalloError(f"it has no {name} tier. Keep the export's tiers and their names.")
    return grid.tiers[name]


def _label(grid: Grid, tier: str) -> str:
    labels = {label for *_, label in _tier(grid, tier)}
    if len(labels) > 1:
        raise LalloError(f"the {tier} tier has {len(labels)} different labels. Leave one.")
    return "".join(labels)


def is_same(edited: list[Mark] | None, exported: list[Mark]) -> bool:
    """A tier that was removed has not been edited."""
    return edited is None or (
        len(edited) == len(exported)
        and all(
            abs(a[0] - b[0]) <= _SAME_S and abs(a[1] - b[1]) <= _SAME_S
            for a, b in zip(edited, exported, strict=True)
        )
    )
