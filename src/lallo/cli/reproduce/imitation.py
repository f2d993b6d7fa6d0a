"""lallo reproduce imitation"""

from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from multiprocessing import get_context
from pathlib import Path
from typing import Annotated

import numpy as np
from typer import Option

from lallo import api
from lallo.arrays import RATE_HZ
from lallo.cli.outputs import TableOut
from lallo.cli.reproduce.parts import chosen_parts, parts_help, write_measures
from lallo.errors import LalloError
from lallo.experiments.imitation import free_play, material, phonetics
from lallo.experiments.imitation.intelligibility import percent_right, word_errors
from lallo.experiments.imitation.material import Split
from lallo.experiments.imitation.phonetics import Measure
from lallo.experiments.recognisers import PocketSphinx, Whisper
from lallo.files.audio import read_audio
from lallo.voice.voices import VOICES

PARTS = ("phonetics", "rhymes", "commands", "surroundings", "child", "people", "sentences", "live")
_TAKES = 20


def main(
    parts: Annotated[str, Option(help=parts_help(PARTS))] = "phonetics,rhymes,commands",
    robot: Annotated[Path | None, Option(help="By default the starting robot.")] = None,
    speakers: Annotated[Split, Option(help="Settings were chosen on tuning.")] = "reporting",
    sentences: Annotated[
        Path | None,
        Option(help="For that part and live: a folder for each language, such as en or fr."),
    ] = None,
    out: TableOut = None,
) -> None:
    """Say back real words and sentences, to Whisper, PocketSphinx and Praat."""
    chosen = chosen_parts(parts, PARTS)
    if sentences is None and {"sentences", "live"} & {*chosen}:
        raise LalloError("the parts sentences and live need recordings. Give --sentences a folder.")
    if sentences and not any(path.is_file() for path in sentences.glob("*/*")):
        raise LalloError(
            f"there are no sentences in {sentences}. It must hold a folder for each language, "
            "with a recording of one sentence in each file, as in en/01.wav and fr/01.wav."
        )
    speaker = api.load_robot(robot)

    def measures(part: str) -> Iterator[Measure]:
        if sentences and part == "sentences":
            return _sentences(speaker, sentences)
        if sentences and part == "live":
            return _live(speaker, speakers, sentences)
        return _measures(part, speaker, speakers)

    write_measures(out, chosen, measures)


def _measures(part: str, robot: api.Robot, split: Split) -> Iterator[Measure]:
    rhymes, commands = material.rhymes(split), material.commands(split, _TAKES)
    if part == "phonetics":
        read = [read_audio(one.file) for one in material.recordings("articulators")]
        yield from phonetics.voice_quality(robot, [w.audio for w in rhymes + commands] + read)
        yield from phonetics.lip_closures(robot, rhymes)
        yield from phonetics.vowel_formants(robot, split)
        yield from phonetics.articulators(robot)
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


def _live(robot: api.Robot, split: Split, sentences: Path) -> Iterator[Measure]:
    """Over YARP in real time: rhymes, and those of the sentences that last 4.5 to 5.7 s."""
    words = {word.text: word for word in material.rhymes(split)}
    short = {text: word.audio for text, word in words.items()}
    read = (free_play.trimmed(read_audio(path)) for path in sorted(sentences.glob("*/*")))
    long = {f"s{n}": audio for n, audio in enumerate(read) if 4.5 < len(audio) / RATE_HZ < 5.7}
    said = []
    for kind, sounds, turns, block_s in (
        ("words, blocks of 40 ms", short, 30, 0.04),
        ("words, blocks of 91 ms", short, 20, 0.091),
        ("sentences, blocks of 40 ms", long, 12, 0.04),
    ):
        if not sounds:
            continue
        # A process of its own, since it stays in YARP's private network and Whisper needs the hub.
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            played = process.submit(free_play.answers, robot, sounds, turns, True, block_s=block_s)
        answers = played.result()
        answered = [(a.name, a.latency_s, a.audio) for a in answers if a.audio is not None]
        said += [replace(words[name], audio=audio) for name, _, audio in answered if name in words]
        times_ms = [1000 * latency_s for _, latency_s, _ in answered if latency_s > 0]
        yield f"{kind}: answered after their end", len(times_ms), len(answers)
        for rank in (50, 95) if times_ms else ():
            yield f"{kind}: ms, percentile {rank}", np.percentile(times_ms, rank), len(times_ms)
    yield "words answered, Whisper base, %", percent_right(Whisper("base"), said, None), len(said)


def _sentences(robot: api.Robot, folder: Path) -> Iterator[Measure]:
    whisper = Whisper("small")
    for language in sorted(path for path in folder.iterdir() if path.is_dir()):
        sounds = [read_audio(path) for path in sorted(language.iterdir())]
        errors, count = word_errors(whisper, sounds, language.name, robot)
        yield f"{language.name}, words wrong, %", 100 * errors / max(count, 1), count
