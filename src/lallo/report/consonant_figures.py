"""The learned consonants in profile, and the McGurk effect."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from lallo.arrays import Array
from lallo.learning.robot import Robot
from lallo.report.pictures import save
from lallo.report.tract_figure import draw_tract
from lallo.voice import coarticulation, maeda

_PLACES = {"lips": "lips", "tip": "tongue tip", "body": "tongue body"}
_MARKERS = "osD."


def draw_consonants(path: Path, robots: Sequence[Robot]) -> None:
    """A row for each robot. A ring marks where the tract is narrowest."""
    columns = max(1, *(len(robot.consonants.phonemes) for robot in robots))
    figure = Figure(figsize=(2.8 * columns, 3.1 * len(robots) + 0.4), dpi=110, layout="constrained")
    grid = figure.add_gridspec(len(robots), columns)
    for row, robot in enumerate(robots):
        for column, consonant in enumerate(robot.consonants.phonemes):
            ax, gesture = figure.add_subplot(grid[row, column]), consonant.gesture
            draw_tract(ax, gesture.position, f"C{column}")
            inner, outer = maeda.contours(gesture.position)
            narrowest = 3 + np.linalg.norm(inner - outer, axis=1)[3:].argmin()
            ax.plot(*outer[narrowest], "o", color="black", markersize=16, fillstyle="none")
            place = _PLACES[coarticulation.place_of(gesture.position)]
            nose = ", velum open" if gesture.kind == "nasal" else ""
            ax.set_title(f"{robot.preset}: /{consonant.label}/\n{place}{nose}", fontsize=11)
    figure.suptitle("Consonant targets learned from a simulated caregiver")
    save(figure, path)


def draw_mcgurk(
    path: Path, weights: Sequence[float], answers: Sequence[str], panels: Mapping[str, Array]
) -> None:
    """Each panel has the share of each answer at each weight. There are three to a row."""
    rows = -(-len(panels) // 3)
    figure = Figure(figsize=(11.8, 2.8 * rows), dpi=110, layout="constrained")
    axes = figure.subplots(rows, 3, sharex=True, sharey=True, squeeze=False).ravel()
    for ax, (title, shares) in zip(axes, panels.items(), strict=False):
        for answer, share, marker in zip(answers, shares.T, _MARKERS, strict=True):
            ax.plot(weights, 100 * share, marker=marker, markersize=4, label=answer)
        ax.set_title(title, fontsize=10)
        ax.spines[["top", "right"]].set_visible(False)
    figure.legend(*axes[0].get_legend_handles_labels(), title="Answer", loc="outside right center")
    figure.supxlabel("Weight on vision")
    figure.supylabel("Answers (%)")
    figure.suptitle("The consonant between the vowels, from simulated sound and video")
    save(figure, path)
