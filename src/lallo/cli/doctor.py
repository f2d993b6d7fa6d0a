"""`lallo doctor`: is this set-up fit for a session?"""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from typer import Option

from lallo.cli import robot_ports as robot
from lallo.errors import LalloError
from lallo.files.table_output import write_table
from lallo.wire.application import PREFIX
from lallo.wire.diagnosis import Finding, disk, refusal
from lallo.wire.head_settings import Head, read_head


def main(
    site: robot.SiteFolder = None,
    board: robot.FaceBoard = None,
    microphone_port: robot.MicrophonePort = None,
    speaker_port: robot.SpeakerPort = None,
    eye_port: robot.EyePort = None,
    eye_carrier: robot.EyeCarrier = None,
    face_port: robot.FacePort = None,
    folder: Annotated[Path, Option(help="Where sessions will be recorded.")] = Path(),
    silent: Annotated[bool, Option("--silent", help="Play nothing, and leave the mouth.")] = False,
    out: Annotated[Path | None, Option(help="A CSV file, in place of standard output.")] = None,
) -> None:
    """Check YARP, the robot's ports, any running modules and the disk.

    It takes a few seconds, starts the microphone, plays one soft chirp and moves the LED mouth.
    """
    head = read_head(site).changed(
        board=board,
        microphone=microphone_port,
        speaker=speaker_port,
        eye=eye_port,
        eye_carrier=eye_carrier,
        face=face_port,
    )
    findings = [*_examine(head, silent), disk(folder)]
    write_table(out, Finding._fields, findings)
    if failed := [finding for finding in findings if finding.result == "FAIL"]:
        more = f" The table has {len(failed) - 1} more." if failed[1:] else ""
        raise LalloError(f"{failed[0]}{more}")


def _examine(head: Head, silent: bool) -> Iterator[Finding]:
    try:
        from lallo.wire.doctor import Doctor  # imports YARP, which is the first check
    except LalloError as error:
        yield refusal("yarp module", error)
    else:
        yield from Doctor(head, PREFIX).examine(silent=silent)
