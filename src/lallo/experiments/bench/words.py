"""Learning and naming real words, beside PocketSphinx with a grammar of the same words."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial, reduce
from pathlib import Path

import numpy as np

from lallo import api
from lallo.arrays import RATE_HZ
from lallo.experiments.bench.timing import BenchRow, cpu_seconds, run_lallo
from lallo.experiments.imitation import material
from lallo.experiments.imitation.material import Word
from lallo.files.audio import write_wav
from lallo.files.table_output import write_table

_UNIT, _PEER = "x real time", "PocketSphinx, with a grammar"
_PEER_COMMAND = """
import sys, time, wave, pocketsphinx
decoder = pocketsphinx.Decoder(lm=None, loglevel="FATAL")
decoder.add_jsgf_string("words", f"#JSGF V1.0; grammar g; public <s> = {sys.argv[1]};")
decoder.activate_search("words")
sounds = [wave.open(path).readframes(-1) for path in sys.argv[2:]]
before_s = time.process_time()
for sound in sounds:
    decoder.start_utt()
    decoder.process_raw(sound, full_utt=True)
    decoder.end_utt()
    decoder.hyp()
print(time.process_time() - before_s)
"""


def measure(quick: bool) -> Iterator[BenchRow]:
    start = api.load_robot()
    lessons, tests = (
        [word for word in words if material.imitation(start, word.audio)]
        for words in (material.commands("tuning", 3), material.commands("reporting", 20))
    )
    tests = tests[:: 5 if quick else 1]

    def taught() -> api.Robot:
        return reduce(lambda r, w: api.teach_sound(r, w.text, w.audio, RATE_HZ), lessons, start)

    size = f"{len(lessons)} words"
    yield BenchRow("learning a word", "api", size, len(lessons) / cpu_seconds(taught), "words/s")
    with tempfile.TemporaryDirectory() as name:
        api.save_robot(robot := taught(), folder := Path(name, "robot"))
        wavs = [Path(name, f"{number}.wav") for number in range(len(tests))]
        for wav, word in zip(wavs, tests, strict=True):
            write_wav(wav, word.audio)
        for count in (1, len(tests)):
            yield from _recognition(robot, folder, tests[:count], wavs[:count])
            rows = [(wav.name, "one", w.text) for wav, w in zip(wavs, tests[:count], strict=False)]
            write_table(manifest := Path(name, "words.csv"), ("file", "speaker", "label"), rows)
            used_s = cpu_seconds(partial(run_lallo, "teach", manifest, "--out", Path(name, "new")))
            yield BenchRow("learning a word", "cli", f"{count} words", count / used_s, "words/s")
    for count in (1, 10):
        running = np.concatenate([word.audio for word in tests[:count]])
        yield from _tracks(robot, list(api.motor_tracks(robot, running, RATE_HZ)), f"{count} words")


def _recognition(
    robot: api.Robot, folder: Path, words: list[Word], wavs: list[Path]
) -> Iterator[BenchRow]:
    seconds, size = sum(len(word.audio) for word in words) / RATE_HZ, f"{len(words)} words"
    command = [sys.executable, "-c", _PEER_COMMAND, " | ".join(words[0].choices), *map(str, wavs)]
    peer = partial(subprocess.check_output, command)
    times_s = {
        "api": (
            cpu_seconds(lambda: [api.hear(robot, word.audio, RATE_HZ) for word in words]),
            min(float(peer()) for _ in range(3)),
        ),
        "cli": (cpu_seconds(partial(run_lallo, "recognise", folder, *wavs)), cpu_seconds(peer)),
    }
    for interface, (ours_s, peers_s) in times_s.items():
        yield BenchRow("words", interface, size, seconds / ours_s, _UNIT, _PEER, seconds / peers_s)


def _tracks(robot: api.Robot, tracks: list[api.MotorTrack], size: str) -> Iterator[BenchRow]:
    """What a researcher does with a track."""
    seconds = sum(track.trajectory().duration_s for track in tracks)
    uses = {
        "probabilities": lambda: [api.probabilities(robot, track) for track in tracks],
        "tract shapes": lambda: [api.tract(track.positions) for track in tracks],
        "sound of a track": lambda: [api.say_track(track).audio for track in tracks],
    }
    for feature, work in uses.items():
        yield BenchRow(feature, "api", size, seconds / cpu_seconds(work, 10), _UNIT)
