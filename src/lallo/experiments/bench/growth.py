"""The usual size beside ten times that. A rate that holds means that the cost is in proportion."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from lallo import api
from lallo.experiments.bench.inputs import spoken_vowels
from lallo.experiments.bench.timing import BenchRow, cpu_seconds, run_lallo
from lallo.files.audio import write_wav
from lallo.files.table_output import write_table
from lallo.learning.lesson import Lesson
from lallo.learning.lexicon import Lexicon, Source, StoredTrack
from lallo.learning.robot import Robot
from lallo.learning.saying_back import hear_track, imitate
from lallo.learning.token import Token
from lallo.learning.track import MotorTrack
from lallo.learning.training import learn, newborn
from lallo.records.robots import robot_bytes, robot_from_bytes, save_robot
from lallo.teaching.recordings import teach
from lallo.voice.trajectory import Trajectory, through

_POSITIONS = 1000
_SPEAKERS = 7
"""As many as taught the paper's robot."""
_JITTER = 0.05
_REWARDED: tuple[Source, ...] = ("said", "heard")


def measure(quick: bool) -> Iterator[BenchRow]:
    rng = np.random.default_rng(0)
    start, tokens = newborn(), spoken_vowels(2, rng)
    robot = teach(start, tokens, rng)[0]
    for count in (_POSITIONS, 10 * _POSITIONS):
        yield from _with_positions(_grown(robot, count, rng), tokens)
    for words in (50, 500):
        yield from _with_words(words, tokens, rng)
    usual = 1 if quick else _SPEAKERS
    for speakers in (usual, 10 * usual):
        yield from _teaching(start, spoken_vowels(speakers, rng))


def _with_positions(robot: Robot, tokens: Sequence[Token]) -> Iterator[BenchRow]:
    def hear(listener: Robot, heard: Sequence[Token]) -> object:
        return [listener.recogniser.recognise(hear_track(listener, t.utterance)) for t in heard]

    def turn(lesson: Lesson) -> object:
        """Some of a lesson's cost is put off until the robot next listens."""
        return hear(learn(robot, [lesson]), tokens[:1])

    size = f"{robot.lexicon.rewards} positions"
    hearing_s = cpu_seconds(partial(hear, robot, tokens))
    yield BenchRow("recognition", "api", size, len(tokens) / hearing_s, "vowels/s")
    vowel = robot.phonemes[0]
    named = replace(tokens[0].rewarding(through(vowel.position, [0.4])), name=vowel.name)
    for kind, lesson in (("named", named), ("unnamed", replace(named, name=""))):
        turn_s = cpu_seconds(partial(turn, lesson), 2)
        yield BenchRow(f"learning ({kind}), then recognition", "api", size, 1 / turn_s, "turns/s")


def _with_words(
    count: int, tokens: Sequence[Token], rng: np.random.Generator
) -> Iterator[BenchRow]:
    """Three takes of each word. A lesson is timed as it is live, through the stored form."""
    robot, heard = newborn(), tokens[0].utterance
    tracks = [hear_track(robot, token.utterance) for token in tokens]
    takes = [
        StoredTrack(word, f"word{word}", "word", source, track)
        for word in range(count)
        for track in (_joined(tracks, rng) for _ in range(3))
        for source in _REWARDED
    ]
    robot = replace(robot, lexicon=Lexicon().with_takes(takes))

    def answer() -> tuple[object, Trajectory]:
        track = hear_track(robot, heard)
        return robot.recogniser.recognise(track), imitate(robot, track)

    def lesson() -> object:
        word = replace(tokens[0].rewarding(answer()[1]), name="new", new_entry="word")
        return robot_from_bytes(robot_bytes(learn(robot, [word]))).recogniser.recognise(tracks[0])

    for feature, work in (("answer", answer), ("lesson, then answer", lesson)):
        yield BenchRow(feature, "api", f"{count} words", 1 / cpu_seconds(work), "turns/s")


def _joined(tracks: Sequence[MotorTrack], rng: np.random.Generator) -> MotorTrack:
    """Two vowels end to end, which is as long as a word."""
    pair = [tracks[index] for index in rng.integers(len(tracks), size=2)]
    controls = np.vstack([one.controls for one in pair])
    return _jittered(MotorTrack(0, controls, np.ones(len(controls)), controls), rng)


def _jittered(track: MotorTrack, rng: np.random.Generator) -> MotorTrack:
    return replace(track, controls=track.controls + np.r_[rng.normal(0, _JITTER, 6), 0, 0, 0])


def _grown(robot: Robot, count: int, rng: np.random.Generator) -> Robot:
    """The robot as if it had had `count` rewards, each much like one that it did have."""
    vowels = [robot.phonemes[n % len(robot.phonemes)] for n in range(count)]
    takes = [
        StoredTrack(vowel.id, vowel.name, "vowel", source, _jittered(vowel.said[0], rng))
        for vowel in vowels
        for source in _REWARDED
    ]
    return replace(robot, lexicon=Lexicon().with_takes(takes))


def _teaching(start: Robot, tokens: Sequence[Token]) -> Iterator[BenchRow]:
    with TemporaryDirectory() as name:
        folder = Path(name)
        rows = [(f"{n}.wav", token.speaker, token.label) for n, token in enumerate(tokens)]
        for (file, _, _), token in zip(rows, tokens, strict=True):
            write_wav(folder / file, token.audio)
        write_table(manifest := folder / "manifest.csv", ("file", "speaker", "label"), rows)
        save_robot(start, robot := folder / "robot")
        command = partial(run_lallo, "teach", manifest, "--robot", robot, "--out", robot)
        size, taught = f"{len(tokens)} recordings", api.teach(start, manifest)
        for feature, interface, work in (
            ("teaching", "cli", command),
            ("teaching", "api", partial(api.teach, start, manifest)),
            ("scoring", "api", partial(api.score, taught, manifest)),
        ):
            yield BenchRow(
                feature, interface, size, len(tokens) / cpu_seconds(work, 1), "recordings/s"
            )
