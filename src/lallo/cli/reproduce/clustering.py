"""lallo reproduce clustering"""

from typing import Annotated

import typer

from lallo.cli.outputs import TableOut
from lallo.files.table_output import write_table

HEADER = (
    "trial",
    "accepted",
    "vowels_accepted",
    "clusters_first_maximum",
    "clusters_highest",
    "closest_prototypes",
    "prototype_error_bark",
)


def main(
    trials: Annotated[int, typer.Option(min=1, max=1000)] = 10,
    noise: Annotated[
        float,
        typer.Option(
            min=0.01,
            max=3,
            help="The standard deviation added to each parameter. The default is 10% of their "
            "range, -3 to 3.",
        ),
    ] = 0.6,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    out: TableOut = None,
) -> None:
    """Cluster those of 900 noisy vowels that a simulated listener accepts, a row for each trial."""
    import numpy as np
    from tqdm import tqdm

    from lallo.experiments.vowels.clusters import CANDIDATES, run_trial

    streams = np.random.default_rng(seed).spawn(trials)
    results = [run_trial(noise, rng) for rng in tqdm(streams, unit="trial", leave=False)]
    rows = [
        (
            number,
            len(trial.positions),
            len(set(trial.vowels)),
            trial.paper.count,
            trial.highest_count,
            round(trial.closest_prototypes, 2),
            round(trial.prototype_error_bark, 2),
        )
        for number, trial in enumerate(results, 1)
    ]
    write_table(out, HEADER, rows)
    first = sum(trial.paper.count == 9 for trial in results)
    highest = sum(trial.highest_count == 9 for trial in results)
    accepted = np.mean([len(trial.positions) for trial in results])
    typer.echo(
        f"Nine clusters: {first} of {trials} trials by the first maximum (the paper: 10 of 10), "
        f"{highest} of {trials} by our default rule.\n"
        f"Accepted: {accepted:.0f} of {CANDIDATES} on average (the paper: 281).",
        err=True,
    )
