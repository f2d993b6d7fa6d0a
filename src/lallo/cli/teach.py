"""lallo teach"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from tqdm import tqdm

from lallo.cli.left_out import leaving_out
from lallo.cli.outputs import check_robot_folder
from lallo.errors import LalloError
from lallo.files.manifest import read_manifest
from lallo.ipa import is_consonant
from lallo.learning.robot import Robot
from lallo.learning.sound_motor import Progress
from lallo.learning.training import babble, newborn
from lallo.records.robots import ROBOT_FILE, load_robot, save_robot
from lallo.teaching.course import Course
from lallo.voice.voices import VOICES, VoiceName


def main(
    manifests: Annotated[
        list[Path],
        typer.Argument(help="CSV with file, speaker, label; optionally start_s, end_s, video."),
    ],
    out: Annotated[Path, typer.Option(help="The robot's folder. A robot there is replaced.")],
    speakers: Annotated[str, typer.Option(help="Only these, separated by commas.")] = "",
    labels: Annotated[str, typer.Option(help="Only these, separated by commas.")] = "",
    preset: Annotated[str | None, typer.Option(help="default, paper, or one of your own.")] = None,
    robot: Annotated[
        Path | None, typer.Option(help="Go on teaching this robot, in place of a newborn.")
    ] = None,
    voice: Annotated[
        VoiceName | None, typer.Option(help="By default the robot's own, or else a man's.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0)] = 0,
) -> None:
    """A robot imitates recorded caregivers, and keeps what it said under their labels."""
    check_robot_folder(out)
    pupil = load_robot(robot) if robot else newborn(preset or "default", seed)
    if preset and preset != pupil.preset:
        raise LalloError(f"{robot} has the preset {pupil.preset}. Leave out --preset.")
    recordings = read_manifest(manifests, speakers.split(","), labels.split(","))
    course = Course.read(pupil, recordings)
    if course.faults and (out / ROBOT_FILE).exists():
        kept = f" The robot in {out} is kept. To teach the rest, give a new --out."
        raise LalloError("\n".join(course.faults) + kept)
    with leaving_out(list(course.faults), bool(course)):
        _say_kinds(course)
        if faint := sum(is_consonant(one.label) for one in recordings) - len(course.consonants):
            print(f"Left out {faint} syllables in which no vowel is heard.", file=sys.stderr)
        if robot is None:
            with _bar("babbling") as progress:
                pupil = babble(pupil, seed=seed, progress=progress)
        with _bar("imitating") as progress:
            pupil, attempts = course.teach(pupil, seed, progress)
        _report(pupil, {recording.label for recording in recordings}, attempts)
        save_robot(replace(pupil, voice=VOICES[voice]) if voice else pupil, out)


def _say_kinds(course: Course) -> None:
    labels = {
        "Vowels": [one.label for one in course.vowels],
        "Consonants before a vowel": [one.label for one in course.consonants],
        "Words": [name for name, _ in course.words],
    }
    for kind, names in labels.items():
        if names:
            print(f"{kind}: {', '.join(dict.fromkeys(names))}.", file=sys.stderr)


@contextmanager
def _bar(doing: str) -> Iterator[Progress]:
    with tqdm(desc=doing, total=1.0, bar_format="{l_bar}{bar}| {elapsed}", disable=None) as bar:
        yield lambda done: bar.update(done - bar.n)


def _report(robot: Robot, taught: set[str], attempts: list[int]) -> None:
    known = [entry.name for entry in robot.lexicon.entries if entry.name]
    if not taught.intersection(known):
        raise LalloError("no imitation earned a reward. Check that the recordings fit the labels.")
    print(f"Learned {' '.join(known)} in {robot.lessons} lessons.", file=sys.stderr)
    if max(attempts, default=1) > 1:
        mean, most = np.mean(attempts), max(attempts)
        print(f"A recording took {mean:.1f} attempts, and at most {most}.", file=sys.stderr)
    if missed := sorted(taught.difference(known)):
        print(f"Never said well enough for a reward: {' '.join(missed)}.", file=sys.stderr)
