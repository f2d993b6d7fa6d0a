"""lallo imitate"""

from collections import Counter
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from lallo import api
from lallo.arrays import Array
from lallo.cli.batch import Batch
from lallo.cli.outputs import check_folder
from lallo.errors import LalloError
from lallo.files import articulation
from lallo.files.audio import read_audio, writing_wav
from lallo.files.table_output import write_blocks
from lallo.records.robots import ROBOT_FILE, SUMMARY_FILE
from lallo.voice.trajectory import STEP_S
from lallo.voice.voices import VOICES, Voice, VoiceName


def main(
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="[ROBOT] FILES...",
            help="A robot's folder, or else the starting robot is used. Then audio or video.",
            readable=False,
        ),
    ],
    out: Annotated[Path, typer.Option(help="The folder for <stem>.wav and <stem>.csv.")],
    voice: Annotated[VoiceName | None, typer.Option(help="In place of the robot's own.")] = None,
    picture: Annotated[
        Path | None,
        typer.Option(
            help="For one file, draw both spectrograms, the track and the tract: "
            ".png, .svg or .pdf, or .gif to see it move."
        ),
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="For the breath noise in the voice.")] = 0,
) -> None:
    """Say each file back in the robot's own voice, with the file's timing."""
    is_file = paths[0].is_file() or (bool(paths[0].suffix) and not paths[0].exists())
    has_robot = not is_file or paths[0].name in (ROBOT_FILE, SUMMARY_FILE)
    files = list(dict.fromkeys(paths[has_robot:]))
    if not files:
        raise LalloError(f"there is no recording after {paths[0]}. Give files of audio or video.")
    robot = api.load_robot(paths[0] if has_robot else None)
    speaker = VOICES[voice] if voice else robot.voice
    _check_names(files, out)
    if picture:
        _draw(robot, files, speaker, picture, seed)
    with Batch() as batch:
        list(batch.map(files, lambda file: _imitate(robot, file, speaker, out, seed)))


def _check_names(files: list[Path], out: Path) -> None:
    if out.suffix.lower() == ".wav" and not out.is_dir():
        raise LalloError(f"--out {out} is a file's name. Give a folder, for <stem>.wav.")
    check_folder(out)
    stem, count = Counter(file.stem for file in files).most_common(1)[0]
    if count > 1:
        raise LalloError(f"{count} files would all become {stem}.wav. Give each its own --out.")
    for file in files:
        wav, table = out / f"{file.stem}.wav", out / f"{file.stem}.csv"
        is_earlier = articulation.is_articulation(table) and wav.resolve() != file.resolve()
        if not is_earlier and (taken := next(filter(Path.exists, (wav, table)), None)):
            raise LalloError(f"the imitation would overwrite {taken}. Give another --out.")


def _imitate(robot: api.Robot, file: Path, voice: Voice, out: Path, seed: int) -> None:
    """A phrase at a time, so that memory does not grow with the recording."""
    from lallo.voice.synthesizer import Synthesizer

    parts = api.imitate_each(robot, file, voice=voice)
    first, synthesizer = next(parts), Synthesizer(voice, seed)
    with writing_wav(out / f"{file.stem}.wav") as write:

        def blocks() -> Iterator[Array]:
            steps = 0
            for part in chain([first], parts):
                write(synthesizer.render(part))
                yield articulation.rows(part, steps * STEP_S)
                steps += len(part)

        write_blocks(out / f"{file.stem}.csv", articulation.COLUMNS, blocks())


def _draw(robot: api.Robot, files: list[Path], voice: Voice, picture: Path, seed: int) -> None:
    from lallo.report import imitation_figure, tract_figure

    if len(files) > 1:
        raise LalloError(f"--picture draws one file, and {len(files)} were given. Give one.")
    speech = api.imitate(robot, files[0], voice=voice, seed=seed)
    tract_figure.check(picture, speech.trajectory)
    imitation_figure.write(picture, read_audio(files[0]), speech.trajectory, speech.audio)
