"""Many trials of one setting: in parallel, the same for a seed, and resumable."""

import hashlib
from collections.abc import Iterator
from dataclasses import asdict, dataclass, fields
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from joblib import Parallel, cpu_count, delayed
from safetensors import SafetensorError
from safetensors.numpy import load_file, save
from tqdm import tqdm

from lallo import learning
from lallo.arrays import Array
from lallo.files.atomic import write_atomically
from lallo.goal_babbling.replay import praat_formants_hz
from lallo.goal_babbling.world import World
from lallo.learning.goals.learner import Learner
from lallo.learning.goals.local_babbling import LocalBabbler
from lallo.learning.goals.skill_babbling import MotorNoise, SkillBabbler
from lallo.learning.goals.trial import MAX_ITERATIONS, BabblingTrial, StopOn, competence, run_trial

FINISHED = "finished"
ITERATIONS_AMONG_PEOPLE = 150
"""The iteration limit with people's vowels as goals, some of which the tract cannot reach."""


@dataclass(frozen=True)
class Setting:
    noise: MotorNoise | None = None
    """The motor noise of the paper's learner. None selects `LocalBabbler` instead."""
    stop_on: StopOn = "neighbours"
    max_iterations: int = MAX_ITERATIONS
    traced: bool = False
    replay_s: float = 0.5


@dataclass(frozen=True)
class ReplayedTrial:
    trial: BabblingTrial
    shapes: Array
    """What it learned for each goal, in the tract's own units."""
    audio: Array
    """Those shapes through the tract's full synthesizer: (goals, samples)."""
    formants_hz: Array
    """Praat's F1-F3 of that audio: (goals, 3)."""

    @property
    def competence(self) -> float:
        return float(competence(self.trial.errors).mean())


def learn_vowels(world: World, setting: Setting, seed: int, number: int) -> BabblingTrial:
    rng, body = np.random.default_rng([seed, number]), world.tract.articulators
    learner: Learner = (
        SkillBabbler(world.goals, body, setting.noise, rng)
        if setting.noise
        else LocalBabbler(world.goals, body, rng)
    )
    return run_trial(
        learner,
        world.forward if setting.noise else world.checked_forward,
        world.goals,
        stop_on=setting.stop_on,
        max_iterations=setting.max_iterations,
        traced=setting.traced,
    )


def run_trials(
    world: World, setting: Setting, *, trials: int, seed: int, out: Path, jobs: int, name: str
) -> list[ReplayedTrial]:
    """Each finished trial is kept in `out` and never run again. Zero jobs means every core."""
    key, folder = _fingerprint(world, setting, seed), out / FINISHED
    folder.mkdir(parents=True, exist_ok=True)
    paths = {number: folder / f"{key}-{number}.safetensors" for number in range(1, trials + 1)}
    done = dict(_finished(paths))
    pending = [number for number in paths if number not in done]
    workers = max(1, min(jobs or cpu_count(), cpu_count(), len(pending)))
    results = Parallel(workers, return_as="generator_unordered")(
        delayed(_run)(world, setting, seed, number, paths[number]) for number in pending
    )
    done.update(tqdm(results, name, trials, initial=len(done), unit="trial"))
    return [done[number] for number in paths]


def _run(
    world: World, setting: Setting, seed: int, number: int, path: Path
) -> tuple[int, ReplayedTrial]:
    trial = learn_vowels(world, setting, seed, number)
    shapes = world.tract.shapes(trial.actions)
    audio = np.array([world.tract.speak(shape, setting.replay_s) for shape in shapes])
    formants_hz = np.array([praat_formants_hz(sound, world.tract.ceiling_hz) for sound in audio])
    values = asdict(trial) | {"shapes": shapes, "audio": audio, "formants_hz": formants_hz}
    write_atomically(path, save({name: np.array(v, order="C") for name, v in values.items()}))
    return number, ReplayedTrial(trial, shapes, audio, formants_hz)


def _finished(paths: dict[int, Path]) -> Iterator[tuple[int, ReplayedTrial]]:
    for number, path in paths.items():
        try:
            values: dict[str, Any] = {
                name: array if array.ndim else array.item()
                for name, array in load_file(path).items()
            }
        except (FileNotFoundError, SafetensorError):
            continue
        trial = BabblingTrial(
            **{field.name: values.pop(field.name) for field in fields(BabblingTrial)}
        )
        yield number, ReplayedTrial(trial, **values)


def _fingerprint(world: World, setting: Setting, seed: int) -> str:
    described = repr((world.spec, world.goals.labels, setting, seed))
    arrays = world.space.projection.tobytes() + world.goals.centres.tobytes()
    return hashlib.sha256(described.encode() + arrays + _learner_source()).hexdigest()[:16]


@cache
def _learner_source() -> bytes:
    """Part of each stored trial's key, so that editing a learner makes its trials run again."""
    files = sorted((Path(learning.__file__).parent / "goals").glob("*.py"))
    return b"".join(file.read_bytes() for file in files)
