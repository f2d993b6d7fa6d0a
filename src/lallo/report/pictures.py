"""Figures as files."""

from pathlib import Path

from matplotlib.figure import Figure

from lallo.files.atomic import replacing


def save(figure: Figure, path: Path) -> None:
    """At the figure's own resolution, in the format that the name ends in."""
    with replacing(path) as file:
        figure.savefig(file, format=path.suffix[1:].lower())
