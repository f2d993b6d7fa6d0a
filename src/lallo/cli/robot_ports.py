"""The options that describe a lab's robot. Each overrules the site's folder."""

from pathlib import Path
from typing import Annotated

from typer import Option

from lallo.devices.face_boards import Board
from lallo.wire.arguments import BODY_OPTIONS
from lallo.wire.head_settings import Head

_USUAL = Head()


def _body(key: str) -> object:
    part, description = BODY_OPTIONS[key]
    return _option(description, getattr(_USUAL.ports, part))


def _option(description: str, usual: object) -> object:
    return Option(help=f"{description}  [default: {usual}]")


SiteFolder = Annotated[
    Path | None, Option(help="The folder from 'lallo launch', which describes the robot.")
]
FaceBoard = Annotated[
    Board | None, _option("The face board: rfe on iCub 2.6 and later.", _USUAL.board)
]
MicrophonePort = Annotated[str | None, _body("microphone_port")]
SpeakerPort = Annotated[str | None, _body("speaker_port")]
SpeakerYarp = Annotated[str | None, _body("speaker_yarp")]
EyePort = Annotated[str | None, _body("eye_port")]
FacePort = Annotated[str | None, _body("face_port")]
EyeCarrier = Annotated[str | None, _body("eye_carrier")]
MicrophoneRate = Annotated[int | None, _option("In Hz.", _USUAL.microphone_rate_hz)]
MicrophoneChannels = Annotated[int | None, _option("1 to 8.", _USUAL.microphone_channels)]
SpeakerRate = Annotated[int | None, _option("In Hz.", _USUAL.speaker_rate_hz)]
SpeakerChannels = Annotated[int | None, _option("1 to 8.", _USUAL.speaker_channels)]
