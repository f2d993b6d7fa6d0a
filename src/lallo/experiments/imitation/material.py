"""The recordings that the robot says back, as they are and in noise and rooms."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from lallo import api
from lallo.arrays import RATE_HZ, Array
from lallo.experiments.vowels.corpus import NOISES, box_room
from lallo.files.audio import read_audio
from lallo.files.datasets import data_folder
from lallo.files.manifest import Recording, read_manifest
from lallo.hearing.surroundings import in_room

Split = Literal["reporting", "tuning"]


@dataclass(frozen=True)
class Word:
    text: str
    choices: tuple[str, ...]
    audio: Array


def recordings(corpus: str) -> list[Recording]:
    return read_manifest(data_folder() / "speech" / corpus / "manifest.csv")


def speakers_in(listed: Sequence[Recording], split: Split) -> list[str]:
    """In order of name, speakers go alternately to tuning and to reporting."""
    return sorted({one.speaker for one in listed})[split == "reporting" :: 2]


def rhymes(split: Split, every: int = 1) -> list[Word]:
    talker = {"tuning": "F1", "reporting": "M3"}[split]
    chosen = [one for one in recordings("rhyme-words") if one.speaker == talker][::every]
    return [Word(r.label, tuple(r.extra["choices"].split()), read_audio(r.file)) for r in chosen]


def commands(split: Split, each: int) -> list[Word]:
    """Takes of each of the ten words."""
    core = [one for one in recordings("commands-en") if one.extra["vocabulary"] == "core"]
    speakers = speakers_in(core, split)
    choices, words = tuple(sorted({one.label for one in core})), []
    for label in choices:
        takes = {r.speaker: r for r in core if r.label == label and r.speaker in speakers}
        words += [Word(label, choices, read_audio(r.file)) for r in list(takes.values())[:each]]
    return words


def speech_rms(audio: Array) -> float:
    """Of the 30 ms frames within 20 dB of the loudest."""
    powers = (audio[: len(audio) // 480 * 480].reshape(-1, 480) ** 2).mean(axis=1)
    return float(np.sqrt(powers[powers > powers.max() / 100].mean()))


def in_noise(words: Sequence[Word], snr_db: float, rng: np.random.Generator) -> list[Word]:
    """Add each of `NOISES` in turn, `snr_db` below the word's `speech_rms`."""
    noises = [read_audio(data_folder() / f"speech/noise/audio/{name}.flac") for name in NOISES]
    noisy = []
    for index, word in enumerate(words):
        audio, noise = np.pad(word.audio, RATE_HZ // 4), noises[index % len(noises)]
        part = noise[rng.integers(len(noise) - len(audio)) :][: len(audio)]
        gain = speech_rms(audio) / 10 ** (snr_db / 20)
        noisy.append(replace(word, audio=audio + gain * part / part.std()))
    return noisy


def in_rooms(words: Sequence[Word], rt60_s: float, rng: np.random.Generator) -> list[Word]:
    rooms = [box_room(rng, rt60_s) for _ in range(5)]
    return [replace(w, audio=in_room(w.audio, rooms[n % len(rooms)])) for n, w in enumerate(words)]


def imitation(robot: api.Robot, audio: Array) -> api.Speech | None:
    """None if the robot hears no speech in it."""
    try:
        return api.imitate(robot, audio, RATE_HZ)
    except api.LalloError:
        return None
