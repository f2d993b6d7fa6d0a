"""`lallo doctor`: is this set-up fit for a session?"""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from typer import Option

from lallo.cli.robot_ports import USUAL, EyeCarrier, EyePort, FacePort, MicrophonePort, SpeakerPort
from lallo.devices.face_boards import MOUTH_CODES, Board
from lallo.errors import LalloError
from lallo.files.table_output import write_table
from lallo.wire.application import PREFIX, BodyPorts
from lallo.wire.diagnosis import Finding, disk, refusal


def main(
    board: Annotated[Board, Option(help="The face board: rfe on iCub 2.6 and later.")] = "classic",
    microphone_port: MicrophonePort = USUAL.microphone,
    speaker_port: SpeakerPort = USUAL.speaker,
    eye_port: EyePort = USUAL.eye,
    eye_carrier: EyeCarrier = USUAL.eye_carrier,
    face_port: FacePort = USUAL.face,
    folder: Annotated[Path, Option(help="Where sessions will be recorded.")] = Path(),
    silent: Annotated[bool, Option("--silent", help="Play nothing, and leave the mouth.")] = False,
    out: Annotated[Path | None, Option(help="A CSV file, in place of standard output.")] = None,
) -> None:
    """Check YARP, the robot's ports, any running modules and the disk.

    It takes a few seconds, starts the microphone, plays one soft chirp and moves the LED mouth.
    """
    body = BodyPorts(microphone_port, speaker_port, eye_port, face_port, eye_carrier)
    codes = 3 * [MOUTH_CODES[board]["open"], MOUTH_CODES[board]["closed"]]
    findings = [*_examine(body, codes, silent), disk(folder)]
    write_table(out, Finding._fields, findings)
    if failed := [finding for finding in findings if finding.result == "FAIL"]:
        first = failed[0]
        more = f" The table has {len(failed) - 1} more." if failed[1:] else ""
        raise LalloError(f"{first.check}: {first.found}. {first.cure}{more}")


def _examine(body: BodyPorts, codes: list[str], silent: bool) -> Iterator[Finding]:
    try:
        from lallo.wire.doctor import Doctor  # imports YARP, which is the first check
    except LalloError as error:
        yield refusal("yarp module", error)
    else:
        yield from Doctor(body, PREFIX).examine(codes, silent=silent)
