"""The usual size beside ten times that. A rate that holds means that the cost is in proportion."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from lallo.arrays import Array
from lallo.experiments.bench.inputs import spoken_vowels
from lallo.experiments.bench.timing import Timing, cpu_seconds, run_lallo
from lallo.files.audio import write_wav
from lallo.files.table_output import write_table
from lallo.learning.examples import Examples
from lallo.learning.lesson import Lesson
from lallo.learning.mixture_map import MixtureMap
from lallo.learning.perception import estimate, recognise
from lallo.learning.robot import Robot
from lallo.learning.token import Token
from lallo.learning.training import babble, learn, newborn
from lallo.records.robots import save_robot
from lallo.sim.recorded_games import play
from lallo.voice.trajectory import through

_POSITIONS = 1000
_SPEAKERS = 7
"""As many as taught the paper's robot."""
_JITTER = 0.05


def measure(quick: bool) -> Iterator[Timing]:
    rng = np.random.default_rng(0)
    babbled, tokens = babble(newborn(), 100 if quick else 1000), spoken_vowels(2, rng)
    robot = play(babbled, tokens, rng)
    for count in (_POSITIONS, 10 * _POSITIONS):
        yield from _with_positions(_grown(robot, count, rng), tokens)
    usual = 1 if quick else _SPEAKERS
    for speakers in (usual, 10 * usual):
        yield _teaching(babbled, spoken_vowels(speakers, rng))


def _with_positions(robot: Robot, tokens: Sequence[Token]) -> Iterator[Timing]:
    def hear(listener: Robot, heard: Sequence[Token]) -> object:
        return [recognise(listener, estimate(listener, token.utterance)) for token in heard]

    def turn(lesson: Lesson) -> object:
        """Some of a lesson's cost is put off until the robot next listens."""
        return hear(learn(robot, [lesson]), tokens[:1])

    size = f"{len(robot.cluster.positions)} positions"
    hearing_s = cpu_seconds(partial(hear, robot, tokens))
    yield Timing("recognition", "api", size, len(tokens) / hearing_s, "vowels/s")
    vowel = robot.phonemes[0]
    named = replace(tokens[0].rewarding(through(vowel.position, [0.4])), name=vowel.name)
    for kind, lesson in (("named", named), ("unnamed", replace(named, name=""))):
        turn_s = cpu_seconds(partial(turn, lesson), 2)
        yield Timing(f"learning ({kind}), then recognition", "api", size, 1 / turn_s, "turns/s")


def _grown(robot: Robot, count: int, rng: np.random.Generator) -> Robot:
    """The robot as if it had had `count` rewards, each much like one that it did have."""

    def rows_of(positions: Array) -> tuple[Array, Array]:
        rows = np.arange(count) % len(positions)
        return rows, positions[rows] + rng.normal(0, _JITTER, (count, positions.shape[1]))

    def repeated(examples: Examples) -> Examples:
        rows, positions = rows_of(examples.positions)
        scatter = examples.scatter * count / len(examples.positions)
        return Examples(positions, examples.speakers[rows], examples.cues[rows], scatter)

    cluster, heard = robot.cluster, robot.sound_motor
    assert isinstance(heard, MixtureMap)
    rows, positions = rows_of(cluster.positions)
    cluster = replace(
        cluster, positions=positions, ids=cluster.ids[rows], named=cluster.named[rows]
    )
    heard = replace(heard, vowels=repeated(heard.vowels), frames=repeated(heard.frames))
    return replace(robot, cluster=cluster, sound_motor=heard)


def _teaching(babbled: Robot, tokens: Sequence[Token]) -> Timing:
    """Babbling is left out, since it does not depend on the corpus."""
    with TemporaryDirectory() as name:
        folder = Path(name)
        rows = [(f"{n}.wav", token.speaker, token.label) for n, token in enumerate(tokens)]
        for (file, _, _), token in zip(rows, tokens, strict=True):
            write_wav(folder / file, token.audio)
        write_table(manifest := folder / "manifest.csv", ("file", "speaker", "label"), rows)
        save_robot(babbled, robot := folder / "robot")
        teach = partial(run_lallo, "teach", manifest, "--robot", robot, "--out", robot)
        teach_s = cpu_seconds(teach, 1)
    size = f"{len(tokens)} recordings"
    return Timing("teaching", "cli", size, len(tokens) / teach_s, "recordings/s")
