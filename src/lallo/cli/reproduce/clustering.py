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
    "data_set",
    "clusters_principal_box",
)


def main(
    trials: Annotated[
        int, typer.Option(min=1, max=1000, help="On each data set, with new reference samples.")
    ] = 10,
    data_sets: Annotated[int, typer.Option(min=1, max=1000, help="The paper had one.")] = 1,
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

    from lallo.experiments.vowels.clusters import CANDIDATES, make_vowel_set, papers_count
    from lallo.learning.clustering import cluster

    rows, counts, accepted = [], [], []
    streams = np.random.default_rng(seed).spawn(data_sets)
    for data_set, rng in enumerate(tqdm(streams, unit="data set", leave=False), 1):
        vowels = make_vowel_set(noise, rng)
        positions = vowels.positions
        accepted.append(len(positions))
        prototypes = round(vowels.closest_prototypes, 2), round(vowels.prototype_error_bark, 2)
        for trial in range(1, trials + 1):
            paper, ours = papers_count(positions, rng), cluster(positions, rng).count
            principal = papers_count(positions, rng, "principal")
            counts.append((paper, ours, principal))
            sizes = len(positions), len(set(vowels.vowels))
            rows.append((trial, *sizes, paper, ours, *prototypes, data_set, principal))
    write_table(out, HEADER, rows)
    paper, ours, principal = (np.array(counts) == 9).sum(axis=0)
    typer.echo(
        f"Nine clusters: {paper} of {len(rows)} trials by the paper's method (published: 10 of "
        f"10), {principal} with the box along the principal axes, {ours} by our default.\n"
        f"Accepted: {np.mean(accepted):.0f} of {CANDIDATES} on average (the paper: 281).",
        err=True,
    )
