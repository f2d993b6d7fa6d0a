"""From a motor track to a label: a word, or else the phonemes of its syllables."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from lallo.arrays import Array
from lallo.learning.classifier import Classifier
from lallo.learning.forward_map import ForwardMap
from lallo.learning.lexicon import CORNERS, Kind, Lexicon
from lallo.learning.percept import LIKELY, Percept
from lallo.learning.syllables import ONSET, steady, strength, strongest, syllables, vowel_position
from lallo.learning.track import MotorTrack
from lallo.learning.word_recogniser import WordRecogniser, sound_path, templates

_IN_A_WORD = 20.0
"""The factor on the odds of a consonant in a word of several syllables, against a lone syllable."""
_RIVALS = 8
"""How many of a vowel's latest takes compete with a word's."""


@dataclass(frozen=True)
class Probabilities:
    """Of every label of one kind, for a stretch of speech. The rest of 1 is for none of them."""

    kind: Kind
    start_s: float
    end_s: float
    by_label: dict[str, float]


class Recogniser:
    def __init__(self, lexicon: Lexicon, forward: ForwardMap, classifier: Classifier) -> None:
        self._lexicon, self._forward, self.classifier = lexicon, forward, classifier
        self._consonants = lexicon.of_kind("consonant")
        self._knows_vowels = bool(lexicon.of_kind("vowel"))

    def prepare(self) -> None:
        """Fit the classifiers now, so that the first answer does not wait for that."""
        self.recognise(steady(CORNERS[1]))

    def recognise(self, track: MotorTrack) -> Percept:
        """A robot that was taught only words, or only consonants, names nothing else."""
        if not len(track):
            return Percept()
        if not self._lexicon.words:
            return self._phonemes(track)
        path = sound_path(self._forward, track.controls)
        word = self._words.recognise(track, path)
        if not (self._knows_vowels or self._consonants):
            return word
        phonemes = self._phonemes(track)
        if word.confidence < LIKELY:
            return replace(phonemes, confidence=phonemes.confidence * (1 - word.confidence))
        vowel = self._lexicon.by_label.get(phonemes.label)
        # A vowel can pass for a short word, so the nearest take of either decides.
        if vowel and vowel.kind == "vowel":
            rivals = vowel.heard[-_RIVALS:], self._lexicon.by_label[word.label].heard
            to_vowel, to_word = (templates(t, self._forward).distances(path).min() for t in rivals)
            return phonemes if to_vowel < to_word else word
        return word

    def onset(self, track: MotorTrack) -> Percept:
        """The likeliest consonant of the main syllable, even if it has none."""
        if not (len(track) and self._consonants):
            return Percept()
        main = strongest(syllables(track))
        chances = self.classifier.consonant(main)[:-1]
        label = self._consonants[chances.argmax()].label
        return Percept(label, float(chances.max()), vowel_position(main))

    def each(self, track: MotorTrack) -> Iterator[tuple[MotorTrack, Percept]]:
        """The taught words within a track, or else all of it."""
        whole = self.recognise(track)
        is_a_word = self._lexicon.likely_word(whole.label, whole.confidence)
        within = [] if is_a_word or not self._lexicon.words else list(self._words.find(track))
        return iter(within or ([(track, whole)] if whole.label else []))

    def probabilities(self, track: MotorTrack) -> Iterator[Probabilities]:
        """Of the words for the whole track, and then of the phonemes for each syllable."""

        def of(kind: Kind, part: MotorTrack, chances: Array) -> Probabilities:
            entries = self._lexicon.of_kind(kind)
            by_label = {one.label: float(p) for one, p in zip(entries, chances, strict=False)}
            return Probabilities(kind, part.start_s, float(part.time_s[-1]), by_label)

        if len(track) and self._lexicon.words:
            yield of("word", track, self._words.chances(sound_path(self._forward, track.controls)))
        for one in syllables(track):
            if self._consonants:
                yield of("consonant", one[: ONSET + 1], self.classifier.consonant(one))
            if self._knows_vowels:
                yield of("vowel", one[ONSET:], self.classifier.vowel(one))

    @cached_property
    def _words(self) -> WordRecogniser:
        return WordRecogniser(self._lexicon.of_kind("word"), self._forward)

    def _phonemes(self, track: MotorTrack) -> Percept:
        """Every phoneme in order, or the main vowel alone if no consonant is heard."""
        if self._consonants and not self._knows_vowels:
            return self.onset(track)
        found = syllables(track)
        position = vowel_position(main := strongest(found))
        onsets = [self._consonant(one, len(found) > 1) for one in found if self._consonants]
        if not any(label for label, _ in onsets):
            label, confidence = self._vowel(main)
            # One vowel does not account for the other syllables of an untaught word.
            others = [one for one in found if one is not main and self._vowel(one)[0] != label]
            if others:
                confidence *= 1 - sum(map(strength, others)) / sum(map(strength, found))
            return Percept(label, confidence, position)
        parts = [p for pair in zip(onsets, map(self._vowel, found), strict=True) for p in pair]
        labels, confidences = zip(*parts, strict=True)
        return Percept("".join(labels), float(np.prod(confidences)), position)

    def _vowel(self, syllable: MotorTrack) -> tuple[str, float]:
        chances = self.classifier.vowel(syllable)
        return self._lexicon.vowels[chances.argmax()].label, float(chances.max())

    def _consonant(self, syllable: MotorTrack, is_in_a_word: bool) -> tuple[str, float]:
        *chances, none = self.classifier.consonant(syllable).tolist()
        prior = _IN_A_WORD if is_in_a_word else 1.0
        total = none + prior * (1 - none)
        if none / total >= 0.5:
            return "", none / total
        return self._consonants[np.argmax(chances)].label, prior * max(chances) / total
