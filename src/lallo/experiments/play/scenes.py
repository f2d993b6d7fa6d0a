"""Near speech, and the crowds and machines that it is heard among."""

import csv
from collections.abc import Sequence

import numpy as np

from lallo.arrays import RATE_HZ, Array
from lallo.experiments.imitation import material
from lallo.experiments.imitation.free_play import trimmed
from lallo.experiments.imitation.material import Split
from lallo.files.audio import read_audio
from lallo.files.datasets import data_folder
from lallo.pretraining import backgrounds
from lallo.pretraining.backgrounds import unit

NOISE_RMS = 0.01
_TALKERS, _CROWD_S = 6, 20
_FADE = RATE_HZ // 100


def vowels(split: Split, count: int) -> list[Array]:
    """Hillenbrand's men, women and children."""
    every = material.recordings("hillenbrand")
    speakers = material.speakers_in(every, split)
    own = [one for one in every if one.speaker in speakers]
    chosen = np.random.default_rng(0).choice(len(own), count, replace=False)
    return [trimmed(read_audio(own[index].file)) for index in chosen]


def words(split: Split, count: int) -> list[Array]:
    """Half are rhymes, and half are commands on the speakers' own microphones."""
    rhymes = material.rhymes(split, 600 // count)[: count // 2]
    return [trimmed(word.audio) for word in rhymes + material.commands(split, count // 20)]


def crowd(split: Split) -> Array:
    """At unit power: `babble8` for reporting, and a mix of six other people for tuning."""
    if split == "reporting":
        return unit(read_audio(data_folder() / "speech/noise/audio/babble8.flac"))
    return talkers(split, _TALKERS)


def talkers(split: Split, count: int) -> Array:
    """So many people of `overheard` who talk at once, at unit power."""
    talk = sorted((data_folder() / "speech/overheard/audio").glob("ocean_*"))
    voices = (
        unit(read_audio(path)) for path in talk[split == "reporting" :: len(talk) // count][:count]
    )
    return unit(np.sum([np.resize(voice, _CROWD_S * RATE_HZ) for voice in voices], axis=0))


def robot_noises(split: Split) -> list[Array]:
    """A robot's fan and gears, each at unit power. They go alternately to each split."""
    folder = data_folder() / "speech/robot-noise"
    with (folder / "manifest.csv").open(encoding="utf-8") as file:
        noises = [row for row in csv.DictReader(file) if "speech" not in row["label"]]
    return [unit(read_audio(folder / row["file"])) for row in noises[split == "reporting" :: 2]]


def machines(split: Split, count: int) -> list[Array]:
    """Made-up motors, beeps and hums of 0.3 to 2 s, each between two stretches of a quiet room."""
    rng = np.random.default_rng(split == "reporting")
    sounds = []
    for index in range(count):
        whole = (backgrounds.motor, backgrounds.beeps, backgrounds.fan)[index % 3](rng)
        length = round(rng.uniform(0.3, 2) * RATE_HZ)
        part = whole[max(0, np.abs(whole[:-length]).argmax() - length // 2) :][:length]
        fade = np.minimum(np.minimum(np.arange(length), np.arange(length)[::-1]) / _FADE, 1)
        sound = np.pad(0.05 * unit(part) * fade, RATE_HZ)
        sounds.append((sound + rng.normal(0, 0.001, len(sound))).astype(np.float32))
    return sounds


def among(
    sounds: Sequence[Array], noise: Array, snr_db: float
) -> tuple[Array, list[tuple[float, float]]]:
    """One recording with the sounds 1.5 to 2.5 s apart over looped noise, and where each lies."""
    rng, parts, spans_s, at = np.random.default_rng(0), [], [], 0
    for sound in sounds:
        pause = round(rng.uniform(1.5, 2.5) * RATE_HZ)
        parts.append(np.pad(sound * 10 ** (snr_db / 20) / material.speech_rms(sound), (pause, 0)))
        spans_s.append(((at + pause) / RATE_HZ, (at + len(parts[-1])) / RATE_HZ))
        at += len(parts[-1])
    audio = np.concatenate([*parts, np.zeros(RATE_HZ)])
    return (NOISE_RMS * (audio + np.resize(noise, len(audio)))).astype(np.float32), spans_s
