"""lallo say"""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
import typer

from lallo.arrays import Array
from lallo.errors import LalloError
from lallo.records.audio_files import write_wav
from lallo.records.tables import write_table
from lallo.voice import maeda, reference_phonemes, syllables
from lallo.voice.spelling import spell
from lallo.voice.trajectory import Trajectory
from lallo.voice.voices import VOICES, Voice

_MAX_CHARACTERS = 10 * syllables.MAX_GESTURES


def main(
    text: Annotated[
        list[str], typer.Argument(help='IPA, such as "ba da ga"; - reads standard input.')
    ],
    out: Annotated[Path, typer.Option(help="The WAV file.")] = Path("say.wav"),
    robot: Annotated[
        Path | None, typer.Option(help="Use this robot's learned phonemes, and its voice.")
    ] = None,
    voice: Annotated[
        Literal["man", "woman", "child"] | None,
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
    typed = sys.stdin.read(_MAX_CHARACTERS + 1) if text == ["-"] else " ".join(text)
    if len(typed) > _MAX_CHARACTERS:
        raise LalloError(f"the text is over the limit of {_MAX_CHARACTERS:,} characters. Split it.")
    trajectory, speaker = _plan(typed.removeprefix("\ufeff"), robot, voice, pitch)
    if picture:
        from lallo.report import tract_figure

        tract_figure.check(picture, trajectory)

    from lallo.voice.synthesizer import synthesize

    audio = synthesize(trajectory, speaker, seed)
    write_wav(out, audio)
    if articulation:
        write_table(articulation, *_table(trajectory))
    if picture:
        tract_figure.write(picture, trajectory, audio)
    typer.echo(f"Wrote {out}: {trajectory.duration_s:.2f} s.", err=True)


def _plan(
    text: str, folder: Path | None, voice: str | None, pitch_hz: float | None
) -> tuple[Trajectory, Voice]:
    def chosen(default: Voice) -> Voice:
        speaker = VOICES[voice] if voice else default
        return speaker if pitch_hz is None else replace(speaker, f0_hz=pitch_hz)

    if folder is None:
        speaker = chosen(VOICES["man"])
        return syllables.plan(reference_phonemes.gestures(text), speaker), speaker

    from lallo.learning.imitation import speak
    from lallo.records.robots import load_robot

    robot = load_robot(folder)
    robot = replace(robot, voice=chosen(robot.voice))
    labels = [phoneme.label for phoneme in (*robot.phonemes, *robot.consonants.phonemes)]
    return speak(robot, spell(text, labels)), robot.voice


def _table(trajectory: Trajectory) -> tuple[tuple[str, ...], Array]:
    tracks = ("f0_hz", "loudness", "voicing", "velum")
    columns = [trajectory.times_s, trajectory.positions, *(getattr(trajectory, t) for t in tracks)]
    return ("time_s", *maeda.PARAMETERS, *tracks), np.column_stack(columns).round(4)
