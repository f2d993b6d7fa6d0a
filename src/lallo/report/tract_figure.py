"""The tract in profile, alone or beside the spectrogram of what it says."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure, SubFigure
from numpy.typing import ArrayLike
from PIL import Image

from lallo.arrays import RATE_HZ, Array
from lallo.errors import LalloError
from lallo.files.atomic import replacing
from lallo.report.pictures import save
from lallo.voice import maeda
from lallo.voice.trajectory import STEP_S, Trajectory

MAX_DURATION_S = 20

_FORMATS = (".png", ".svg", ".pdf", ".gif")
_STEPS_PER_FRAME = 4
_SLOW_MOTION = 4
_MOST_SHAPES = 6
_RANGE_DB = 60


def draw_tract(ax: Axes, position: ArrayLike, colour: str = "tab:blue") -> None:
    """One position's airway, lips to the left, in the same frame for every position."""
    inner, outer = maeda.contours(position)
    ax.fill(*np.concatenate([inner, outer[::-1]]).T, color=colour, alpha=0.18, linewidth=0)
    ax.plot(*outer.T, color="0.25", linewidth=1.5)
    ax.plot(*inner.T, color=colour, linewidth=2)
    ax.set(xlim=(-5.8, 3.8), ylim=(-6.0, 4.0), aspect="equal")
    ax.set_axis_off()


def check(path: Path, trajectory: Trajectory) -> None:
    if path.suffix.lower() not in _FORMATS:
        raise LalloError(f"cannot draw {path}. End its name in {', '.join(_FORMATS)}.")
    if trajectory.duration_s > MAX_DURATION_S:
        raise LalloError(
            f"{trajectory.duration_s:.0f} s of speech is too long to draw. "
            f"Say at most {MAX_DURATION_S} s."
        )


def write(path: Path, trajectory: Trajectory, audio: Array) -> None:
    """A GIF moves. The others show the tightest and widest moments."""
    check(path, trajectory)
    if path.suffix.lower() != ".gif":
        write_still(path, still(trajectory, audio))
        return
    figure = Figure(figsize=(8, 3), dpi=90)
    shape, sound = figure.add_axes((0, 0, 0.36, 1)), figure.add_axes((0.43, 0.17, 0.55, 0.78))
    draw_spectrogram(sound, audio)
    write_moving(path, figure, shape, trajectory, [sound])


def still(trajectory: Trajectory, audio: Array) -> Figure:
    figure = Figure(figsize=(10, 5.2), layout="constrained")
    grid = figure.add_gridspec(2, height_ratios=(2, 3))
    shapes, below = figure.add_subfigure(grid[0]), figure.add_subfigure(grid[1])
    draw_spectrogram(sound := below.subplots(), audio)
    draw_landmarks(shapes, trajectory, [sound])
    return figure


def draw_landmarks(row: SubFigure, trajectory: Trajectory, timelines: Sequence[Axes]) -> None:
    steps = _landmarks(trajectory)
    for column, step in enumerate(steps):
        shape, colour = row.add_subplot(1, len(steps), column + 1), f"C{column}"
        draw_tract(shape, trajectory.positions[step], colour)
        shape.set_title(f"{step * STEP_S:.2f} s", color=colour, y=0, pad=0, va="top")
        for ax in timelines:
            ax.axvline(step * STEP_S, color=colour, linewidth=1.2)


def write_still(path: Path, figure: Figure) -> None:
    save(figure, path, dpi=120)


def write_moving(
    path: Path, figure: Figure, shape: Axes, trajectory: Trajectory, timelines: Sequence[Axes]
) -> None:
    """A GIF, four times slowed, of the tract in `shape` and a cursor on each timeline."""
    canvas = FigureCanvasAgg(figure)
    shape.set_axis_off()
    canvas.draw()
    background = canvas.copy_from_bbox(figure.bbox)
    cursors = [ax.axvline(0, color="tab:red") for ax in timelines]
    frames: list[Image.Image] = []
    for step in range(0, len(trajectory), _STEPS_PER_FRAME):
        canvas.restore_region(background)
        draw_tract(shape, trajectory.positions[step])
        shape.apply_aspect()
        for artist in (*shape.patches, *shape.lines):
            shape.draw_artist(artist)
            artist.remove()
        for cursor in cursors:
            cursor.set_xdata([step * STEP_S] * 2)
            figure.draw_artist(cursor)
        picture = Image.fromarray(np.asarray(canvas.buffer_rgba())[..., :3])
        frames.append(
            picture.quantize(palette=frames[0] if frames else None, dither=Image.Dither.NONE)
        )
    frame_ms = round(1000 * STEP_S * _STEPS_PER_FRAME * _SLOW_MOTION)
    with replacing(path) as file:
        frames[0].save(
            file, "GIF", save_all=True, append_images=frames[1:], duration=frame_ms, loop=0
        )


def draw_spectrogram(ax: Axes, audio: Array) -> None:
    """Wide-band and pre-emphasised, as phoneticians read it."""
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(np.diff(audio), 48), 96)[::16]
    level_db = 20 * np.log10(np.abs(np.fft.rfft(windows * np.hanning(96), 256)) + 1e-9)
    ax.imshow(
        level_db.T,
        cmap="gray_r",
        vmin=level_db.max() - _RANGE_DB,
        origin="lower",
        aspect="auto",
        extent=(0, len(audio) / RATE_HZ, 0, RATE_HZ / 2000),
    )
    ax.set(xlabel="Time (s)", ylabel="Frequency (kHz)")


def _landmarks(trajectory: Trajectory) -> list[int]:
    """The middles of stretches of constricted or open tract, chosen evenly from first to last."""
    constricted = maeda.area_function(trajectory.positions)[0].min(axis=1) < 0.15
    state = np.where(trajectory.loudness > 0, constricted, -1)
    stretches = np.split(np.arange(len(state)), np.flatnonzero(np.diff(state)) + 1)
    steps = [int(run[len(run) // 2]) for run in stretches if state[run[0]] >= 0 and len(run) > 4]
    chosen = np.linspace(0, len(steps) - 1, min(len(steps), _MOST_SHAPES)).round().astype(int)
    return [steps[index] for index in chosen] or [len(state) // 2]
