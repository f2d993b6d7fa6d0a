"""A lesson's vowel, heard again as it might have been: held, too loud, or in a noisy room."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from lallo.hearing import surroundings
from lallo.hearing.endpoints import Utterance
from lallo.hearing.frames import HOP_S
from lallo.learning.lesson import Lesson
from lallo.learning.syllables import ONSET
from lallo.learning.track import MotorTrack

_HELD_FRAMES = 40, 80
_CLIPPING_GAIN = 2.5, 6.0
_SNR_DB = 6.0, 16.0
_RT60_S = 0.2, 0.6


def augmented(lesson: Lesson, syllable: MotorTrack) -> Iterator[Utterance]:
    """`syllable` is the vowel as it was heard."""
    rng, audio, frames = lesson.rng(), lesson.audio, lesson.utterance.frames
    first, last = np.searchsorted(frames.time_s, syllable.time_s[[ONSET, -1]]).clip(
        0, len(frames) - 1
    )
    inside = np.linspace(first, last, rng.integers(*_HELD_FRAMES)).round().astype(int)
    held = frames[np.r_[:first, inside, last + 1 : len(frames)]]
    held = replace(held, time_s=frames.time_s[0] + HOP_S * np.arange(len(held)))
    yield Utterance(held, lesson.start_s, lesson.end_s + HOP_S * (len(held) - len(frames)), np.inf)

    level = np.sqrt(np.mean(10 ** (frames.level_db[first : last + 1] / 10)))
    room = surroundings.room_response(rng, rng.uniform(*_RT60_S), 3.0)
    sounds = [np.clip(audio / np.abs(audio).max() * rng.uniform(*_CLIPPING_GAIN), -1, 1)]
    for dry in (audio, surroundings.in_room(audio, room)[: len(audio)]):
        gain = level * 10 ** (-rng.uniform(*_SNR_DB) / 20)
        sounds.append(dry + gain * surroundings.noise(rng, len(audio)))
    for sound in sounds:
        yield Utterance.within(sound.astype(np.float32), lesson.start_s, lesson.end_s)
