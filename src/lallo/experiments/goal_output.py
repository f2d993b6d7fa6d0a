"""The tables and sounds that `lallo goal-babble` leaves."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from lallo.arrays import Array
from lallo.experiments.goal_trials import Outcome
from lallo.experiments.goal_world import World
from lallo.learning.goals.trial import competence
from lallo.records.audio_files import write_wav
from lallo.records.tables import write_table

_PEAK = 0.5


def write_outcomes(folder: Path, world: World, outcomes: list[Outcome], nearest: Array) -> None:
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
