"""The options that both goal babbling commands have."""

from typing import Annotated

import typer

from lallo.experiments.goals.world import Geometry

GeometryOption = Annotated[
    Geometry, typer.Option(help="VocalTractLab's own is exact, and 30 times slower.")
]
Jobs = Annotated[int, typer.Option(min=0, help="Processes; 0 is one for each core.")]
