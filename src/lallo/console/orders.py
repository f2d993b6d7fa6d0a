"""What a page may ask for, and the message that each request becomes."""

from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, TypeAdapter

from lallo.console.scene import Order, Scene
from lallo.errors import LalloError
from lallo.ipa import LONGEST_NAME, check_name, normalise
from lallo.msgs.game import Action, Amendment, Command, Reward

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


class TurnRequest(_Request):
    action: Literal["undo", "accept", "reject"]
    participant: str
    turn: int = Field(ge=0, lt=2**31)


class NamingRequest(_Request):
    action: Literal["name"]
    old: str
    new: Name


Request = RewardRequest | ControlRequest | TurnRequest | NamingRequest
FROM_OPERATOR: TypeAdapter[Request] = TypeAdapter(Annotated[Request, Field(discriminator="action")])
FROM_PARTICIPANT: TypeAdapter[Request] = TypeAdapter(RewardRequest)


def order_for(request: Request, scene: Scene) -> Order:
    cue, participant = scene.cue, scene.progress.participant
    match request:
        case ControlRequest():
            return Command(request.action)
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
