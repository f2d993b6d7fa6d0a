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
from lallo.files.manifest import Recording, read_manifest
from lallo.files.tokens import cut_tokens
from lallo.ipa import is_consonant, is_vowel
from lallo.learning.robot import Robot
from lallo.learning.settings import Preset
from lallo.learning.sound_motor import Progress
from lallo.learning.training import babble, learn_word, newborn
from lallo.records.robots import ROBOT_FILE, load_robot, save_robot
from lallo.sim.recorded_words import Take, are_vowels, hear_words
from lallo.sim.recordings import teach
from lallo.voice.voices import MAN, VOICES, VoiceName


def main(
    manifests: Annotated[
        list[Path],
        typer.Argument(help="CSV with file, speaker, label; optionally start_s, end_s, video."),
    ],
    out: Annotated[Path, typer.Option(help="The robot's folder. A robot there is replaced.")],
    speakers: Annotated[str, typer.Option(help="Only these, separated by commas.")] = "",
    labels: Annotated[str, typer.Option(help="Only these, separated by commas.")] = "",
    preset: Annotated[Preset | None, typer.Option(help="Our method, or the paper's.")] = None,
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
    # Positions mean the same on every tract, and the stand-in hears a man's formants best.
    its_voice, pupil = VOICES[voice] if voice else pupil.voice, replace(pupil, voice=MAN)
    recordings = read_manifest(manifests, speakers.split(","), labels.split(","))
    of_consonants = [one for one in recordings if is_consonant(one.label)]
    others = [one for one in recordings if not is_consonant(one.label)]
    of_vowels, takes, bad_words = _words_apart(pupil, others)
    vowels, faults = cut_tokens(of_vowels, pupil.preset)
    faults += bad_words
    syllables, more = cut_tokens(of_consonants, pupil.preset, skip_faint=True)
    if (faults or more) and (out / ROBOT_FILE).exists():
        kept = f" The robot in {out} is kept. To teach the rest, give a new --out."
        raise LalloError("\n".join(faults + more) + kept)
    with leaving_out(faults + more, bool(vowels or syllables or takes)):
        _say_kinds(of_vowels, of_consonants, takes)
        if left_out := len(of_consonants) - len(syllables):
            print(f"Left out {left_out} syllables in which no vowel is heard.", file=sys.stderr)
        if robot is None and not pupil.settings.says_anything_back:
            with _bar("babbling") as progress:
                pupil = babble(pupil, seed=seed, progress=progress)
        with _bar("imitating") as progress:
            pupil, attempts = teach(
                pupil, vowels + syllables, np.random.default_rng(seed), progress
            )
        for name, track in takes:
            pupil = learn_word(pupil, name, track)
        _report(pupil, {recording.label for recording in recordings}, attempts)
        save_robot(replace(pupil, voice=its_voice), out)


def _words_apart(
    robot: Robot, recordings: list[Recording]
) -> tuple[list[Recording], list[Take], list[str]]:
    """The recordings of vowels, the takes of words, and what is wrong with other words."""
    if not robot.settings.says_anything_back:
        return recordings, [], []
    named = [one for one in recordings if not is_vowel(one.label)]
    takes, faults = hear_words(robot, named)
    if are_vowels(takes, any(one.end_s for one in named)):
        return recordings, [], []
    return [one for one in recordings if is_vowel(one.label)], takes, faults


def _say_kinds(vowels: list[Recording], consonants: list[Recording], takes: list[Take]) -> None:
    labels = {
        "Vowels": [one.label for one in vowels],
        "Consonants before a vowel": [one.label for one in consonants],
        "Words": [name for name, _ in takes],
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
