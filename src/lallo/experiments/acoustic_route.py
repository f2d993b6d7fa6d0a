"""The control for motor recognition: the same classifiers, on the sound itself."""

from collections.abc import Sequence

import numpy as np

from lallo.arrays import Array
from lallo.hearing import mel
from lallo.hearing.endpoints import Utterance
from lallo.hearing.frames import Frames, smoothed
from lallo.hearing.nucleus import nucleus
from lallo.learning.classifier import moments, spectral_shapes
from lallo.learning.discriminant import Discriminant
from lallo.learning.forward_map import BANDS

_PITCH_EXPONENT, _REFERENCE_HZ = 0.3, 170.0
_RIDGE = 0.002


def shapes_of(frames: Frames, f0_hz: float) -> Array:
    """(frames, terms), on a frequency axis scaled by pitch, since higher voices are smaller."""
    bank = mel.filter_bank(BANDS, 130, 5000, (f0_hz / _REFERENCE_HZ) ** _PITCH_EXPONENT)
    return spectral_shapes(np.log10(smoothed(frames.power) @ (bank / bank.sum(axis=0))))


class AcousticVowels:
    def __init__(self, lessons: Sequence[tuple[str, Utterance]]) -> None:
        self._labels = sorted({label for label, _ in lessons})
        classes = [
            np.array([_features(heard) for label, heard in lessons if label == wanted])
            for wanted in self._labels
        ]
        self._discriminant = Discriminant(classes, _RIDGE)

    def label(self, utterance: Utterance) -> str:
        return self._labels[self._discriminant.squares(_features(utterance)[None]).argmin()]


def _features(utterance: Utterance) -> Array:
    vowel = nucleus(utterance)
    return moments(shapes_of(utterance.frames[vowel.rows], vowel.f0_hz))
