from typing import ClassVar, cast, get_args

from pydantic import Field

from lallo.errors import LalloError
from lallo.game.conductor import Conductor
from lallo.ipa import check_name, normalise
from lallo.msgs.game import Action, Command, Cue, Naming, Receipt, Reward, Room, unless_refused
from lallo.msgs.health import Heartbeat
from lallo.msgs.learning import Progress
from lallo.msgs.lips import Lips
from lallo.msgs.senses import Audio, Onset, Understood
from lallo.msgs.speech import Imitate, Speak, Speaking
from lallo.msgs.turn import PlayedTurn
from lallo.wire.node import Messages, Node, Settings


class ConductorSettings(Settings):
    modules: tuple[str, ...] = Field(
        default=(), description="The game pauses while one of these modules is silent."
    )


class ConductorNode(Node[ConductorSettings]):
    """Takes turns with the caregiver: babbling, being imitated, and imitating for a reward."""

    name = "conductor"
    inputs = (
        Audio,
        Lips,
        Onset,
        Understood,
        Speaking,
        Progress,
        Reward,
        Naming,
        Command,
        Heartbeat,
    )
    outputs = (Cue, Speak, Imitate, PlayedTurn, Room, Receipt)
    settings_type = ConductorSettings
    tick_s = 0.05
    commands: ClassVar[dict[str, str]] = {
        "reward": "reward TURN yes|no [NAME]: answer the robot's imitation in that turn",
        "pause": "hold the game; the turn in progress starts again afterwards",
        "resume": "go on after a pause",
        "repeat": "start the present turn again",
        "skip": "go on to the next trial",
        "stop": "end the session",
    }

    def __init__(self, settings: ConductorSettings) -> None:
        super().__init__(settings)
        self._conductor = Conductor(settings.modules)

    def receive(self, message: object, now_s: float) -> Messages:
        return self._conductor.step(message, now_s)

    def tick(self, now_s: float) -> Messages:
        return self._conductor.step(None, now_s)

    def command(self, words: list[str], now_s: float) -> Messages:
        return unless_refused(self.receive(self._order(words), now_s))

    def _order(self, words: list[str]) -> Command | Reward:
        cue = self._conductor.cue
        match words:
            case [action] if action in get_args(Action):
                return Command(cast(Action, action))
            case ["reward", turn, "yes" | "no" as answer, *name] if (
                turn.isdecimal() and len(name) <= 1
            ):
                if called := normalise("".join(name)):
                    check_name(called)
                return Reward(
                    cue.participant, int(turn), cue.attempt, answer == "yes", called, "rpc"
                )
        raise LalloError(f"wrong arguments. Use: {self.commands[words[0]]}.")

    def status(self) -> str:
        cue = self._conductor.cue
        return cue.phase + (f": {cue.note}" if cue.note else f", turn {cue.turn}, {cue.game}")
