"""Names the vowel and the consonant of a syllable by the lexicon's tracks. It never sees sound.

Many postures sound alike, so tracks are compared by the sound that the forward map expects.
"""

from functools import cached_property
from itertools import compress
from typing import Protocol

import numpy as np

from lallo.arrays import Array
from lallo.hearing import mel
from lallo.learning.discriminant import Discriminant, chances
from lallo.learning.forward_map import BANDS, ForwardMap, remembered
from lallo.learning.gestures import constriction_cm
from lallo.learning.lexicon import Lexicon
from lallo.learning.settings import RobotSettings
from lallo.learning.syllables import ONSET
from lallo.learning.track import MotorTrack

_VOWEL_RIDGE = 0.007
ONSET_FRAMES = ONSET + 5
"""Of a syllable, all that is needed to name its consonant."""

_COSINES = mel.cosines(BANDS, 16).astype(np.float32)
_COMPRESSION = 0.15
"""The exponent on band power before the cosine transform."""
_MOMENTS, _MOMENT_SPREAD = np.array([0.15, 0.5, 0.85]), 0.13
"""The centres and the standard deviation of three Gaussian windows, as shares of the nucleus."""
_CONTEXT_FRAMES = 6
_VOWEL_SCALE, _FRAME_SCALE, _ONSET_SCALE = 0.009, 0.02, 0.025
"""Softmax temperatures, in the units of `Discriminant.squares`."""
_UNKNOWN, _UNKNOWN_SCALE = 0.25, 0.055
"""At this squared distance, a taught vowel is as likely as one that was never taught."""
_UNKNOWN_ONSET, _UNKNOWN_ONSET_SCALE = 0.3, 0.05
_ONSET_TAKES = 8
"""With n takes of each consonant, an onset's squared distance is divided by 1 + this / n."""
_ONSET_RIDGE = 0.003
_ONSET_ROWS = ONSET + np.array([[-5, -4, -3], [-2, -1, 0], [1, 2, 3]])
_CONSTRICTED_CM, _CONSTRICTION_SCALE_CM = 0.14, 0.025


class Classifier(Protocol):
    """Each method gives a probability for each entry. The rest of 1 is for untaught sounds."""

    def __init__(self, lexicon: Lexicon, forward: ForwardMap, settings: RobotSettings) -> None: ...

    def vowel(self, syllable: MotorTrack) -> Array:
        """For `lexicon.vowels`."""

    def frames(self, track: MotorTrack) -> Array:
        """(frames, vowels)"""

    def consonant(self, syllable: MotorTrack) -> Array:
        """For the lexicon's consonants, and last for a syllable that has none."""


class SoundClassifier:
    """The default: discriminants on the sounds of the takes that were heard."""

    def __init__(self, lexicon: Lexicon, forward: ForwardMap, settings: RobotSettings) -> None:
        self._lexicon, self._forward = lexicon, forward

    def vowel(self, syllable: MotorTrack) -> Array:
        heard = moments(_nucleus(self._forward, syllable.controls))
        squares = self._vowels.squares(heard[None])[0]
        return self._chances(squares, _VOWEL_SCALE)

    def frames(self, track: MotorTrack) -> Array:
        squares = self._frames.squares(_in_context(_vowel_sounds(self._forward, track.controls)))
        return self._chances(squares, _FRAME_SCALE)

    def consonant(self, syllable: MotorTrack) -> Array:
        heard = _onset(self._forward, syllable.controls)
        squares = self._onsets.squares(heard[None])[0]
        narrowest_cm = constriction_cm(syllable[:ONSET]).min()
        is_constricted = _falling_logistic(narrowest_cm, _CONSTRICTED_CM, _CONSTRICTION_SCALE_CM)
        takes = np.mean([len(one.heard) for one in self._lexicon.of_kind("consonant")])
        inflation = 1 + _ONSET_TAKES / takes
        is_familiar = _falling_logistic(squares / inflation, _UNKNOWN_ONSET, _UNKNOWN_ONSET_SCALE)
        # An onset that is unlike all that were taught is judged by its constriction alone.
        is_closed = is_constricted * (1 - chances(squares, _ONSET_SCALE)[-1] * is_familiar[-1])
        by_consonant = chances(squares[:-1], _ONSET_SCALE) * is_familiar[:-1].max()
        return np.append(is_closed * by_consonant, 1 - is_closed)

    def _chances(self, squares: Array, scale: float) -> Array:
        # The mean of n takes has an error of its own, which adds 1/n to the variance.
        inflation = 1 + np.mean([1 / len(vowel.heard) for vowel in self._lexicon.vowels])
        least = squares.min(axis=-1, keepdims=True) / inflation
        is_taught = _falling_logistic(least, _UNKNOWN, _UNKNOWN_SCALE)
        return np.asarray(chances(squares, scale * inflation**2) * is_taught)

    @cached_property
    def _takes(self) -> list[list[MotorTrack]]:
        """A caregiver may mishear the robot, so an imitation nearer another vowel is left out."""
        vowels = self._lexicon.vowels
        takes = [vowel.heard + vowel.augmented for vowel in vowels]
        if any(vowel.imitated for vowel in vowels):
            squares = self._by_moments([vowel.heard for vowel in vowels]).squares
            for own, vowel in enumerate(vowels):
                if vowel.imitated:
                    nearest = squares(self._moments(vowel.imitated)).argmin(axis=1)
                    takes[own] += compress(vowel.imitated, nearest == own)
        return takes

    @cached_property
    def _vowels(self) -> Discriminant:
        return self._by_moments(self._takes)

    def _by_moments(self, takes: list[list[MotorTrack]]) -> Discriminant:
        return Discriminant(list(map(self._moments, takes)), _VOWEL_RIDGE)

    def _moments(self, takes: list[MotorTrack]) -> Array:
        return np.array([_stored_moments(self._forward, take) for take in takes])

    @cached_property
    def _frames(self) -> Discriminant:
        def frames(take: MotorTrack) -> Array:
            return _in_context(_nucleus(self._forward, take.controls))[::2]

        return Discriminant([np.vstack([*map(frames, own)]) for own in self._takes], _VOWEL_RIDGE)

    @cached_property
    def _onsets(self) -> Discriminant:
        """The vowels' own onsets, which may be silence or an /h/, are the last class."""
        classes = [one.heard + one.imitated for one in self._lexicon.of_kind("consonant")]
        classes.append([take for vowel in self._lexicon.vowels for take in vowel.heard])
        onsets = [np.array([_stored_onset(self._forward, t) for t in takes]) for takes in classes]
        return Discriminant(onsets, _ONSET_RIDGE)


def moments(nucleus: Array) -> Array:
    """From (frames, features) to their means early, midway and late, end to end."""
    when = (np.arange(len(nucleus)) + 0.5) / len(nucleus)
    weights = np.exp(-0.5 * ((when - _MOMENTS[:, None]) / _MOMENT_SPREAD) ** 2)
    means = weights @ nucleus / weights.sum(axis=1, keepdims=True)
    return np.asarray(means, np.float32).ravel()


def spectral_shapes(envelopes: Array) -> Array:
    """From log10 power in BANDS bands to 16 cosine terms of (power / peak) ** _COMPRESSION."""
    compressed = 10 ** (_COMPRESSION * (envelopes - envelopes.max(axis=1, keepdims=True)))
    return np.asarray(compressed @ _COSINES)


def _vowel_sounds(forward: ForwardMap, controls: Array) -> Array:
    """Each frame's sound and spectral shape. The ends are repeated as the network's context."""
    padded = controls.take(
        np.arange(-_CONTEXT_FRAMES, len(controls) + _CONTEXT_FRAMES), axis=0, mode="clip"
    )
    envelopes, sounds = (part[_CONTEXT_FRAMES:-_CONTEXT_FRAMES] for part in forward.predict(padded))
    return np.hstack([sounds, spectral_shapes(envelopes)])


def _in_context(sounds: Array) -> Array:
    """(frames, 3 * features): each frame joined with those 90 ms before and after it."""
    rows = (np.arange(len(sounds))[:, None] + [-_CONTEXT_FRAMES, 0, _CONTEXT_FRAMES]).clip(
        0, len(sounds) - 1
    )
    return np.reshape(sounds[rows], (len(sounds), -1))


def _nucleus(forward: ForwardMap, syllable: Array) -> Array:
    return _vowel_sounds(forward, syllable[ONSET:])


def _onset(forward: ForwardMap, syllable: Array) -> Array:
    """The mean sound during the closure, at the release, and in the transition."""
    sounds = forward.sounds(syllable[np.arange(ONSET_FRAMES).clip(0, len(syllable) - 1)])
    return np.asarray(sounds[_ONSET_ROWS].mean(axis=1)).ravel()


def _falling_logistic(value: Array, middle: float, scale: float) -> Array:
    """1 / (1 + exp((value - middle) / scale))"""
    return np.asarray(np.exp(-np.logaddexp(0, (np.asarray(value, float) - middle) / scale)))


_stored_moments = remembered(lambda forward, syllable: moments(_nucleus(forward, syllable)))
_stored_onset = remembered(_onset)
