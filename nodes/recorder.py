from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import ClassVar, Literal, cast

from pydantic import Field

from lallo.errors import LalloError
from lallo.game.study import FACES, Language
from lallo.msgs.game import Amendment, Cue, Deck, Receipt, Room, unless_refused
from lallo.msgs.learning import Progress, RobotVersion, TrainingJob
from lallo.msgs.turn import PlayedTurn
from lallo.records.opening import Enrolment, open_session
from lallo.voice.voices import VoiceName
from lallo.wire.node import Messages, Node, Settings


class RecorderSettings(Settings):
    out: str = Field(default="", description="The study folder. Without it, nothing is kept.")
    participant: tuple[str, ...] = Field(default=(), description="Pseudonyms, in order of turn.")
    consent: tuple[str, ...] = Field(default=(), description="features, audio, video, sharing.")
    study: str = Field(default="", description="The study's TOML file.")
    robot: str = Field(default="", description="A robot folder to start from, or else a newborn.")
    save_robot: str = Field(default="", description="In free play, a folder for what is learned.")
    voice: VoiceName | None = Field(
        default=None, description="In place of the study's or the robot's own."
    )
    turns: int = Field(default=0, ge=0, description="Turns for each. 0 follows the study.")
    devices: str = Field(default="", description="The body and its devices, for the record.")
    language: Language | None = Field(
        default=None, description="Of their page: en, pt or it. Else their last, or the study's."
    )


def recorder_options(enrolment: Enrolment) -> dict[str, object]:
    """For a study folder that exists, and so already holds its design and its starting robot."""
    return {
        "out": str(enrolment.out),
        "participant": enrolment.participants,
        "consent": enrolment.consent,
        "turns": enrolment.turns,
        "devices": enrolment.devices,
        "language": enrolment.language,
    }


class RecorderNode(Node[RecorderSettings]):
    """Keeps the append-only log, and sends the learner the lessons that are not yet learned."""

    name = "recorder"
    inputs = (PlayedTurn, Amendment, Room, RobotVersion, Cue)
    outputs = (Progress, TrainingJob, Receipt, Deck)
    settings_type = RecorderSettings
    commands: ClassVar[dict[str, str]] = {
        "undo": "undo TURN: take back a turn, and rebuild the robot without it",
        "accept": "accept TURN: overrule the verdict on a reply",
        "reject": "reject TURN: overrule the verdict on a reply",
        "name": "name OLD NEW: name a phoneme",
        "revert": "revert TURN, or revert OLD NEW: take back one of those changes",
    }

    def __init__(self, settings: RecorderSettings) -> None:
        super().__init__(settings)
        self._held, self._progress = ExitStack(), Progress("")

    def start(self, now_s: float) -> Messages:
        s = self.settings
        out, study, robot = (Path(path) if path else None for path in (s.out, s.study, s.robot))
        enrolment = Enrolment(
            out, s.participant, s.consent, study, robot, s.turns, s.devices, s.language, s.voice
        )
        enrolment = replace(enrolment, save_robot=Path(s.save_robot) if s.save_robot else None)
        self._session = self._held.enter_context(open_session(enrolment))
        return [
            Deck(FACES.dump_json(self._session.study.card).decode()),
            *self.receive(None, now_s),
        ]

    def receive(self, message: object, now_s: float) -> Messages:
        if self._progress.problem:
            return []
        session, paused = self._session, self._progress.paused
        if isinstance(message, Cue):
            if message.phase == "starting" or message.is_held == paused:
                return []
            self._progress = replace(self._progress, paused=message.is_held)
            return [self._progress]
        receipts = []
        try:
            match message:
                case PlayedTurn():
                    session.add_turn(message)
                case Amendment():
                    receipts.append(self._amend(message))
                case Room():
                    session.note_room(message)
                    return []
                case RobotVersion():
                    session.hand_in(message)
            self._progress = replace(session.progress(), paused=paused)
            return [*receipts, self._progress, *([] if session.learned else [session.job()])]
        except OSError as error:
            problem = (
                f"cannot write to {self.settings.out}: {error.strerror}. The finished turns are "
                "safe. Free some space, then go on with --resume."
            )
        except LalloError as error:
            problem = str(error)
        self._progress = replace(self._progress, problem=problem)
        return [self._progress]

    def command(self, words: list[str], now_s: float) -> Messages:
        participant = self._progress.participant
        match words:
            case ["name" | "revert" as naming, old, new]:
                change = Amendment(naming, participant, 0, old, new)
            case [action, turn] if action != "name" and turn.isdecimal():
                verb = cast(Literal["undo", "accept", "reject", "revert"], action)
                change = Amendment(verb, participant, int(turn))
            case _:
                raise LalloError(f"wrong arguments. Use: {self.commands[words[0]]}.")
        return unless_refused(self.receive(change, now_s))

    def _amend(self, change: Amendment) -> Receipt:
        try:
            return Receipt(change.action, True, self._session.amend(change))
        except LalloError as refusal:
            return Receipt(change.action, False, str(refusal))

    def status(self) -> str:
        progress = self._progress
        kept = f"{progress.participant}: {progress.turns} turns"
        return progress.problem or (kept if progress.participant else "free play: no sound is kept")

    def close(self) -> None:
        self._held.close()
