"""Runs turn after turn, and holds the game whenever the operator or a fault says so."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from lallo.game.liveness import Liveness
from lallo.game.play import Play
from lallo.game.room import Room
from lallo.game.schedule import Trial, trial_at
from lallo.game.speaking import InterruptedTurnError, calibrate_room
from lallo.game.stage import Script, Stage
from lallo.game.study import Study
from lallo.game.turn import PlayedTurn, Take, Verdict
from lallo.hearing.endpoints import LONGEST_S
from lallo.msgs.game import Command, Cue, Phase
from lallo.msgs.health import Heartbeat
from lallo.msgs.learning import Progress

_STALLED_S = 1.5
_RESEND_S = 2.0


class Conductor:
    """Keeps nothing that matters: the recorder's Progress says where to go on."""

    def __init__(self, modules: Sequence[str]) -> None:
        self.cue = Cue(0.0, "", 0, 0, "calibrate", "starting", "", "")
        self._stage, self._liveness = Stage(), Liveness(modules)
        self._progress: Progress | None = None
        self._room: Room | None = None
        self._script: Script[None] | None = None
        self._play: Play | None = None
        self._unsaved: PlayedTurn | None = None
        self._paused = self._stopped = False
        self._free_turns = 0

    def step(self, message: object, now_s: float) -> Iterator[object]:
        """Take in a message, or None for the passing of time, and give the messages to send."""
        self._stage.now_s = now_s
        match message:
            case Progress():
                self._progress = message
            case Heartbeat():
                self._liveness.note(message, now_s)
            case Command():
                self._obey(message)
            case _:
                self._stage.note(message)
        for output in self._advance():
            if isinstance(output, Cue):
                self.cue = output
            yield output

    def _advance(self) -> Iterator[object]:
        if hold := self._hold():
            self._script = self._play = None
            if hold != (self.cue.phase, self.cue.note):
                yield self._cue(*hold)
            return
        self._script = self._script or self._next()
        try:
            while (output := next(self._script)) is not None:
                yield output
        except (StopIteration, InterruptedTurnError):
            self._script = self._play = None
        except Exception:
            self._script = self._play = None  # a generator that has raised cannot go on
            raise

    def _obey(self, command: Command) -> None:
        match command.action:
            case "pause" | "resume":
                self._paused = command.action == "pause"
            case "stop":
                self._stopped = True
            case "repeat" | "skip" if self._play is not None:
                if command.action == "skip":
                    turn = self._play.turn
                    trial = Trial(turn.trial, turn.game, turn.card, turn.practice)
                    blank = Play.blank(turn.participant, turn.number, trial)
                    skipped = Verdict("skipped", "by the operator")
                    self._unsaved = PlayedTurn(replace(blank, verdict=skipped), Take())
                self._script = self._play = None

    def _hold(self) -> tuple[Phase, str] | None:
        progress, stage = self._progress, self._stage
        if progress is not None and progress.problem:
            return "finished", progress.problem
        if progress is not None and progress.learned and self._is_saved(progress):
            if progress.finished:
                return "finished", "the session is complete"
            if self._stopped:
                return "finished", "stopped by the operator"
        fault = self._liveness.fault(stage.now_s)
        if not fault and progress is None:
            fault = "waiting for the recorder"
        if not fault and stage.now_s - stage.audio_came_s > _STALLED_S:
            fault = "no sound is coming from the microphone"
        if fault and self._stopped:
            return "finished", f"stopped by the operator; {fault}"
        if fault:
            return ("starting" if self.cue.phase == "starting" else "paused"), fault
        return ("paused", "by the operator") if self._paused and self._unsaved is None else None

    def _is_saved(self, progress: Progress) -> bool:
        """Whether the record has the last turn, which is forgotten here once it has."""
        turn = self._unsaved.turn if self._unsaved else None
        if turn and (turn.participant != progress.participant or turn.number < progress.turns):
            self._unsaved = None
        return self._unsaved is None

    def _next(self) -> Script[None]:
        assert self._progress is not None  # or the game would be on hold
        stage, progress = self._stage, self._progress
        study = Study.model_validate_json(progress.study)
        if self._unsaved is not None and not self._is_saved(progress):
            yield self._unsaved
            yield self._cue("rest")
            yield from stage.wait(lambda: self._progress is not progress, _RESEND_S)
        elif not progress.learned:
            # Every turn meets a robot that has learned all earlier turns, so a replay is exact.
            yield from stage.wait(lambda: self._progress is not progress, _RESEND_S)
        elif self._room is None:
            yield self._cue("room")
            quiet_s = study.timing.room_s
            self._room = (yield from calibrate_room(stage, quiet_s)) if quiet_s else Room()
            yield self._room
        else:
            yield from self._turn(study, self._room, progress)

    def _turn(self, study: Study, room: Room, progress: Progress) -> Script[None]:
        stage = self._stage
        if progress.participant:
            number, trial = progress.turns, trial_at(study, progress.participant, progress.trial)
            rested_s = self.cue.time_s + study.timing.rest_s
            yield from stage.pause(rested_s - stage.now_s)
            yield from stage.wait(lambda: not stage.sounding, LONGEST_S)
        else:
            number, trial = self._free_turns, Trial(0, "imitate_caregiver", practice=True)
            self._free_turns += 1
        if self._progress is not progress:
            return
        stage.rewards.clear()
        blank = replace(Play.blank(progress.participant, number, trial), entries=progress.entries)
        self._play = Play(stage, study, room, progress.acquaintance, blank)
        played = yield from self._play.script()
        if progress.participant:
            self._unsaved = played
        elif played.turn.verdict.outcome != "silent":
            yield played

    def _cue(self, phase: Phase, note: str = "") -> Cue:
        participant = self._progress.participant if self._progress else ""
        cue = replace(self.cue, participant=participant, phase=phase, card="", note=note)
        return replace(cue, time_s=self._stage.now_s)
