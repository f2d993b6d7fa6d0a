"""lallo babble"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from lallo.cli.outputs import check_robot_folder
from lallo.errors import LalloError
from lallo.files.recordings import RecordingFolder
from lallo.files.workspace import Workspace
from lallo.learning import training
from lallo.learning.forward_map import ForwardMap
from lallo.learning.sound_motor import NetworkMap
from lallo.records.robots import ROBOT_FILE, save_robot
from lallo.voice.voices import VOICES, VoiceName

if TYPE_CHECKING:
    from lallo.pretraining.stages import OnProgress

TEACHER = "facebook/wav2vec2-base-960h"
MAX_MINUTES = 24 * 60


def main(
    out: Annotated[Path, Option(help="A folder for the new robot.")],
    overhear: Annotated[
        Path | None,
        Option(help="A folder of people's speech, in any language. It needs no labels."),
    ] = None,
    teacher: Annotated[
        str, Option(help="A model like wav2vec2, by its Hugging Face name or folder, or none.")
    ] = TEACHER,
    minutes: Annotated[float, Option(help="How long to train.")] = 110,
    voice: Annotated[VoiceName, Option(help="The robot's tract and pitch.")] = "man",
    seed: Annotated[int, Option(min=0)] = 0,
) -> None:
    """Train a starting robot from nothing. After a kill, the same command goes on."""
    if not 0 < minutes <= MAX_MINUTES:
        raise LalloError(f"--minutes is {minutes:g}. Give a number above 0, up to {MAX_MINUTES}.")
    check_robot_folder(out)
    if (out / ROBOT_FILE).exists():
        raise LalloError(f"there is already a robot in {out}. Give another --out.")
    folder = RecordingFolder(overhear, partial(print, file=sys.stderr)) if overhear else None

    from lallo.pretraining.own_voice import babble_in_other_voices
    from lallo.pretraining.recipe import Recipe
    from lallo.pretraining.stages import Stages
    from lallo.pretraining.teacher import Teacher

    model = None if teacher.lower() == "none" else Teacher(teacher)
    source = str(overhear.resolve()) if overhear else "left out"
    settings = {"overhear": source, "teacher": teacher, "minutes": minutes, "seed": seed}
    with _only_training_in(out):
        workspace = Workspace(out / "training", settings)
        if workspace.is_resumed:
            print(f"Going on with the training in {out}.", file=sys.stderr)
        if not folder:
            print("With no --overhear, the robot hears only its own babble.", file=sys.stderr)
        with _progress() as on_progress:
            stages = Stages(workspace, minutes, seed, on_progress)
            recordings = folder.pieces if folder else babble_in_other_voices
            sound_motor, forward, overheard_s = Recipe(stages, recordings, model, minutes).train()
        robot = training.newborn(voice=VOICES[voice])
        save_robot(
            replace(robot, sound_motor=NetworkMap(sound_motor), forward=ForwardMap(forward)), out
        )
        workspace.remove()
    print(f"The robot overheard {overheard_s / 60:.1f} minutes, and is in {out}.", file=sys.stderr)


@contextmanager
def _only_training_in(out: Path) -> Iterator[None]:
    from filelock import FileLock, Timeout

    try:
        with FileLock(lock := out / ".training.lock", timeout=0):
            yield
        lock.unlink(missing_ok=True)
    except Timeout:
        raise LalloError(f"another lallo babble is training in {out}. Wait for it.") from None


@contextmanager
def _progress() -> Iterator["OnProgress"]:
    """A bar on a terminal, and in a log a line for each stage."""
    from tqdm import tqdm

    shown = [""]
    with tqdm(total=1.0, bar_format="{l_bar}{bar}| {elapsed}", disable=None) as bar:

        def show(stage: str, done: float) -> None:
            if not bar.disable:
                bar.set_description(stage, refresh=False)
                bar.update(min(done, 1) - bar.n)
            elif stage != shown[0]:
                print(f"{done:4.0%} {stage}", file=sys.stderr)
            shown[0] = stage

        yield show
