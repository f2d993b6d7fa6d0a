"""What a page may ask for, and the message that each request becomes."""

from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, TypeAdapter

from lallo.console.dispatch import Order, handler_of, is_resent
from lallo.console.scene import Scene
from lallo.errors import LalloError
from lallo.ipa import LONGEST_NAME, check_name, normalise
from lallo.msgs.game import Action, Amendment, Command, Cue, Naming, Reward

Name = Annotated[str, Field(max_length=LONGEST_NAME), AfterValidator(normalise)]


class _Request(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", strict=True)


class RewardRequest(_Request):
    action: Literal["reward"]
    cue_s: float
    """The time of the cue on the screen. A repeated turn keeps its number, but not its time."""
    approved: bool
    source: Literal["button", "key"]
    name: Name = ""


class ControlRequest(_Request):
    action: Action
    turn: int | None = None
    """The turn on the screen. With it, `repeat` and `skip` cannot hit the next one."""


class CallRequest(_Request):
    action: Literal["call"]
    turn: int
    name: Name


class TurnRequest(_Request):
    action: Literal["undo", "accept", "reject"]
    participant: str
    turn: int = Field(ge=0, lt=2**31)


class NamingRequest(_Request):
    action: Literal["name"]
    old: str
    new: Name


class RevertRequest(_Request):
    action: Literal["revert"]
    participant: str
    turn: int = Field(default=0, ge=0, lt=2**31)
    old: str = ""
    new: str = ""


Request = RewardRequest | ControlRequest | CallRequest | TurnRequest | NamingRequest | RevertRequest
FROM_OPERATOR: TypeAdapter[Request] = TypeAdapter(Annotated[Request, Field(discriminator="action")])
FROM_PARTICIPANT: TypeAdapter[Request] = TypeAdapter(RewardRequest)


def order_for(request: Request, scene: Scene) -> Order:
    """Raises LalloError, with the reason, if it cannot be carried out."""
    if scene.cue.phase == "finished":
        raise LalloError("The session has ended. Go on with --resume, or use lallo undo.")
    order = _order(request, scene)
    handler = handler_of(order)
    if scene.liveness.state(handler, scene.now_s) in ("silent", "starting") and not is_resent(
        order
    ):
        raise LalloError(f"The {handler} is not running. Try again when it is back.")
    return order


def _order(request: Request, scene: Scene) -> Order:
    cue, participant = scene.cue, scene.progress.participant
    match request:
        case ControlRequest(action="repeat" | "skip") | CallRequest() if _is_late(request, cue):
            raise LalloError(f"Too late: turn {request.turn} is over.")
        case ControlRequest():
            return Command(request.action)
        case CallRequest():
            if request.name:
                check_name(request.name)
            return Naming(cue.participant, request.turn, request.name)
        case RewardRequest():
            if (request.cue_s, "reward") != (cue.time_s, cue.phase):
                raise LalloError("Too late: that imitation is no longer waiting for a reward.")
            if request.name:
                check_name(request.name)
            answer = request.approved, request.name, request.source
            return Reward(cue.participant, cue.turn, cue.attempt, *answer)
        case _ if not participant:
            raise LalloError("Nothing is recorded in free play, so there is nothing to change.")
        case TurnRequest():
            return Amendment(request.action, request.participant, request.turn)
        case NamingRequest():
            check_name(request.new)
            return Amendment("name", participant, 0, request.old, request.new)
        case RevertRequest():
            return Amendment("revert", request.participant, request.turn, request.old, request.new)


def _is_late(request: ControlRequest | CallRequest, cue: Cue) -> bool:
    return request.turn is not None and (request.turn != cue.turn or not cue.in_turn)
