"""A lesson's vowel, heard again as it might have been: held, too loud, or in a noisy room."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from lallo.arrays import Array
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


def held(lesson: Lesson, syllable: MotorTrack) -> Utterance:
    """The lesson's utterance, with the nucleus of `syllable` stretched to last 0.6 to 1.2 s."""
    frames, (first, last) = lesson.utterance.frames, _nucleus_rows(lesson, syllable)
    inside = np.linspace(first, last, lesson.rng().integers(*_HELD_FRAMES)).round().astype(int)
    longer = frames[np.r_[:first, inside, last + 1 : len(frames)]]
    longer = replace(longer, time_s=frames.time_s[0] + HOP_S * np.arange(len(longer)))
    end_s = lesson.end_s + HOP_S * (len(longer) - len(frames))
    return Utterance(longer, lesson.start_s, end_s, np.inf)


def degraded(lesson: Lesson, syllable: MotorTrack) -> Iterator[Utterance]:
    """The lesson's sound clipped, in noise, and in a noisy room, with its times unchanged."""
    rng, audio, (first, last) = lesson.rng(), lesson.audio, _nucleus_rows(lesson, syllable)
    level = np.sqrt(np.mean(10 ** (lesson.utterance.frames.level_db[first : last + 1] / 10)))
    room = surroundings.room_response(rng, rng.uniform(*_RT60_S), 3.0)
    sounds = [np.clip(audio / np.abs(audio).max() * rng.uniform(*_CLIPPING_GAIN), -1, 1)]
    for dry in (audio, surroundings.in_room(audio, room)[: len(audio)]):
        gain = level * 10 ** (-rng.uniform(*_SNR_DB) / 20)
        sounds.append(dry + gain * surroundings.noise(rng, len(audio)))
    for sound in sounds:
        yield Utterance.within(sound.astype(np.float32), lesson.start_s, lesson.end_s)


def _nucleus_rows(lesson: Lesson, syllable: MotorTrack) -> Array:
    """The indices of the nucleus's first and last frame among the lesson's frames."""
    time_s = lesson.utterance.frames.time_s
    return np.searchsorted(time_s, syllable.time_s[[ONSET, -1]]).clip(0, len(time_s) - 1)
