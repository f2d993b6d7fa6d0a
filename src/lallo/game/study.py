"""The design of a study, as its TOML file gives it."""

from collections.abc import Iterable
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, TypeAdapter, model_validator

from lallo.errors import LalloError
from lallo.ipa import check_name, normalise
from lallo.voice.voices import VoiceName


def _card(typed: str) -> str:
    """A rewarded card names a phoneme."""
    if "," in typed:
        raise ValueError('Give each card its own quotes, as in ["i", "a"]')
    try:
        check_name(card := normalise(typed))
    except LalloError as error:
        raise ValueError(str(error).rstrip(".")) from None
    return card


Card = Annotated[str, AfterValidator(_card)]
Language = Literal["en", "pt", "it"]
Played = Literal["babble", "imitate_robot", "imitate_caregiver", "test"]
Seconds = Annotated[float, Field(gt=0, le=600)]
MAX_TURNS = 100_000
LONGEST_EXAMPLE_S = 10


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Block(Section):
    """A run of turns. The games take turns, in the order listed."""

    games: tuple[Played, ...] = Field(min_length=1)
    turns: int = Field(ge=1, le=MAX_TURNS)
    cards: tuple[Card, ...] = ()
    """In place of the study's inventory."""
    practice: bool = False
    """Practice turns teach the robot nothing."""


class CardFace(Section):
    """What a card shows in place of its name: one [[card]] section."""

    name: Card
    language: Language | None = None
    """Without one, it is for every language that has no face of its own."""
    spelling: str = Field(default="", max_length=40)
    keyword: str = Field(default="", max_length=60)
    """Square brackets mark the part to say, as in s[ee]."""
    picture: str = ""
    """A path in a study file, and a data URL once read, so that the study is self-contained."""
    sound: str = ""
    """Likewise."""
    sound_s: float = Field(default=0.0, ge=0, le=LONGEST_EXAMPLE_S)
    """How long the sound lasts, as measured when it is read."""


FACES = TypeAdapter(tuple[CardFace, ...])


def face_of(faces: Iterable[CardFace], card: str, language: Language) -> CardFace | None:
    own = {face.language: face for face in faces if face.name == card}
    return own.get(language) or own.get(None)


class Timing(Section):
    room_s: float = Field(default=12.0, ge=0, le=60)
    """How long to listen to the empty room. An iCub's head fan surges about every 10 s."""
    reply_s: Seconds = 5.0
    reward_s: Seconds = 4.0
    rest_s: float = Field(default=0.3, ge=0, le=600)


class Judging(Section):
    """What a reply must be like to count as an imitation."""

    shortest_s: Seconds = 0.1
    longest_s: Seconds = 3.0
    least_voiced: float = Field(default=0.35, ge=0, le=1)
    least_snr_db: float = 6.0
    most_clipped: float = Field(default=0.01, ge=0, le=1)
    accept_within_sd: float = Field(default=2.7, gt=0)
    reject_beyond_sd: float = Field(default=3.5, gt=0)

    @model_validator(mode="after")
    def _ordered(self) -> "Judging":
        if self.accept_within_sd > self.reject_beyond_sd:
            raise ValueError("accept_within_sd must not be more than reject_beyond_sd")
        if self.shortest_s >= self.longest_s:
            raise ValueError("shortest_s must be less than longest_s")
        return self


class Study(Section):
    robot: Literal["fresh", "accumulates"]
    """Whether each participant meets a fresh copy of the starting robot. There is no default."""
    name: str = Field(default="", max_length=200)
    preset: str = "default"
    voice: VoiceName | None = None
    """The robot's tract and pitch. By default the starting robot's, or else a man's."""
    seed: int = Field(default=0, ge=0)
    babbles: int = Field(default=1000, ge=0, le=MAX_TURNS)
    """Trajectories that a newborn robot babbles offline, before it meets anyone."""
    babbling: Literal["motor", "goal"] = "motor"
    """The position generator's strategy in `babble` turns."""
    senses: Literal["audio", "audiovisual"] = "audiovisual"
    language: Language = "en"
    """Of the instructions and cards, for a participant who is given no other."""
    inventory: tuple[Card, ...] = Field(default=("i", "e", "a", "o", "u"), min_length=1)
    order: Literal["shuffled", "listed"] = "shuffled"
    calibration: tuple[Literal["a", "i", "u"], ...] = ("a", "i", "u")
    attempts: int = Field(default=3, ge=1, le=20)
    """How often the robot may try to imitate one utterance."""
    held_out: tuple[str, ...] = ()
    """Participants who only test the robot: they read cards, and teach it nothing."""
    timing: Timing = Timing()
    judging: Judging = Judging()
    block: tuple[Block, ...] = Field(
        default=(
            Block(games=("imitate_robot", "imitate_caregiver"), turns=2, practice=True),
            Block(games=("imitate_caregiver", "imitate_robot"), turns=20),
            Block(games=("babble",), turns=2),
            Block(games=("imitate_caregiver", "imitate_robot"), turns=30),
            Block(games=("test",), turns=20),
        ),
        min_length=1,
        max_length=100,
    )
    card: tuple[CardFace, ...] = ()

    def for_playing(self) -> str:
        """As JSON, without the cards' pictures and sounds."""
        return self.model_dump_json(exclude={"card": {"__all__": {"picture", "sound"}}})

    @property
    def cards(self) -> tuple[str, ...]:
        """Every card that a block deals."""
        return tuple(card for block in self.block for card in block.cards or self.inventory)

    def holds_out(self, participant: str) -> bool:
        return participant.lower() in [name.strip().lower() for name in self.held_out]
