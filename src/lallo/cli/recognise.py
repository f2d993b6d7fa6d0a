"""lallo recognise"""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from lallo.cli.batch import Batch
from lallo.hearing.endpoints import utterances
from lallo.hearing.nucleus import has_vowel, most_prominent
from lallo.learning import fusion
from lallo.learning.frame_listener import label_frames
from lallo.learning.perception import estimate, recognise
from lallo.learning.robot import Robot
from lallo.learning.vision_motor import SeenLips
from lallo.records.audio_files import stream_audio
from lallo.records.robots import load_robot
from lallo.records.tables import write_table

Rows = Iterator[tuple[object, ...]]

_VIDEO_SUFFIXES = (".avi", ".m4v", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".webm")


def main(
    robot: Annotated[Path, typer.Argument(help="A folder made by 'lallo teach' or a session.")],
    files: Annotated[list[Path], typer.Argument(help="Audio, or video with sound.")],
    frames: Annotated[bool, typer.Option("--frames", help="One row a 30 ms frame.")] = False,
    each: Annotated[bool, typer.Option("--each", help="One row an utterance.")] = False,
    lips: Annotated[bool, typer.Option(help="Watch a video's lips, if taught with video.")] = True,
    out: Annotated[Path | None, typer.Option(help="Write the table here.")] = None,
) -> None:
    """Name the most prominent speech in each file. The label is empty if there is none."""
    if frames and each:
        raise typer.BadParameter("give --frames or --each, not both.")
    listener = load_robot(robot)

    def rows(file: Path) -> Rows:
        if frames:
            return _frames(listener, file)
        seen = _seen(listener, file) if lips else None
        return (_utterances if each else _whole)(listener, file, seen)

    times = ["time_s"] if frames else ["start_s", "end_s"] if each else []
    with Batch() as batch:
        write_table(out, ["file", *times, "label", "confidence"], batch.rows(files, rows))


def _whole(robot: Robot, file: Path, seen: SeenLips | None) -> Rows:
    if utterance := most_prominent(utterances(stream_audio(file))):
        percept = recognise(robot, estimate(robot, utterance), seen)
    else:
        known = np.array([phoneme.position for phoneme in robot.phonemes])
        only_seen = fusion.unheard(seen or SeenLips(), known, robot.voice.f0_hz)
        percept = recognise(robot, only_seen, seen)
    yield file, percept.label, round(percept.confidence, 3)


def _utterances(robot: Robot, file: Path, seen: SeenLips | None) -> Rows:
    for utterance in filter(has_vowel, utterances(stream_audio(file))):
        percept = recognise(robot, estimate(robot, utterance), seen)
        times_s = round(utterance.start_s, 3), round(utterance.end_s, 3)
        yield file, *times_s, percept.label, round(percept.confidence, 3)


def _frames(robot: Robot, file: Path) -> Rows:
    for heard in label_frames(robot, stream_audio(file)):
        columns = heard.time_s.round(3).tolist(), heard.labels, heard.confidence.round(3).tolist()
        yield from ((file, *row) for row in zip(*columns, strict=True))


def _seen(robot: Robot, file: Path) -> SeenLips | None:
    if not robot.vision_motor.lessons or file.suffix.lower() not in _VIDEO_SUFFIXES:
        return None
    from lallo.records.video_files import track_video

    return robot.vision_motor.estimate(track_video(file, robot.preset))
