"""The figures of a study's report, each as an SVG."""

import io
import warnings
from collections.abc import Callable, Sequence
from functools import wraps
from itertools import groupby
from typing import Any, ParamSpec

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from lallo.arrays import Array
from lallo.game.turn import Turn
from lallo.learning.clustering import Clustering
from lallo.learning.motor_cluster import vowel_takes
from lallo.learning.robot import Robot
from lallo.records.outcomes import target_of
from lallo.report.cohorts import is_right
from lallo.report.tract_figure import draw_tract
from lallo.voice.static import formants

P = ParamSpec("P")

ROBOT, CAREGIVER, REWARD, GREY = "#1f62b8", "#b4530a", "#1b7a45", "#5f6877"
WINDOW = 10
"""The learning curve is the share of this many latest turns."""

_WIDTH_IN = 3.6
"""A phone shows a figure 330 px wide, and so its 10 pt letters at 12.7 px."""
_LEAF_IN = 0.15
_MOST_LEAVES = 40
_STYLE: dict[Any, object] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "lallo",
    "text.parse_math": False,  # a name with $ in it is not a formula
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
}


def _as_svg(draw: Callable[P, Figure]) -> Callable[P, bytes]:
    @wraps(draw)
    def drawn(*arguments: P.args, **options: P.kwargs) -> bytes:
        file = io.BytesIO()
        with mpl.rc_context(_STYLE), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph")  # the browser has the fonts
            draw(*arguments, **options).savefig(file, format="svg", metadata={"Date": None})
        return file.getvalue()

    return drawn


@_as_svg
def vowel_chart(robot: Robot, heard: Sequence[Turn]) -> Figure:
    """The robot's rewarded vowels, and those of one kind of people."""
    figure, axes = _figure(xlabel="F2 (Hz)", ylabel="F1 (Hz)", xscale="log", yscale="log")
    if heard:
        points = np.array([turn.reply.measures.steady_hz[::-1] for turn in heard])
        axes.plot(*points.T, "D", color=CAREGIVER, alpha=0.3, mew=0, ms=4.5, label="caregivers")
        targets = np.array([target_of(turn) for turn in heard])
        for target in sorted(set(targets.tolist()) - {""}):
            middle = np.median(points[targets == target], axis=0)
            axes.annotate(_short(target), tuple(middle), color=CAREGIVER, size=13, ha="center")
    for number, phoneme in enumerate(one for one in robot.phonemes if one.count):
        points = formants(phoneme.positions, robot.voice)[:, 1::-1]
        axes.plot(*points.T, "o", color=ROBOT, alpha=0.4, mew=0, label=None if number else "robot")
        f1_hz, f2_hz = formants(phoneme.position, robot.voice)[0, :2]
        look: dict[str, Any] = {"color": ROBOT, "size": 15, "weight": "bold", "ha": "center"}
        axes.annotate(
            _short(phoneme.label), (f2_hz, f1_hz), (0, 5), textcoords="offset points", **look
        )
    for axis, ticks_hz in (
        (axes.xaxis, [600, 1000, 1500, 2000, 3000]),
        (axes.yaxis, [250, 350, 500, 700, 1000]),
    ):
        axis.set_ticks(ticks_hz, [str(hz) for hz in ticks_hz])
        axis.set_ticks([], minor=True)
        axis.set_inverted(True)
    axes.grid(color="#eae8e2")
    figure.legend(loc="outside lower center", ncols=2)
    return figure


@_as_svg
def tract_shape(position: Array) -> Figure:
    figure = Figure(figsize=(1.3, 1.3))
    draw_tract(figure.add_axes((0, 0, 1, 1)), position, ROBOT)
    return figure


@_as_svg
def dendrogram(robot: Robot, clustering: Clustering) -> Figure:
    from scipy.cluster import hierarchy

    takes = vowel_takes(robot.lexicon)[0][clustering.linked]
    labels = {phoneme.id: _short(phoneme.label) for phoneme in robot.phonemes}
    leaves = [labels[key] for key in np.array(robot.lexicon.ids)[takes].tolist()]
    is_labelled = len(leaves) <= _MOST_LEAVES
    height_in = max(3.8, is_labelled * len(leaves) * _LEAF_IN + 0.6)
    figure, axes = _figure(height_in, xlabel="distance (standard deviations)")
    heights = np.r_[0, clustering.linkage[:, 2], 1.1 * clustering.linkage[-1, 2]]
    merges = len(leaves) - clustering.count
    cut = heights[merges : merges + 2].mean()
    hierarchy.dendrogram(
        clustering.linkage,
        labels=leaves,
        no_labels=not is_labelled,
        orientation="right",
        color_threshold=cut,
        above_threshold_color=GREY,
        leaf_rotation=0,
        leaf_font_size=10,
        ax=axes,
    )
    axes.axvline(cut, color=GREY, linestyle=":")
    return figure


@_as_svg
def gap_curve(clustering: Clustering) -> Figure:
    figure, axes = _figure(xlabel="clusters", ylabel="gap statistic")
    counts = np.arange(1, len(clustering.gap) + 1)
    axes.errorbar(counts, clustering.gap, clustering.gap_error, fmt="o-", color=ROBOT, ms=4)
    axes.axvline(clustering.count, color=GREY, linestyle=":", label=f"chosen: {clustering.count}")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend()
    return figure


@_as_svg
def learning_curve(turns: Sequence[Turn], is_fresh: bool) -> Figure:
    """With a fresh robot for each participant, their curves are averaged turn by turn."""
    figure, axes = _figure(xlabel="cards read", ylabel=f"share of the last {WINDOW}")
    names = list(dict.fromkeys(turn.participant for turn in turns))
    runs = [[t for t in turns if t.participant == name] for name in names] if is_fresh else [turns]
    scores: tuple[tuple[str, str, Callable[[Turn], bool]], ...] = (
        ("recognised", ROBOT, is_right),
        ("first try rewarded", REWARD, lambda turn: turn.reward == "yes" and turn.attempts == 1),
    )
    for label, colour, score in scores:
        curves = np.full((len(runs), max(map(len, runs))), np.nan)
        for curve, run in zip(curves, runs, strict=True):
            sums = np.convolve([score(turn) for turn in run], np.ones(WINDOW))[: len(run)]
            curve[: len(run)] = sums / np.minimum(np.arange(len(run)) + 1, WINDOW)
        counts = np.arange(curves.shape[1]) + 1
        axes.plot(counts, curves.T, color=colour, alpha=0.15, lw=1)
        axes.plot(counts, np.nanmean(curves, axis=0), ".-", color=colour, lw=2, label=label)
    if not is_fresh and len(names) > 1:
        for _, run_of in groupby(enumerate(turns), lambda pair: pair[1].participant):
            axes.axvline(next(run_of)[0] + 0.5, color="#dddbd3", zorder=0)
    axes.set_ylim(-0.03, 1.03)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    figure.legend(loc="outside lower center", ncols=2, columnspacing=1, handlelength=1.4)
    return figure


def _figure(height_in: float = 3.8, **properties: str) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(_WIDTH_IN, height_in), layout="constrained")
    return figure, figure.add_subplot(**properties)


def _short(label: str, most: int = 6) -> str:
    label = "".join(filter(str.isprintable, label))  # XML has no way to write the others
    return label if len(label) <= most else f"{label[: most - 1]}…"
