"""Runs turn after turn, and holds the game whenever the operator or a fault says so."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from lallo.game.free_turns import FreeTurns
from lallo.game.inputs import GameInputs, Script
from lallo.game.liveness import Liveness
from lallo.game.play import Play
from lallo.game.schedule import trial_at
from lallo.game.speaking import InterruptedTurnError, calibrate_room
from lallo.game.study import Study
from lallo.game.study_turns import PLAYS
from lallo.game.turn import Take, Verdict
from lallo.hearing.endpoints import LONGEST_S
from lallo.msgs.game import BY_OPERATOR, STARTING, Command, Cue, Phase, Receipt, Reward, Room
from lallo.msgs.health import Heartbeat
from lallo.msgs.learning import Progress
from lallo.msgs.speech import Speaking
from lallo.msgs.turn import PlayedTurn

_STALLED_S = 1.5
_RESEND_S = 2.0
_MUTE_TRIES = 3
_STOP_WITHIN_S = 5.0


class Conductor:
    """Has no lasting state: after a restart it goes on from the recorder's Progress."""

    def __init__(self, modules: Sequence[str]) -> None:
        self.cue = STARTING
        self._inputs, self._liveness = GameInputs(), Liveness(modules)
        self._progress: Progress | None = None
        self._room: Room | None = None
        self._script: Script[None] | None = None
        self._play: Play | None = None
        self._unsaved: PlayedTurn | None = None
        self._paused: bool | None = None
        """None until a Command or a Progress has set it."""
        self._stopped_s: float | None = None
        self._free, self._mute_tries = FreeTurns(self._inputs), 0

    def step(self, message: object, now_s: float) -> Iterator[object]:
        """Take in a message, or None for the passing of time, and give the messages to send."""
        self._inputs.now_s = now_s
        match message:
            case Progress():
                self._paused = message.paused if self._paused is None else self._paused
                self._progress = message
            case Heartbeat():
                self._liveness.note(message, now_s)
            case Command():
                yield self._carry_out(message)
            case Reward():
                yield self._take_reward(message)
            case _:
                if isinstance(message, Speaking):
                    self._mute_tries = 0
                self._inputs.note(message)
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
        if self.cue.note:  # the hold is over
            yield self._cue("starting" if self.cue.phase == "starting" else "rest")
        self._script = self._script or self._next()
        try:
            while (output := next(self._script)) is not None:
                yield output
        except StopIteration:
            self._script = self._play = None
        except InterruptedTurnError:
            self._script = self._play = None
            self._mute_tries += 1
        except Exception:
            self._script = self._play = None  # a generator that has raised cannot go on
            raise

    def _carry_out(self, command: Command) -> Receipt:
        action, play = command.action, self._play
        if self._stopped_s is not None and action != "stop":
            return Receipt(action, False, "the session is ending. Go on with --resume.")
        if action == "stop":
            self._stopped_s = self._stopped_s or self._inputs.now_s
            return Receipt(action, True, "Done: stopping the session.")
        if action in ("pause", "resume"):
            self._paused, self._mute_tries = action == "pause", 0
            return Receipt(action, True, f"Done: {'pausing' if self._paused else 'resuming'}.")
        if play is None:
            refusal = "no turn is under way. Resume the game, or wait for the next."
            return Receipt(action, False, refusal)
        if action == "skip" and not play.begun.rules.is_free:
            skipped = replace(play.begun, verdict=Verdict("skipped", BY_OPERATOR))
            self._unsaved = PlayedTurn(skipped, Take())
        self._script = self._play = None
        verb = "skipping" if action == "skip" else "repeating"
        return Receipt(action, True, f"Done: {verb} turn {play.begun.number}.")

    def _take_reward(self, reward: Reward) -> Receipt:
        cue, turn = self.cue, reward.turn
        answered = reward.participant, turn, reward.attempt, "reward"
        if answered != (cue.participant, cue.turn, cue.attempt, cue.phase):
            return Receipt("reward", False, f"turn {turn} is not waiting for a reward.")
        if self._inputs.reward_for(*answered[:3]):
            return Receipt("reward", False, f"turn {turn} has its answer already.")
        self._inputs.note(reward)
        return Receipt("reward", True, f"Turn {turn}: {'yes' if reward.approved else 'no'}.")

    def _hold(self) -> tuple[Phase, str] | None:
        """The phase and the reason if the game must pause or end, or else None."""
        progress, inputs = self._progress or Progress(""), self._inputs
        if progress.problem:
            return "finished", progress.problem
        saved = self._progress is not None and self._is_saved(progress)
        settled = saved and progress.learned
        if settled and progress.finished:
            return "finished", "the session is complete"
        if self._stopped_s is not None and settled:
            return "finished", f"stopped {BY_OPERATOR}"
        if self._stopped_s is not None and inputs.now_s > self._stopped_s + _STOP_WITHIN_S:
            return "finished", f"stopped {BY_OPERATOR}, before all was learned. Use --resume."
        fault = self._fault()
        if self._paused and (saved or fault):
            return "paused", f"{BY_OPERATOR}; {fault}" if fault else BY_OPERATOR
        if fault:
            return ("starting" if self.cue.phase == "starting" else "paused"), fault
        return None

    def _fault(self) -> str:
        inputs = self._inputs
        if fault := self._liveness.fault(inputs.now_s):
            return fault
        if self._progress is None:
            return "waiting for the recorder"
        if inputs.now_s - inputs.audio_came_s > _STALLED_S:
            return "no sound is coming from the microphone"
        if self._mute_tries >= _MUTE_TRIES:
            return "the robot does not speak. See the modules' status, then resume"
        return ""

    def _is_saved(self, progress: Progress) -> bool:
        """Whether the record has the last turn, which is forgotten here once it has."""
        turn = self._unsaved.turn if self._unsaved else None
        if turn and (turn.participant != progress.participant or turn.number < progress.turns):
            self._unsaved = None
        return self._unsaved is None

    def _next(self) -> Script[None]:
        assert self._progress is not None  # or the game would be on hold
        inputs, progress = self._inputs, self._progress
        study = Study.model_validate_json(progress.study)
        if self._unsaved is not None:  # _hold has just compared it with the record
            yield self._unsaved
            yield self._cue("rest")
            yield from inputs.wait(lambda: self._progress is not progress, _RESEND_S)
        elif not progress.learned:
            if self.cue.phase not in ("starting", "rest"):
                yield self._cue("rest")
            # Every turn meets a robot that has learned all earlier turns, so a replay is exact.
            yield from inputs.wait(lambda: self._progress is not progress, _RESEND_S)
        elif self._room is None:
            yield self._cue("room")
            quiet_s = study.timing.room_s
            self._room = (yield from calibrate_room(inputs, quiet_s)) if quiet_s else Room()
            yield self._room
        elif progress.participant:
            yield from self._study_turn(study, self._room, progress)
        else:
            played = yield from self._run(self._free.next_play(study, self._room))
            self._free.note(played)
            if played.turn.verdict.outcome != "silent":
                yield played

    def _study_turn(self, study: Study, room: Room, progress: Progress) -> Script[None]:
        inputs, trial = self._inputs, trial_at(study, progress.participant, progress.trial)
        yield from inputs.pause(self.cue.time_s + study.timing.rest_s - inputs.now_s)
        yield from inputs.wait(lambda: not inputs.sounding, LONGEST_S)
        if self._progress is not progress:
            return
        blank = replace(trial.turn(progress.participant, progress.turns), entries=progress.entries)
        play = PLAYS[blank.rules.imitator](inputs, study, room, progress.speaker_model, blank)
        self._unsaved = yield from self._run(play)

    def _run(self, play: Play) -> Script[PlayedTurn]:
        self._inputs.rewards.clear()
        self._play = play
        return (yield from play.script())

    def _cue(self, phase: Phase, note: str = "") -> Cue:
        participant = self._progress.participant if self._progress else ""
        cue = replace(self.cue, participant=participant, phase=phase, card="", note=note)
        return replace(cue, time_s=self._inputs.now_s)
