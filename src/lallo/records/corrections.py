"""Corrected TextGrids become entries of the log, and the robots are rebuilt from it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import cast

from lallo.errors import LalloError
from lallo.game.history import (
    Correction,
    Entry,
    amended,
    check_acceptable,
    lesson_kind,
    lesson_of,
    played,
)
from lallo.game.turn import Outcome, Take, Turn, Verdict
from lallo.hearing.nucleus import has_vowel
from lallo.ipa import normalise
from lallo.records.curriculum import Curriculum
from lallo.records.homework import rebuild
from lallo.records.outcomes import target_of
from lallo.records.study_folder import StudyFolder, exclusive
from lallo.records.textgrids import Grid, Mark, grid_of, read_grid, replier

_SAME_S = 0.001
"""Editors round times. ELAN keeps milliseconds."""
_LONGEST_NAME = 40
_VERDICTS = ("accepted", "unsure", "rejected")


@dataclass
class Imported:
    files: int = 0
    changes: list[tuple[Turn, Turn]] = field(default_factory=list)
    """Each corrected turn, before and after."""
    notes: list[str] = field(default_factory=list)


def correct(path: Path, sources: Sequence[Path]) -> Imported:
    """All or nothing: if any file has a mistake, each such file is named and none is imported."""
    with exclusive(path):
        folder, files = StudyFolder(path), _textgrids(sources)
        imported, problems = Imported(len(files)), []
        fixes: dict[tuple[str, int], tuple[Turn, Turn]] = {}
        standing = {
            (turn.participant, turn.number): turn
            for log in folder.logs.values()
            for turn in amended(log.entries)
        }
        for file in files:
            try:
                key = _turn_of(file, folder)
                if key not in standing:
                    imported.notes.append(f"{file} is left out: its turn was undone.")
                    continue
                turn, take = standing[key], folder.log(key[0]).take(key[1])
                grid, exported = read_grid(file), grid_of(turn, take)
                fixed = _corrected(turn, take, grid, exported)
                if not _is_same(grid.tiers.get("key points"), exported.tiers["key points"]):
                    imported.notes.append(f"{file}: key points are found anew, and not imported.")
                if fixes.setdefault(key, (turn, fixed))[1] != fixed:
                    raise LalloError("another file of that name disagrees with it. Give only one.")
            except LalloError as problem:
                problems.append(f"{file}: {problem}")
        if problems:
            raise LalloError("\n".join([*problems, "Nothing was imported."]))
        imported.changes = [(turn, fixed) for turn, fixed in fixes.values() if fixed != turn]
        for _, fixed in imported.changes:
            entry = Entry(folder.next_serial, correction=_correction(fixed))
            folder.log(fixed.participant).append(entry)
        # Also where nothing changed, so that an interrupted import is finished by repeating it.
        curricula = [Curriculum(folder, name) for name in {name for name, _ in fixes}]
        for curriculum in {curriculum.home: curriculum for curriculum in curricula}.values():
            rebuild(curriculum)
        return imported


def _textgrids(sources: Sequence[Path]) -> list[Path]:
    files = []
    for source in sources:
        if source.is_file():
            files.append(source)
            continue
        # A name that begins with a dot is an editor's or macOS's own file.
        found = [p for p in source.rglob("[!.]*") if p.suffix.lower() == ".textgrid"]
        if not found:
            raise LalloError(f"there is no TextGrid at {source}. Give files from lallo export.")
        files += sorted(found)
    return files


def _turn_of(file: Path, folder: StudyFolder) -> tuple[str, int]:
    named = re.fullmatch(r"(.+)_([0-9]{1,9})", file.stem)
    if not named:
        raise LalloError("its name tells no turn. Keep the export's name, as in P07_00012.")
    log, number = folder.log(named[1]), int(named[2])
    if number >= len(played(log.entries)) or not log.has_audio:
        raise LalloError(f"{log.participant} has no recording {number}. Check the study folder.")
    return log.participant, number


def _corrected(turn: Turn, take: Take, grid: Grid, exported: Grid) -> Turn:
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
    if _is_same(now, before):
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
    if len(name) > _LONGEST_NAME or name.startswith("#") or not name.isprintable():
        raise LalloError(
            f"a target is one line of up to {_LONGEST_NAME} characters, with no # first. Change it."
        )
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


def _correction(turn: Turn) -> Correction:
    return Correction(turn.number, turn.reply.start_s, turn.reply.end_s, turn.verdict, turn.name)


def _tier(grid: Grid, name: str) -> list[Mark]:
    if name not in grid.tiers:
        raise LalloError(f"it has no {name} tier. Keep the export's tiers and their names.")
    return grid.tiers[name]


def _label(grid: Grid, tier: str) -> str:
    labels = {label for *_, label in _tier(grid, tier)}
    if len(labels) > 1:
        raise LalloError(f"the {tier} tier has {len(labels)} different labels. Leave one.")
    return "".join(labels)


def _is_same(edited: list[Mark] | None, exported: list[Mark]) -> bool:
    """A tier that was removed has not been edited."""
    return edited is None or (
        len(edited) == len(exported)
        and all(
            abs(a[0] - b[0]) <= _SAME_S and abs(a[1] - b[1]) <= _SAME_S
            for a, b in zip(edited, exported, strict=True)
        )
    )
