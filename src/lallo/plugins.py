"""What other installed packages offer to lallo, by entry point. No stored file ever names code."""

from functools import cache
from typing import Literal


@cache
def offered(group: Literal["lallo.presets", "lallo.nodes"]) -> dict[str, str]:
    """Each name, and where its object is, as in package.module:Name."""
    from importlib.metadata import entry_points  # it reads every package's metadata

    return {point.name: point.value for point in entry_points(group=group)}
