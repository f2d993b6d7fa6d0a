"""Where a caregiver's voice comes from: KlattGrid and eSpeak, or recordings of real people."""

import zlib
from collections.abc import Mapping, Sequence
from typing import Protocol

import numpy as np

from lallo import ipa
from lallo.arrays import RATE_HZ, Array
from lallo.files.audio import read_audio
from lallo.files.manifest import Recording
from lallo.game.study import Language
from lallo.sim import speech
from lallo.sim.espeak import speak_word
from lallo.sim.listener import Listener
from lallo.sim.people import VOWEL_FORMANTS_HZ, Person
from lallo.sim.phonetics import TimedPhoneme
from lallo.sim.speech import LIP_STEP_S, SPEECH_RMS, Spoken

RECORDED_RMS = 0.8 * SPEECH_RMS

_NORM_SPEAKERS = 7
_MARGIN_S = 0.015
_CROSSFADE = round(0.06 * RATE_HZ)


def is_word(phonemes: Sequence[str]) -> bool:
    """Whether the sequence holds one written word in place of phonemes."""
    return len(phonemes) == 1 and len(phonemes[0]) > 1 and not ipa.is_vowel(phonemes[0])


def read_aloud(card: str) -> tuple[str, ...]:
    """As phonemes where a simulated person can say those, and otherwise as a written word."""
    phonemes = speech.spell(card)
    return (card,) if ipa.is_word(card) and not speech.can_say(phonemes) else phonemes


class Talker(Protocol):
    @property
    def vowels_hz(self) -> Mapping[str, Sequence[float]]:
        """The vowels of their language, as an average man says them."""

    def can_say(self, phonemes: Sequence[str]) -> bool: ...

    def say(
        self, phonemes: Sequence[str], rng: np.random.Generator, duration_s: float | None = None
    ) -> Spoken: ...

    def chat(self, rng: np.random.Generator) -> Spoken: ...


class SyntheticTalker:
    vowels_hz = VOWEL_FORMANTS_HZ

    def __init__(self, person: Person, language: Language = "en") -> None:
        self._person, self._language = person, language

    def can_say(self, phonemes: Sequence[str]) -> bool:
        return is_word(phonemes) or speech.can_say(phonemes)

    def say(
        self, phonemes: Sequence[str], rng: np.random.Generator, duration_s: float | None = None
    ) -> Spoken:
        if is_word(phonemes):
            return speak_word(self._person, phonemes[0], self._language, rng)
        return speech.speak(self._person, phonemes, rng, duration_s)

    def chat(self, rng: np.random.Generator) -> Spoken:
        return speech.speak(self._person, speech.chatter(rng), rng)


class RecordedVoices:
    """Recorded vowels by speaker, and each vowel's median F1 and F2 as the listener's reference."""

    def __init__(self, recordings: Sequence[Recording]) -> None:
        self.by_speaker: dict[str, list[Recording]] = {}
        for recording in recordings:
            self.by_speaker.setdefault(recording.speaker, []).append(recording)
        measured: dict[str, list[Array]] = {}
        for label in dict.fromkeys(recording.label for recording in recordings):
            tokens = [recording for recording in recordings if recording.label == label]
            spread = np.unique(np.linspace(0, len(tokens) - 1, _NORM_SPEAKERS).astype(int))
            formants = (Listener().formants_hz(_vowel(tokens[index])) for index in spread)
            measured[label] = [hz for hz in formants if np.isfinite(hz).all()]
        self.vowels_hz = {
            label: np.median(rows, axis=0).tolist() for label, rows in measured.items() if rows
        }

    def talker(self, participant: str) -> "RecordedTalker":
        """The speaker of that name, or else always the same one of the others."""
        speakers = list(self.by_speaker)
        stand_in = speakers[zlib.crc32(participant.encode()) % len(speakers)]
        own = self.by_speaker.get(participant, self.by_speaker[stand_in])
        return RecordedTalker([r for r in own if r.label in self.vowels_hz], self.vowels_hz)


class RecordedTalker:
    """Plays the vowel of a recording, at its own length. A glide is a crossfade."""

    def __init__(
        self, recordings: Sequence[Recording], vowels_hz: Mapping[str, Sequence[float]]
    ) -> None:
        self._recordings = recordings
        self.vowels_hz = {r.label: vowels_hz[r.label] for r in recordings}

    def can_say(self, phonemes: Sequence[str]) -> bool:
        return bool(phonemes) and set(phonemes) <= set(self.vowels_hz)

    def say(
        self, phonemes: Sequence[str], rng: np.random.Generator, duration_s: float | None = None
    ) -> Spoken:
        takes = [self._take(phoneme, rng) for phoneme in phonemes]
        return self._join(phonemes, [_vowel(take) for take in takes], rng)

    def chat(self, rng: np.random.Generator) -> Spoken:
        """Several of their recordings, whole and in a row."""
        labels = rng.choice(list(self.vowels_hz), rng.integers(3, 6)).tolist()
        words = [read_audio(self._take(label, rng).file) for label in labels]
        return self._join(labels, words, rng)

    def _take(self, label: str, rng: np.random.Generator) -> Recording:
        takes = [recording for recording in self._recordings if recording.label == label]
        return takes[rng.integers(len(takes))]

    def _join(
        self, labels: Sequence[str], clips: Sequence[Array], rng: np.random.Generator
    ) -> Spoken:
        overlap = min(_CROSSFADE, min(map(len, clips)) // 2)
        starts = np.cumsum([0, *(len(clip) - overlap for clip in clips)])
        audio = np.zeros(starts[-1] + overlap, np.float32)
        margin = min(round(_MARGIN_S * RATE_HZ), overlap)
        for index, (start, clip) in enumerate(zip(starts, clips, strict=False)):
            rise, fall = (
                overlap if 0 <= i < len(clips) else margin for i in (index - 1, index + 1)
            )
            fade = np.interp(
                np.arange(len(clip)), [0, rise, len(clip) - fall, len(clip)], [0, 1, 1, 0]
            )
            audio[start : start + len(clip)] += clip * fade / max(clip.std(), 1e-9)
        audio *= RECORDED_RMS * rng.lognormal(0, 0.25)
        edges_s = ((starts + overlap / 2) / RATE_HZ).tolist()
        edges_s[0], edges_s[-1] = margin / RATE_HZ, (len(audio) - margin) / RATE_HZ
        segments = tuple(map(TimedPhoneme, labels, edges_s, edges_s[1:]))
        middles_s = [(segment.start_s + segment.end_s) / 2 for segment in segments]
        shapes = np.array([speech.lips_for(np.array(self.vowels_hz[label])) for label in labels])
        steps_s = np.arange(0, len(audio) / RATE_HZ, LIP_STEP_S)
        opening, width = (np.interp(steps_s, middles_s, measure) for measure in shapes.T)
        return Spoken(audio, opening, width, segments)


def _vowel(recording: Recording) -> Array:
    audio = read_audio(recording.file)
    start = max(round(((recording.start_s or 0) - _MARGIN_S) * RATE_HZ), 0)
    end = None if recording.end_s is None else round((recording.end_s + _MARGIN_S) * RATE_HZ)
    return audio[start:end]
