"""lallo reproduce consonants"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from lallo.cli.outputs import FigureOut, TableOut
from lallo.errors import LalloError
from lallo.files.datasets import data_folder
from lallo.files.table_output import write_table
from lallo.ipa import is_consonant, normalise
from lallo.learning.settings import Preset

_SIMULATED = ("preset", "measure", "of", "value")
_RECORDED = ("preset", "test", "speakers", "clips", "balanced_accuracy", "unheard")
_STRANGERS = 9

Rows = Iterator[tuple[object, ...]]


def main(
    recorded: Annotated[
        bool, typer.Option("--recorded", help="Teach and test with real speakers, from LALLO_DATA.")
    ] = False,
    labels: Annotated[str, typer.Option(help="The recorded consonants.")] = "b,d,g",
    preset: Annotated[Preset | None, typer.Option(help="Only this one, and not both.")] = None,
    figure: FigureOut = Path("out/consonants.png"),
    out: TableOut = None,
    seed: Annotated[int, typer.Option(min=0)] = 0,
) -> None:
    """Learn /b d g m/ from a simulated caregiver, and draw where the tract closes."""
    presets: Sequence[Preset] = (preset,) if preset else ("paper", "default")
    if recorded:
        write_table(out, _RECORDED, list(_recorded(presets, labels, seed)))
        return
    write_table(out, _SIMULATED, list(_simulated(presets, figure, seed)))
    typer.echo(f"Every figure is simulated. The learned positions are in {figure}.", err=True)


def _simulated(presets: Sequence[Preset], figure: Path, seed: int) -> Rows:
    from lallo.experiments.consonants import score_words, teach_consonants
    from lallo.learning.training import babble, newborn
    from lallo.report.consonant_figures import draw_consonants
    from lallo.sim.people import people
    from lallo.voice.coarticulation import place_of
    from lallo.voice.maeda import area_function

    robots = []
    caregiver, *strangers = people(1 + _STRANGERS, seed)
    for preset in presets:
        rng = np.random.default_rng(seed)
        taught = teach_consonants(babble(newborn(preset, seed), seed=seed), caregiver, rng)
        robots.append(robot := taught.robot)
        for one in robot.consonants.phonemes:
            yield preset, "closes at", one.label, place_of(one.gesture.position)
            narrowest_cm2 = float(area_function(one.gesture.position)[0].min())
            yield preset, "narrowest area (cm2)", one.label, round(narrowest_cm2, 3)
            yield (
                preset,
                "attempts until the first reward",
                one.label,
                taught.attempts[one.label],
            )
        known = list(taught.attempts)
        repeated = [f"{one}a{one}a" for one in known]
        mixed = [f"{one}a{other}a" for one in known for other in known if one != other]
        for name, speakers, words in (
            ("the caregiver's ba-ba words", [caregiver] * 5, repeated),
            ("the caregiver's ba-da words", [caregiver] * 2, mixed),
            ("strangers' ba-ba words", strangers, repeated),
        ):
            if words:
                score = score_words(robot, speakers, words, rng)
                of = f"{score.words} of {name}"
                yield preset, "consonants recognised (%)", of, round(100 * score.consonants)
                yield preset, "whole word recognised (%)", of, round(100 * score.whole)
                yield preset, "consonants said back (%)", of, round(100 * score.said_back)
    draw_consonants(figure, robots)


def _recorded(presets: Sequence[Preset], labels: str, seed: int) -> Rows:
    from lallo.experiments.consonants_recorded import recorded_scores
    from lallo.learning.training import babble, newborn

    speech, chosen = data_folder() / "speech", [normalise(one) for one in labels.split(",")]
    if not all(map(is_consonant, chosen)):
        raise LalloError(f"--labels {labels} is not all consonants. Use IPA, as in b,d,g.")
    for preset in presets:
        robot = babble(newborn(preset, seed), seed=seed)
        for score in recorded_scores(robot, speech, chosen, np.random.default_rng(seed)):
            accuracy = round(100 * score.balanced_accuracy, 1)
            yield preset, score.test, score.speakers, score.clips, accuracy, score.unheard
