"""The options that name a site's ports, for the commands that reach the real robot."""

from typing import Annotated

import typer

from lallo.wire.application import BodyPorts
from lallo.wire.arguments import BODY_OPTIONS

USUAL = BodyPorts()

MicrophonePort = Annotated[str, typer.Option(help=BODY_OPTIONS["microphone_port"][1])]
SpeakerPort = Annotated[str, typer.Option(help=BODY_OPTIONS["speaker_port"][1])]
EyePort = Annotated[str, typer.Option(help=BODY_OPTIONS["eye_port"][1])]
FacePort = Annotated[str, typer.Option(help=BODY_OPTIONS["face_port"][1])]
EyeCarrier = Annotated[str, typer.Option(help=BODY_OPTIONS["eye_carrier"][1])]
