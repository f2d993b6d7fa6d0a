"""Figures of goal babbling, numbered as in Philippsen, Reinhart and Wrede (2016)."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from lallo.arrays import Array
from lallo.learning.goals.skill_babbling import ambient_weights
from lallo.learning.goals.space import Goals, Observations
from lallo.learning.goals.trial import BabblingTrial
from lallo.report.pictures import save

_FORMANT_AXES = ("log F1, scaled", "log F2, scaled", "log F3, scaled")


def goal_space(
    path: Path,
    goals: Goals,
    ambient: Observations,
    labels: Array,
    learned: Observations | None = None,
) -> None:
    """Fig. 1: ambient speech and the two-sigma ellipses of the targets; crosses were learned."""
    others = range(1, goals.centres.shape[1])
    figure, panels = _figure(len(others))
    angles = np.linspace(0, 2 * np.pi, 60)
    for other, axes in zip(others, panels, strict=True):
        plane = [0, other]
        for goal, label in enumerate(goals.labels):
            points = ambient.points[ambient.articulated & (labels == label)]
            axes.plot(*points[:, plane].T, ".", ms=3, color=_colour(goal))
            spread = np.linalg.cholesky(goals.covariances[goal][np.ix_(plane, plane)])
            ellipse = 2 * spread @ [np.cos(angles), np.sin(angles)]
            axes.plot(*(ellipse + goals.centres[goal, plane, None]), color=_colour(goal), lw=1)
            _name(axes, label, goals.centres[goal, plane])
        if learned:
            axes.plot(*learned.points[learned.articulated][:, plane].T, "k+")
        names = ("discriminant 1", "discriminant 2") if len(others) == 1 else _FORMANT_AXES
        axes.set(xlabel=names[0], ylabel=names[other])
    save(figure, path)


def ambient_weight(path: Path, goals: Goals) -> None:
    """Fig. 3."""
    figure, (axes,) = _figure(1)
    steps = np.linspace(-2, 2, 160)
    raster = np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)
    weights = ambient_weights(raster, goals.centres).reshape(len(steps), -1)
    figure.colorbar(axes.pcolormesh(steps, steps, weights, cmap="Blues_r"), label="ambient weight")
    axes.plot(*goals.centres.T, "k.")
    for label, centre in zip(goals.labels, goals.centres, strict=True):
        _name(axes, label, centre)
    save(figure, path)


def competence_by_noise(
    path: Path, labels: Sequence[str], levels: Sequence[float], fixed: Array, adaptive: Array
) -> None:
    """Fig. 4. `fixed` is (levels, goals)."""
    figure, (axes,) = _figure(1)
    for goal, label in enumerate(labels):
        axes.plot(levels, fixed[:, goal], "o-", color=_colour(goal), label=label)
        axes.axhline(adaptive[goal], ls="--", lw=1, color=_colour(goal))
    axes.set(xlabel="fixed motor noise (dashed: adaptive)", ylabel="competence after training")
    axes.legend(ncols=2)
    save(figure, path)


def interpolations(path: Path, labels: Sequence[str], paths: Array) -> None:
    """Fig. 5. `paths` is (goals, steps, 2), each from the neutral shape, which is goal 0."""
    figure, (whole, zoom, distance) = _figure(3)
    for goal in range(1, len(labels)):
        for axes in (whole, zoom):
            axes.plot(*paths[goal].T, ".-", color=_colour(goal))
        away = np.linalg.norm(paths[goal] - paths[goal, -1], axis=1)
        distance.plot(np.linspace(0, 1, len(away)), away, color=_colour(goal), label=labels[goal])
    x, y = paths[0, 0]
    whole.set(title="goal space")
    zoom.set(title="around the neutral shape", xlim=(x - 0.3, x + 0.3), ylim=(y - 0.3, y + 0.3))
    distance.set(xlabel="from neutral (0) to vowel (1)", title="distance to the target")
    distance.legend()
    save(figure, path)


def competence_curves(
    path: Path, labels: Sequence[str], settings: dict[str, list[BabblingTrial]]
) -> None:
    """Fig. 6. The vertical lines are where 30, 60 and 90% of the trials had converged."""
    figure, panels = _figure(len(settings))
    for axes, (title, trials) in zip(panels, settings.items(), strict=True):
        _mean_curves(axes, labels, [trial.competence_curve for trial in trials])
        ends = sorted(trial.iterations for trial in trials if trial.converged)
        for needed in np.ceil(np.array([3, 6, 9]) * len(trials) / 10).astype(int):
            if needed <= len(ends):
                axes.axvline(ends[needed - 1], color="grey", lw=1)
        axes.set(title=title, ylabel="competence", ylim=(0, 1.02))
    save(figure, path)


def noise_curves(path: Path, labels: Sequence[str], trials: list[BabblingTrial]) -> None:
    """Fig. 7."""
    figure, (axes,) = _figure(1)
    _mean_curves(axes, labels, [trial.noise_curve for trial in trials])
    axes.set(ylabel="adaptive motor noise")
    save(figure, path)


def vowel_chart(path: Path, labels: Sequence[str], wanted_hz: Array, learned_hz: Array) -> None:
    """F1 and F2 of each trial's replayed vowels, (trials, goals, 3), beside the wanted ones."""
    figure, (axes,) = _figure(1)
    for goal, label in enumerate(labels):
        voiced = learned_hz[learned_hz[:, goal, 0] > 0, goal]
        axes.plot(*wanted_hz[goal, 1::-1], "o", ms=12, mfc="none", color=_colour(goal))
        axes.plot(voiced[:, 1], voiced[:, 0], "+", color=_colour(goal))
        _name(axes, label, wanted_hz[goal, 1::-1])
    axes.set(xlabel="F2, Hz", ylabel="F1, Hz", title="wanted (circles) and learned (crosses)")
    axes.invert_xaxis()
    axes.invert_yaxis()
    save(figure, path)


def _mean_curves(axes: Axes, labels: Sequence[str], curves: list[Array]) -> None:
    """A trial that has stopped keeps its last value."""
    length = max(map(len, curves))
    mean = np.mean([np.pad(c, ((0, length - len(c)), (0, 0)), "edge") for c in curves], axis=0)
    for goal, label in enumerate(labels):
        axes.plot(np.arange(1, length + 1), mean[:, goal], lw=1, color=_colour(goal), label=label)
    axes.set(xlabel="iteration")
    axes.legend(ncols=3)


def _figure(columns: int) -> tuple[Figure, list[Axes]]:
    figure = Figure((4.2 * columns + 0.8, 3.8), dpi=80, layout="constrained")
    return figure, [figure.add_subplot(1, columns, column + 1) for column in range(columns)]


def _colour(goal: int) -> tuple[float, float, float, float]:
    return colormaps["tab10"](goal % 10)


def _name(axes: Axes, label: str, point: Array) -> None:
    place = (point[0], point[1])
    axes.annotate(label, place, (7, 7), textcoords="offset points", size=13, parse_math=False)
    axes.margins(0.12)
