"""The options that both goal babbling commands have."""

from typing import Annotated

import typer

from lallo.learning.goals.tract import Geometry

GeometryOption = Annotated[
    Geometry | None,
    typer.Option(
        help="What makes VocalTractLab's babbled sounds. fitted: a fast stand-in. exact: its own "
        "geometry, 30 times slower. full: its own synthesis too, at minutes a trial."
    ),
]
Jobs = Annotated[int, typer.Option(min=0, help="Processes; 0 is one for each core.")]
