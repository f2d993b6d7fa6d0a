"""lallo lips"""

from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from lallo.cli.batch import Batch
from lallo.cli.outputs import TableOut, check_folder
from lallo.files.table_output import write_table
from lallo.learning.settings import Preset

HEADER = ("file", "frame", "time_s", "found", "opening", "quality")


def main(
    videos: Annotated[
        list[Path], typer.Argument(help="Videos, such as MP4 or WebM.", readable=False)
    ],
    overlay: Annotated[
        Path | None, typer.Option(help="Write <stem>.lips.mp4 here, with the tracking drawn in.")
    ] = None,
    shape: Annotated[bool, typer.Option("--shape", help="Add width and rounding.")] = False,
    preset: Annotated[Preset, typer.Option()] = "default",
    out: TableOut = None,
) -> None:
    """Track the speaker's lips in videos: one row a frame, with no measures where no face is."""
    from lallo.files.video import stream_lips, stream_video, writing_video
    from lallo.vision.overlay import draw

    overlays = _overlay_paths(videos, overlay) if overlay else {}

    def rows(video: Path) -> Iterator[list[object]]:
        pictures = stream_video(video)  # decoded again, as the tracker may be ahead of its lips
        with writing_video(overlays[video]) if overlays else nullcontext() as add_frame:
            for frame, lips in enumerate(stream_lips(video, preset)):
                time_s = lips.time_s
                if add_frame:
                    add_frame(time_s, draw(next(pictures)[1], lips))
                opening, width, rounding = (
                    round(measure, 6) if lips.found else None
                    for measure in (lips.opening, lips.width, lips.rounding)
                )
                row = [video, frame, round(time_s, 4), lips.found, opening, round(lips.quality, 3)]
                yield [*row, width, rounding] if shape else row

    header = (*HEADER, "width", "rounding") if shape else HEADER
    with Batch() as batch:
        write_table(out, header, batch.rows(videos, rows))


def _overlay_paths(videos: list[Path], folder: Path) -> dict[Path, Path]:
    """Videos with one stem get numbered overlays, and no overlay replaces one of the videos."""
    check_folder(folder)
    taken = {video.resolve() for video in videos}
    paths = {}
    for video in videos:
        path, number = folder / f"{video.stem}.lips.mp4", 1
        while path.resolve() in taken:
            number += 1
            path = folder / f"{video.stem}-{number}.lips.mp4"
        taken.add(path.resolve())
        paths[video] = path
    return paths
