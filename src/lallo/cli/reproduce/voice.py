"""lallo reproduce voice"""

from collections.abc import Iterator
from enum import StrEnum
from typing import Annotated, Literal

import numpy as np
import typer
from tqdm import tqdm

from lallo.cli.outputs import TableOut
from lallo.files.table_output import write_table
from lallo.voice.reference_phonemes import PHONEMES
from lallo.voice.voices import VOICES

Rows = Iterator[list[object]]


class ListenerName(StrEnum):
    wav2vec2 = "wav2vec2"
    whisper = "whisper"
    pocketsphinx = "pocketsphinx"


def main(
    part: Annotated[
        Literal["listeners", "formants", "stops"],
        typer.Argument(
            help="listeners: confusion matrices for the robot and for people. formants: Praat's "
            "beside the solver's. stops: voice onset times and formant transitions."
        ),
    ] = "listeners",
    listener: Annotated[
        list[ListenerName] | None, typer.Option(help="May be repeated. By default, all three.")
    ] = None,
    repeats: Annotated[
        int, typer.Option(min=1, max=100, help="Tokens of each syllable for the listeners.")
    ] = 1,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    out: TableOut = None,
) -> None:
    """Measure the synthesizer's intelligibility and acoustics."""
    if part == "listeners":
        from lallo.experiments.voice.listeners import CONSONANTS

        header = ["listener", "talker", "said", *(f"heard_{c}" for c in CONSONANTS)]
        rows = _listeners(listener or list(ListenerName), repeats, seed)
    elif part == "formants":
        sources = ("solver", "praat", "control")
        header = ["voice", "vowel", *(f"{source}_f{n}" for source in sources for n in (1, 2, 3))]
        rows = _formants(seed)
    else:
        header = ["voice", "syllable", "vot_ms", "onset_f1", "onset_f2", "vowel_f1", "vowel_f2"]
        rows = _stops(seed)
    write_table(out, header, list(rows))


def _listeners(names: list[ListenerName], repeats: int, seed: int) -> Rows:
    from lallo.experiments.voice import intelligibility
    from lallo.experiments.voice.listeners import CONSONANTS, LISTENERS

    talkers = {"people": intelligibility.human_syllables()}
    for name, voice in VOICES.items():
        seeds = range(seed, seed + repeats)
        talkers[name] = [s for n in seeds for s in intelligibility.robot_syllables(voice, n)]
    for listener in names:
        listen, scores = LISTENERS[listener](), {}
        for talker, spoken in talkers.items():
            progress = tqdm(spoken, f"{listener}, {talker}", leave=False, disable=None)
            counts = intelligibility.confusions(listen, progress, np.random.default_rng(seed))
            scores[talker] = intelligibility.accuracy(counts)
            for said, heard in zip(CONSONANTS, counts.tolist(), strict=True):
                yield [listener, talker, said, *heard]
        summary = ", ".join(f"{talker} {score:.0%}" for talker, score in scores.items())
        typer.echo(f"{listener}: {summary} (chance is {1 / len(CONSONANTS):.0%}).", err=True)


def _formants(seed: int) -> Rows:
    from lallo.experiments.voice.acoustics import MAEDA_VOWELS, control_formants, held_formants
    from lallo.voice import static

    positions = [PHONEMES[vowel].position for vowel in MAEDA_VOWELS]
    for name, voice in VOICES.items():
        solved = static.formants(positions, voice)[:, :3]
        measured = np.array([held_formants(position, voice, seed) for position in positions])
        control = np.array([control_formants(position, voice) for position in positions])
        table = np.hstack([solved, measured, control]).round()
        yield from ([name, vowel, *row] for vowel, row in zip(MAEDA_VOWELS, table, strict=True))
        for against, expected in (("solver", solved), ("control", control)):
            spans = (
                f"F{n} {errors.min():+.1%} to {errors.max():+.1%}"
                for n, errors in enumerate((measured / expected - 1).T, 1)
            )
            typer.echo(f"{name}, Praat against the {against}: {', '.join(spans)}.", err=True)


def _stops(seed: int) -> Rows:
    from lallo.experiments.voice.acoustics import stop

    for name, voice in VOICES.items():
        for syllable in (consonant + vowel for consonant in "bdgptk" for vowel in "aiu"):
            measured = stop(syllable, voice, seed)
            # Aspiration has no first formant for Praat to follow.
            onset_hz = measured.onset_hz if PHONEMES[syllable[0]].voiced else [np.nan] * 2
            yield [
                name,
                syllable,
                *np.round([measured.voice_onset_ms, *onset_hz, *measured.vowel_hz]),
            ]
