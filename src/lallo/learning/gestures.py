"""The place, manner and voicing of a consonant, read from a motor track."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from lallo.arrays import Array
from lallo.learning.forward_map import gaps_cm
from lallo.learning.syllables import ONSET
from lallo.learning.track import VELUM, MotorTrack
from lallo.voice.coarticulation import place_of
from lallo.voice.syllables import Gesture, Kind

_ORAL = slice(12, None)
_SHUT_CM = 0.04
_BREATHY = 0.37
"""A consonant is voiceless if its onset's mean of loudness * (1 - voicing) exceeds this."""
_MURMUR = 0.035
"""It is a nasal if its onset's max(velum) * mean(loudness * voicing²) exceeds this."""


def constriction_cm(track: MotorTrack) -> Array:
    """(frames,): the narrowest width of the mouth."""
    gaps = gaps_cm(track.controls)[:, _ORAL]
    # A section closes only when both of its grid lines do. The last gap is the lips'.
    sections = np.column_stack([(gaps[:, :-2] + gaps[:, 1:-1]) / 2, gaps[:, -1]])
    narrowest: Array = sections.min(axis=1)
    return narrowest


def gesture_of(syllable: MotorTrack) -> Gesture:
    """The consonant at its narrowest."""
    widths_cm, onset = constriction_cm(syllable[:ONSET]), syllable[1:ONSET]
    row = int(widths_cm.argmin())
    is_voiced = bool(np.mean(onset.loudness * (1 - onset.voicing)) < _BREATHY)
    kind: Kind = "stop" if is_voiced or widths_cm[row] < _SHUT_CM else "fricative"
    if onset.controls[:, VELUM].max() * np.mean(onset.loudness * onset.voicing**2) > _MURMUR:
        kind, is_voiced = "nasal", True
    return Gesture(syllable.positions[row].astype(float), kind, is_voiced)


def usual_gesture(syllables: Sequence[MotorTrack]) -> Gesture:
    """The commonest place, kind and voicing, at the position most like the others there."""
    gestures = [gesture_of(syllable) for syllable in syllables]
    places = np.array([place_of(gesture.position) for gesture in gestures])
    ((place, _),) = Counter(places.tolist()).most_common(1)
    ((kind, _),) = Counter(gesture.kind for gesture in gestures).most_common(1)
    positions = np.array([gesture.position for gesture in gestures])[places == place]
    central = np.linalg.norm(positions - positions.mean(axis=0), axis=1).argmin()
    is_voiced = 2 * sum(gesture.voiced for gesture in gestures) >= len(gestures)
    return Gesture(positions[central], kind, is_voiced or kind == "nasal")
