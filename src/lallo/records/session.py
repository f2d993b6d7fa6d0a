"""A running session's record: the one place that writes to a study folder during play."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from lallo.errors import LalloError
from lallo.game.history import (
    LogEntry,
    amended,
    check_amendment,
    described,
    last_change,
    played,
    standing_changes,
)
from lallo.game.schedule import next_trial, trial_count
from lallo.game.speaker_model import SpeakerModel
from lallo.game.study import Language
from lallo.game.turn import Take, Turn
from lallo.ipa import normalise
from lallo.learning.training import rename
from lallo.msgs.game import Amendment, Room
from lallo.msgs.learning import Progress, RobotVersion, TrainingJob
from lallo.msgs.turn import PlayedTurn
from lallo.records.curriculum import Curriculum
from lallo.records.layout import ROBOT
from lallo.records.robots import load_robot
from lallo.records.study_folder import StudyFolder

RECENT = 6


class Session:
    """The participants come one after another, each until their schedule or `turns` is done."""

    def __init__(
        self,
        folder: StudyFolder,
        participants: Sequence[str],
        consent: Sequence[str],
        turns: int,
        run: Mapping[str, str],
        language: Language | None = None,
    ) -> None:
        """Without a `language`, each participant keeps their own, or else has the study's."""
        self._folder, self._waiting = folder, list(participants)
        self._consent, self._turns, self._run = consent, turns, dict(run)
        self._room: Room | None = None
        self._language, self._published = language, ""
        self._admit_next()

    @property
    def learned(self) -> bool:
        return self._published == self._curriculum.key

    def progress(self) -> Progress:
        log, turns = self._log, played(self._log.entries)
        share_done, standing = self._share_done(turns), amended(log.entries)
        numbers = {turn.number for turn in standing}
        return Progress(
            study=self.study.for_playing(),
            participant=log.participant,
            consent=log.consent,
            turns=len(turns),
            entries=len(log.entries),
            share_done=share_done,
            trial=next_trial(turns),
            speaker_model=SpeakerModel.of(standing),
            recent=tuple(standing[-RECENT:]),
            learned=self.learned,
            finished=share_done >= 1,
            undone=tuple(turn for turn in turns[-RECENT:] if turn.number not in numbers),
            changes=tuple(standing_changes(log.entries).values())[-RECENT:],
            lessons_left=0 if self.learned else self._curriculum.lessons_left,
        )

    def job(self) -> TrainingJob:
        return self._curriculum.job()

    def note_room(self, room: Room) -> None:
        self._room = room

    def add_turn(self, played_turn: PlayedTurn) -> None:
        """A turn that comes twice, because its acknowledgement was lost, is written once."""
        turn, log = played_turn.turn, self._log
        if (turn.participant, turn.number) != (log.participant, len(played(log.entries))):
            return
        if (called := self._curriculum.name_of(turn.card, turn.robot)) != turn.card:
            turn = replace(turn, renamed=called)
        if self._room is not None and log.rooms[-1:] != [self._room]:
            self._append(LogEntry(self._folder.next_serial, room=self._room))
        self._append(LogEntry(self._folder.next_serial, turn=turn), played_turn.take)
        self._curriculum.add(turn)
        self._move_on()

    def amend(self, change: Amendment) -> str:
        """Says what was done. A refusal raises LalloError."""
        log = self._log
        if change.participant != log.participant:
            raise LalloError(f"{change.participant} is not in this session. Use lallo undo.")
        old, new = normalise(change.old_name), normalise(change.new_name)
        change = replace(change, old_name=old, new_name=new)
        check_amendment(change, log.entries)
        if change.is_renaming:
            robot = load_robot(self._curriculum.home / ROBOT)
            rename(robot, old, new)  # it raises if the robot has no such phoneme
            is_known = new in robot.lexicon.by_label
            change = replace(change, action="merge" if is_known else "rename")
        if change.action == "revert":
            words = f"Undone: {described(last_change(log.entries, change))}."
        else:
            words = f"Done: {described(change)}."
        self._append(LogEntry(self._folder.next_serial, amendment=change))
        self._replan()
        return words

    def hand_in(self, version: RobotVersion) -> None:
        if version.problem and any(step.key == version.key for step in self._curriculum.steps):
            raise LalloError(f"{version.problem} Undo the last turn, then use --resume.")
        self._curriculum.hand_in(version.key, version.robot)
        self._published = version.key
        self._move_on()

    def _append(self, entry: LogEntry, take: Take | None = None) -> None:
        self._folder.append(self._log.participant, entry, take)

    def _replan(self) -> None:
        self._curriculum = Curriculum(self._folder, self._log.participant)
        self._move_on()

    def _move_on(self) -> None:
        if self._waiting and self.learned and self._share_done(played(self._log.entries)) >= 1:
            self._admit_next()

    def _admit_next(self) -> None:
        self._log = self._folder.admit(self._waiting.pop(0), self._consent)
        study = self._folder.study
        language = self._language or self._log.language or study.language
        self.study = study.model_copy(update={"language": language})
        self._append(LogEntry(self._folder.next_serial, run=self._run | {"language": language}))
        self._published = ""  # so that this participant's robot is published, and saved
        self._replan()

    def _share_done(self, turns: Sequence[Turn]) -> float:
        if self._turns:
            return min(1.0, len(turns) / self._turns)
        return min(1.0, next_trial(turns) / trial_count(self._folder.study))
