"""What one robot of a study has to learn, and the checkpoints along the way.

Each step's key hashes the step and the key before it. So undo, a correction, forgetting and
resuming are one operation: go back to the last checkpoint whose key still holds, and learn on.
"""

import hashlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from math import inf

from lallo.errors import LalloError
from lallo.files.atomic import write_atomically
from lallo.game.history import (
    LogEntry,
    amended,
    lesson_given,
    lesson_kind,
    lesson_of,
    standing_changes,
)
from lallo.game.turn import Turn
from lallo.learning.lesson import Lesson
from lallo.msgs.game import Amendment
from lallo.msgs.learning import TrainingJob
from lallo.records.layout import CHECKPOINTS, ROBOT, checkpoint_files
from lallo.records.robots import load_robot, robot_bytes, robot_from_bytes, save_robot
from lallo.records.study_folder import StudyFolder

_CHECKPOINT_EVERY = 25
_RECENT = 4


@dataclass(frozen=True)
class Step:
    key: str
    change: Turn | Amendment | None
    """A turn that teaches, a renaming, or nothing for the starting robot."""


class Curriculum:
    def __init__(
        self,
        folder: StudyFolder,
        participant: str,
        entries: Mapping[str, Sequence[LogEntry]] | None = None,
    ) -> None:
        """For the robot that this participant meets. `entries` stands in for the whole logs."""
        self._folder, study = folder, folder.study
        self.is_writable = folder.is_writable
        is_fresh = study.robot == "fresh"
        self.home = folder.home(participant)
        changes: list[tuple[int, Turn | Amendment]] = []
        for log in [folder.log(participant)] if is_fresh else folder.logs.values():
            lines = log.entries if entries is None else entries.get(log.participant, ())
            serials = {entry.turn.number: entry.serial for entry in lines if entry.turn}
            changes += [(serials[turn.number], turn) for turn in amended(lines)]
            changes += [
                (n, made) for n, made in standing_changes(lines).items() if made.is_renaming
            ]
        self._renamings: list[tuple[int, Amendment]] = []
        """Those that hold for later cards, each with its step."""
        self.steps = [
            Step(_hash(study.preset, study.seed, study.babbles, folder.parent_sha256), None)
        ]
        for _, change in sorted(changes, key=lambda pair: pair[0]):
            self.add(change)

    @property
    def key(self) -> str:
        """Of the robot that has learned it all."""
        return self.steps[-1].key

    def add(self, change: Turn | Amendment) -> None:
        """A new turn, which may teach nothing, or a renaming."""
        if isinstance(change, Amendment):
            if change.action != "name":  # older logs' `name` does not apply to later cards
                self._renamings.append((len(self.steps), change))
        elif not lesson_given(change, self._folder.log(change.participant).consent):
            return
        elif change.name == change.card:
            change = replace(change, name=self.name_of(change.card, self.key))
        self.steps.append(Step(_hash(self.key, *_identity(change)), change))

    def name_of(self, card: str, key: str) -> str:
        """What the robot of this key calls a card's phoneme. Any other key is the last robot's."""
        done = next((n for n in reversed(range(len(self.steps))) if self.steps[n].key == key), inf)
        for step, renaming in self._renamings:
            if step <= done and renaming.old_name == card:
                card = renaming.new_name
        return card

    @property
    def lessons_left(self) -> int:
        """Since the last checkpoint."""
        stored = {self.steps[0].key, *(path.name for path in checkpoint_files(self.home))}
        return next(n for n, step in enumerate(reversed(self.steps)) if step.key in stored)

    def job(self) -> TrainingJob:
        """The next training job. It has no lessons if the last checkpoint is up to date."""
        if not (self._folder.has_start or self._folder.parent_sha256):
            return self.job_between(b"", 0, 0)
        return self._job_from(*self._last_checkpoint())

    def after(self, key: str, robot: bytes) -> TrainingJob:
        """The job that follows the robot of this key."""
        return self._job_from([step.key for step in self.steps].index(key), robot)

    def _job_from(self, done: int, robot: bytes) -> TrainingJob:
        return self.job_between(robot, done, (done // _CHECKPOINT_EVERY + 1) * _CHECKPOINT_EVERY)

    def job_between(self, robot: bytes, done: int, last: int) -> TrainingJob:
        """From the robot of step `done` to step `last`, or to a renaming on the way."""
        study, key = self._folder.study, self.steps[done].key
        lessons: list[Lesson] = []
        rename: tuple[str, ...] = ()
        for step in self.steps[done + 1 : last + 1]:
            key, change = step.key, step.change
            if isinstance(change, Amendment):
                rename = change.old_name, change.new_name
                break
            assert change is not None
            take = self._folder.log(change.participant).take(change.number)
            lessons.append(lesson_of(change, take))
        birth = study.preset, study.seed, study.babbles
        return TrainingJob(key, robot, *birth, tuple(lessons), rename, study.voice or "man")

    def is_learned(self) -> bool:
        """Whether the robot's folder holds the robot that has learned it all."""
        try:
            job, stored = self.job(), robot_bytes(load_robot(self.home / ROBOT))
        except LalloError:
            return False
        return not (job.lessons or job.rename) and stored == job.robot

    def hand_in(self, key: str, robot: bytes) -> None:
        """Store a finished job's robot as a checkpoint. The last one is also the study's robot."""
        keys = [step.key for step in self.steps]
        if key == keys[0] and not self._folder.has_start:
            save_robot(robot_from_bytes(robot), self._folder.start)
        elif key in keys[1:]:
            write_atomically(self.home / CHECKPOINTS / key, robot)
        if key == self.key:
            save_robot(robot_from_bytes(robot), self.home / ROBOT)
            self.prune()

    def prune(self) -> None:
        """Delete every unneeded checkpoint, including all that learned from an erased turn."""
        wanted = {step.key for step in self.steps[::_CHECKPOINT_EVERY] + self.steps[-_RECENT:]}
        for path in checkpoint_files(self.home):
            if path.name not in wanted:
                path.unlink()

    def _last_checkpoint(self) -> tuple[int, bytes]:
        """One that is damaged or of an earlier format is passed over, and so is learned anew."""
        stored = {path.name: path for path in checkpoint_files(self.home)}
        for done in reversed(range(1, len(self.steps))):
            if path := stored.get(self.steps[done].key):
                with suppress(LalloError):
                    return done, robot_bytes(robot_from_bytes(path.read_bytes(), migrates=False))
        return 0, robot_bytes(load_robot(self._folder.start))


def _identity(change: Turn | Amendment) -> tuple[object, ...]:
    if isinstance(change, Amendment):
        return change.old_name, change.new_name
    span_s = change.time_s, change.reply.start_s, change.reply.end_s
    return change.participant, change.number, lesson_kind(change), change.name, *span_s


def _hash(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]
