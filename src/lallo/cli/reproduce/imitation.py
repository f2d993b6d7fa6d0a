"""lallo reproduce imitation"""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import numpy as np
from typer import Option

from lallo import api
from lallo.cli.outputs import TableOut
from lallo.errors import LalloError
from lallo.experiments.imitation import free_play, material, phonetics
from lallo.experiments.imitation.intelligibility import percent_right, word_errors
from lallo.experiments.imitation.material import Split
from lallo.experiments.imitation.phonetics import Measure
from lallo.experiments.recognisers import PocketSphinx, Whisper
from lallo.files.audio import read_audio
from lallo.files.table_output import write_table
from lallo.voice.voices import VOICES

PARTS = ("phonetics", "rhymes", "commands", "surroundings", "child", "people", "sentences", "live")
_TAKES = 20


def main(
    parts: Annotated[
        str, Option(help=f"Any of {', '.join(PARTS)}, separated by commas.")
    ] = "phonetics,rhymes,commands",
    robot: Annotated[Path | None, Option(help="By default the starting robot.")] = None,
    speakers: Annotated[Split, Option(help="Settings were chosen on tuning.")] = "reporting",
    sentences: Annotated[
        Path | None, Option(help="For that part: a folder for each language, such as en or fr.")
    ] = None,
    out: TableOut = None,
) -> None:
    """Say back real words and sentences, to Whisper, PocketSphinx and Praat."""
    chosen = [part.strip() for part in parts.split(",")]
    if unknown := [part for part in chosen if part not in PARTS]:
        raise LalloError(f"there is no part {unknown[0]!r}. Choose from: {', '.join(PARTS)}.")
    if "sentences" in chosen and not (sentences and sentences.is_dir()):
        raise LalloError("the part sentences needs recordings. Give --sentences a folder.")
    chosen.sort(key=lambda part: part != "live")  # its private network allows no earlier thread
    speaker = api.load_robot(robot)
    rows = (
        (part, name, round(float(value), 3), count)
        for part in chosen
        for name, value, count in (
            _sentences(speaker, sentences)
            if part == "sentences" and sentences
            else _measures(part, speaker, speakers)
        )
    )
    write_table(out, ("part", "measure", "value", "n"), rows)


def _measures(part: str, robot: api.Robot, split: Split) -> Iterator[Measure]:
    rhymes, commands = material.rhymes(split), material.commands(split, _TAKES)
    if part == "phonetics":
        read = [read_audio(one.file) for one in material.recordings("articulators")]
        yield from phonetics.voice_quality(robot, [w.audio for w in rhymes + commands] + read)
        yield from phonetics.lip_closures(robot, rhymes)
        yield from phonetics.vowel_formants(robot, split)
        yield from phonetics.articulators(robot)
        return
    if part == "live":
        yield from _live(robot, rhymes)
        return
    sets = {"rhymes": rhymes, "commands": commands}
    if part == "surroundings":
        rng = np.random.default_rng(0)
        sets = {
            "commands at 10 dB": material.in_noise(commands, 10, rng),
            "commands at RT60 0.4 s": material.in_rooms(commands, 0.4, rng),
        }
    talker = {"people": None, "child": replace(robot, voice=VOICES["child"])}.get(part, robot)
    whisper = Whisper("base")
    for name, words in ({part: sets[part]} if part in sets else sets).items():
        yield f"{name}, Whisper base, %", percent_right(whisper, words, talker), len(words)
        yield f"{name}, PocketSphinx, %", percent_right(PocketSphinx(), words, talker), len(words)


def _live(robot: api.Robot, rhymes: list[material.Word]) -> Iterator[Measure]:
    """Over YARP in real time: single words, and two sentences in a row that last about 5 s."""
    words = {word.text: word for word in rhymes}
    read = [free_play.trimmed(read_audio(r.file)) for r in material.recordings("articulators")]
    sounds = {"words": {text: word.audio for text, word in words.items()}}
    sounds["sentences"] = {"one": np.concatenate(read), "other": np.concatenate(read[::-1])}
    found = {
        "words": free_play.answers(robot, sounds["words"], 40, yarp=True, block_s=0.04),
        "words, iCub's blocks": free_play.answers(robot, sounds["words"], 40, yarp=True),
        "sentences": free_play.answers(robot, sounds["sentences"], 12, yarp=True, block_s=0.04),
    }
    for kind, answers in found.items():
        times_ms = [1000 * a.latency_s for a in answers if a.audio is not None and a.latency_s > 0]
        yield f"{kind} answered after their end", len(times_ms), len(answers)
        for rank in (50, 95):
            yield f"{kind}, ms, percentile {rank}", np.percentile(times_ms, rank), len(times_ms)
    of_words = [a for kind in found if kind != "sentences" for a in found[kind]]
    said = [replace(words[a.name], audio=a.audio) for a in of_words if a.audio is not None]
    yield "words answered, Whisper base, %", percent_right(Whisper("base"), said, None), len(said)


def _sentences(robot: api.Robot, folder: Path) -> Iterator[Measure]:
    whisper = Whisper("small")
    for language in sorted(path for path in folder.iterdir() if path.is_dir()):
        sounds = [read_audio(path) for path in sorted(language.iterdir())]
        errors, count = word_errors(whisper, sounds, language.name, robot)
        yield f"{language.name}, words wrong, %", 100 * errors / max(count, 1), count
