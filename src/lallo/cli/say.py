"""lallo say"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from lallo import api
from lallo.api.speaking import MAX_CHARACTERS
from lallo.errors import LalloError
from lallo.files.articulation import COLUMNS, rows
from lallo.files.table_output import write_table
from lallo.voice.voices import VoiceName


def main(
    text: Annotated[
        list[str], typer.Argument(help='IPA, such as "ba da ga"; - reads standard input.')
    ],
    out: Annotated[Path, typer.Option(help="The WAV file.")] = Path("say.wav"),
    robot: Annotated[
        Path | None, typer.Option(help="Use this robot's learned phonemes, and its voice.")
    ] = None,
    voice: Annotated[
        VoiceName | None,
        typer.Option(help="The tract. By default the robot's own, or else a man's."),
    ] = None,
    pitch: Annotated[float | None, typer.Option(help="The voice's pitch in Hz.")] = None,
    picture: Annotated[
        Path | None,
        typer.Option(help="Draw the tract beside the spectrogram: .png, .svg, .pdf or .gif."),
    ] = None,
    articulation: Annotated[
        Path | None, typer.Option(help="Write the articulators' movements to this CSV file.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0)] = 0,
) -> None:
    """Speak IPA syllables. Spaces separate words."""
    if out.suffix.lower() != ".wav" and not out.is_char_device() and not out.is_fifo():
        raise LalloError(f"--out {out} is not a WAV file's name. End it in .wav.")
    if articulation and articulation.suffix.lower() != ".csv":
        raise LalloError(f"--articulation {articulation} is not a CSV file's name. End it in .csv.")
    typed = sys.stdin.read(MAX_CHARACTERS + 2) if text == ["-"] else " ".join(text)
    speaker = api.load_robot(robot) if robot else None
    speech = api.say(typed.removeprefix("\ufeff"), speaker, voice=voice, pitch_hz=pitch, seed=seed)
    trajectory = speech.trajectory
    if picture:
        from lallo.report import tract_figure

        tract_figure.check(picture, trajectory)
    speech.write_wav(out)
    if articulation:
        write_table(articulation, COLUMNS, rows(trajectory))
    if picture:
        tract_figure.write(picture, trajectory, speech.audio)
    typer.echo(f"Wrote {out}: {trajectory.duration_s:.2f} s.", err=True)
