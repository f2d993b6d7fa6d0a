"""Figures as files."""

from pathlib import Path

from matplotlib.figure import Figure

from lallo.files.atomic import replacing


def save(figure: Figure, path: Path, dpi: float | None = None) -> None:
    """In the format that the name ends in, and by default at the figure's own resolution."""
    with replacing(path) as file:
        figure.savefig(file, format=path.suffix[1:].lower(), dpi=dpi)
