"""A person's spectrogram over the robot's, with the motor track and the tract that said it."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from lallo.arrays import Array
from lallo.report import tract_figure
from lallo.voice import maeda
from lallo.voice.trajectory import Trajectory


def write(path: Path, heard: Array, said: Trajectory, audio: Array) -> None:
    """In a GIF the tract moves. The others show it at its tightest and widest moments."""
    moves = path.suffix.lower() == ".gif"
    figure = Figure(figsize=(9, 7), dpi=80, layout="constrained")
    grid = figure.add_gridspec(2, height_ratios=(1, 3))
    tract, plots = figure.add_subfigure(grid[0]), figure.add_subfigure(grid[1])
    person, robot, positions, source = plots.subplots(4, sharex=True)
    for ax, sound, who in ((person, heard[: len(audio)], "Person"), (robot, audio, "Robot")):
        tract_figure.draw_spectrogram(ax, sound)
        ax.set(xlabel="", ylabel=f"{who} (kHz)")
    _draw_track(positions, source, said)
    if moves:
        tract_figure.write_moving(path, figure, tract.subplots(), said, [person, robot, positions])
    else:
        tract_figure.draw_landmarks(tract, said, [robot])
        tract_figure.write_still(path, figure)


def _draw_track(positions: Axes, source: Axes, said: Trajectory) -> None:
    sounding = np.where(said.loudness > 0, 1, np.nan)
    for name, values in zip(maeda.PARAMETERS, said.positions.T, strict=False):
        positions.plot(said.times_s, values * sounding, label=name.replace("_", " "), linewidth=1)
    source.fill_between(said.times_s, said.loudness, color="0.85", label="loudness")
    source.plot(said.times_s, said.voicing * sounding, label="voicing", linewidth=1)
    source.plot(said.times_s, said.velum * sounding, label="velum", linewidth=1)
    positions.set(ylabel="Position (SD)")
    source.set(xlabel="Time (s)", ylabel="Source", xlim=(0, said.duration_s))
    for ax in (positions, source):
        ax.legend(loc="center left", bbox_to_anchor=(1, 0.5), fontsize=7, frameon=False)
