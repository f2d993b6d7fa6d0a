"""`lallo launch`: yarpmanager's files for a site."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from lallo.cli.module_settings import SetOption, by_module, pairs
from lallo.cli.robot_ports import USUAL, EyeCarrier, EyePort, FacePort, MicrophonePort, SpeakerPort
from lallo.devices.face_boards import Board
from lallo.errors import LalloError
from lallo.files.atomic import write_atomically
from lallo.nodes.site import Site, launch_files, source_files
from lallo.wire.application import BodyPorts


def main(
    out: Annotated[Path, Option(help="The folder to write.")] = Path("lallo-launch"),
    host: Annotated[str, Option(help="The yarprun server of the modules.")] = Site.host,
    place: Annotated[
        list[str] | None, Option(metavar="MODULE=HOST", help="Run a module elsewhere. Repeatable.")
    ] = None,
    head_host: Annotated[str, Option(help="The yarprun server of the head.")] = Site.head_host,
    board: Annotated[Board, Option(help="The face board: rfe on iCub 2.6 and later.")] = Site.board,
    microphone_port: MicrophonePort = USUAL.microphone,
    speaker_port: SpeakerPort = USUAL.speaker,
    eye_port: EyePort = USUAL.eye,
    eye_carrier: EyeCarrier = USUAL.eye_carrier,
    face_port: FacePort = USUAL.face,
    microphone_card: Annotated[int, Option(help="PortAudio's number; -1 is its default.")] = -1,
    speaker_card: Annotated[int, Option(help="PortAudio's number; -1 is its default.")] = -1,
    face_line: Annotated[str, Option(help="The face board's serial line.")] = Site.face_line,
    gaze: Annotated[bool, Option("--gaze", help="Follow the face. This moves the head.")] = False,
    settings: SetOption = None,
    source: Annotated[
        bool, Option("--source", help="Instead, refresh the generated files of this checkout.")
    ] = False,
) -> None:
    """Write yarpmanager applications and module descriptions for a site."""
    if source and not Path("msgs/topics.py").is_file():
        raise LalloError("this folder is not a checkout of lallo. Run --source at the top of one.")
    site = Site(
        host=host.strip("/"),
        hosts={
            module: where.strip("/") for module, where in pairs("--place", "MODULE=HOST", place)
        },
        head_host=head_host.strip("/"),
        ports=BodyPorts(microphone_port, speaker_port, eye_port, face_port, eye_carrier),
        board=board,
        microphone_card=microphone_card,
        speaker_card=speaker_card,
        face_line=face_line,
        gaze=gaze,
        options=by_module(settings),
    )
    files = source_files() if source else launch_files(site, out.absolute())
    for path, text in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, text.encode())
    opener = "" if source else f" Open them with: yarpmanager --from {out / 'ymanager.ini'}"
    print(f"Wrote {len(files)} files.{opener}", file=sys.stderr)
