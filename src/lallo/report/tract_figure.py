"""The tract in profile, alone or beside the spectrogram of what it says."""

import io
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from numpy.typing import ArrayLike
from PIL import Image

from lallo.arrays import RATE_HZ, Array
from lallo.errors import LalloError
from lallo.files.atomic import write_atomically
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
    """A GIF moves, four times slowed. The others show the tightest and widest moments."""
    check(path, trajectory)
    buffer = io.BytesIO()
    if path.suffix.lower() == ".gif":
        first, *rest = _animation(trajectory, audio)
        frame_ms = round(1000 * STEP_S * _STEPS_PER_FRAME * _SLOW_MOTION)
        first.save(buffer, "GIF", save_all=True, append_images=rest, duration=frame_ms, loop=0)
    else:
        still(trajectory, audio).savefig(buffer, format=path.suffix[1:].lower(), dpi=120)
    write_atomically(path, buffer.getvalue())


def still(trajectory: Trajectory, audio: Array) -> Figure:
    steps = _landmarks(trajectory)
    figure = Figure(figsize=(10, 5.2), layout="constrained")
    grid = figure.add_gridspec(2, len(steps), height_ratios=(2, 3))
    sound = figure.add_subplot(grid[1, :])
    _draw_spectrogram(sound, audio)
    for column, step in enumerate(steps):
        shape, colour = figure.add_subplot(grid[0, column]), f"C{column}"
        draw_tract(shape, trajectory.positions[step], colour)
        shape.set_title(f"{step * STEP_S:.2f} s", color=colour)
        sound.axvline(step * STEP_S, color=colour, linewidth=1.2)
    return figure


def _animation(trajectory: Trajectory, audio: Array) -> list[Image.Image]:
    figure = Figure(figsize=(8, 3), dpi=90)
    canvas = FigureCanvasAgg(figure)
    shape, sound = figure.add_axes((0, 0, 0.36, 1)), figure.add_axes((0.43, 0.17, 0.55, 0.78))
    _draw_spectrogram(sound, audio)
    shape.set_axis_off()
    canvas.draw()
    background = canvas.copy_from_bbox(figure.bbox)
    cursor = sound.axvline(0, color="tab:red")
    frames: list[Image.Image] = []
    for step in range(0, len(trajectory), _STEPS_PER_FRAME):
        canvas.restore_region(background)
        draw_tract(shape, trajectory.positions[step])
        shape.apply_aspect()
        for artist in (*shape.patches, *shape.lines):
            shape.draw_artist(artist)
            artist.remove()
        cursor.set_xdata([step * STEP_S] * 2)
        sound.draw_artist(cursor)
        picture = Image.fromarray(np.asarray(canvas.buffer_rgba())[..., :3])
        frames.append(
            picture.quantize(palette=frames[0] if frames else None, dither=Image.Dither.NONE)
        )
    return frames


def _draw_spectrogram(ax: Axes, audio: Array) -> None:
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
    """The middles of the first few stretches of constricted or open tract, pauses apart."""
    constricted = maeda.area_function(trajectory.positions)[0].min(axis=1) < 0.15
    state = np.where(trajectory.loudness > 0, constricted, -1)
    stretches = np.split(np.arange(len(state)), np.flatnonzero(np.diff(state)) + 1)
    steps = [int(run[len(run) // 2]) for run in stretches if state[run[0]] >= 0 and len(run) > 4]
    return steps[:_MOST_SHAPES] or [len(state) // 2]
