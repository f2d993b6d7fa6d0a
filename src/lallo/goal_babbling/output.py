"""The tables, sounds and figures that `lallo goal-babble` leaves."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from lallo.arrays import Array
from lallo.errors import LalloError
from lallo.files.audio import write_wav
from lallo.files.table_output import write_table
from lallo.goal_babbling.replay import nearest_vowels, wanted_formants_hz
from lallo.goal_babbling.trials import FINISHED, ReplayedTrial
from lallo.goal_babbling.world import World
from lallo.learning.goals.ambient import Ambient
from lallo.learning.goals.trial import competence

_PEAK = 0.5
_WRITTEN = (
    "trials.csv",
    "shapes.csv",
    "vowels.csv",
    "goal-space.png",
    "vowels.png",
    "trial*-*.wav",
)


def check_outcomes(folder: Path) -> None:
    """Files of these names are the user's own, unless trials have been run in the folder."""
    taken = [path for pattern in _WRITTEN for path in folder.glob(pattern)]
    if taken and not (folder / FINISHED).is_dir():
        raise LalloError(f"goal babbling would overwrite {taken[0]}. Give another --out.")


def write_outcomes(
    folder: Path, world: World, speech: Ambient, outcomes: list[ReplayedTrial]
) -> str:
    """Gives a summary in words."""
    from lallo.report import goal_figures

    names, wanted_hz = world.goals.labels, wanted_formants_hz(world, speech)
    nearest = np.array([nearest_vowels(outcome.formants_hz, wanted_hz) for outcome in outcomes])
    _write_tables_and_sounds(folder, world, outcomes, nearest)
    trials = [outcome.trial for outcome in outcomes]
    around = world.space.hear(speech.sounds)
    reached = world.forward(np.vstack([trial.actions for trial in trials]))
    goal_figures.goal_space(folder / "goal-space.png", world.goals, around, speech.labels, reached)
    learned_hz = np.array([outcome.formants_hz for outcome in outcomes])
    goal_figures.vowel_chart(folder / "vowels.png", names, wanted_hz, learned_hz)
    right = nearest == range(len(names))
    return (
        f"{sum(trial.converged for trial in trials)} of {len(trials)} trials converged. "
        f"Mean iterations {np.mean([trial.iterations for trial in trials]):.0f}, "
        f"competence {np.mean([outcome.competence for outcome in outcomes]):.3f}. On replay, "
        f"{right.sum()} of {right.size} vowels are nearest the right one."
    )


def _write_tables_and_sounds(
    folder: Path, world: World, outcomes: list[ReplayedTrial], nearest: Array
) -> None:
    """`nearest` is the index of the vowel that each replayed sound is nearest, or -1."""
    labels, stems = world.goals.labels, _file_stems(world.goals.labels)
    trials, shapes, vowels = [], [], []
    for number, outcome in enumerate(outcomes, 1):
        trial = outcome.trial
        trials.append((number, trial.iterations, trial.sounds, trial.converged))
        for goal, label in enumerate(labels):
            shapes.append((number, label, *outcome.shapes[goal]))
            score = round(float(competence(trial.errors[goal])), 3)
            articulated = bool(np.isfinite(trial.errors[goal, 0]))
            formants_hz = [round(hz) or None for hz in outcome.formants_hz[goal]]
            heard_as = (*labels, "")[nearest[number - 1, goal]]
            vowels.append((number, label, score, articulated, *formants_hz, heard_as))
            audio = outcome.audio[goal]
            gain = _PEAK / max(np.abs(audio).max(), 0.01)
            write_wav(folder / f"trial{number}-{stems[goal]}.wav", gain * audio)
    write_table(folder / "trials.csv", ("trial", "iterations", "sounds", "converged"), trials)
    write_table(folder / "shapes.csv", ("trial", "vowel", *world.tract.parameters), shapes)
    header = ("trial", "vowel", "competence", "articulated", "f1", "f2", "f3", "nearest")
    write_table(folder / "vowels.csv", header, vowels)


def _file_stems(labels: Sequence[str]) -> list[str]:
    """Labels are users' text, and some file systems do not tell i from I."""
    stems = [re.sub(r"\W", "_", label)[:40] for label in labels]
    if len({stem.casefold() for stem in stems}) < len(stems):
        return [f"{number}-{stem}" for number, stem in enumerate(stems, 1)]
    return stems
