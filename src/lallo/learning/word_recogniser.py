"""Names a motor track by the lexicon's tracks. It never sees sound.

Many postures sound alike, so tracks are compared by the sound that the forward map expects.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from lallo.arrays import Array
from lallo.learning.forward_map import ForwardMap, remembered
from lallo.learning.lexicon import Entry
from lallo.learning.percept import LIKELY, Percept
from lallo.learning.track import LOUDNESS, MotorTrack, resampled
from lallo.learning.warping import Templates

_UNKNOWN = 0.44
"""At this distance, a taught word is as likely as one that was never taught."""
_SCALE = 0.03
"""A word's odds against an untaught one are exp((_UNKNOWN - distance) / _SCALE)."""
_TAKE_SCALE = 0.1
"""A word's distance is -_TAKE_SCALE log mean(exp(-d / _TAKE_SCALE)), with a d for each take."""
_STEP, _STEP_PER_FRAME = 0.4, 0.03
"""A path has a row for each _STEP of arc length, to which each frame adds _STEP_PER_FRAME."""
_FAINT = 0.2
"""Frames at either end below this share of the greatest loudness are trimmed."""
_CANDIDATES = 24
_SAME_WORD = 0.3
"""Two spans that share more than this part of the shorter one cannot both be words."""


class WordRecogniser:
    def __init__(self, words: Sequence[Entry], forward: ForwardMap) -> None:
        self._labels, self._forward = [word.label for word in words], forward
        takes = [word.heard + word.imitated for word in words]
        self._takes = [take for own in takes for take in own]
        self._templates = templates(self._takes, forward)
        self._words = np.arange(len(words)).repeat([len(own) for own in takes])

    def recognise(self, track: MotorTrack, path: Array) -> Percept:
        """The likeliest word for a track with this `sound_path`."""
        chances = self.chances(path)
        position = np.average(track.positions, axis=0, weights=track.loudness + 1e-6)
        return Percept(self._labels[chances.argmax()], float(chances.max()), position)

    def find(self, track: MotorTrack) -> Iterator[tuple[MotorTrack, Percept]]:
        """The likely words within it, in order of time."""
        if not len(track):
            return iter(())
        heard = self._forward.sounds(track.controls)
        spans, costs = self._in_time.best_spans(heard)
        candidates = dict.fromkeys(map(tuple, spans[costs.argsort()[:_CANDIDATES]].tolist()))
        named = [
            (a, b, self.recognise(track[a:b], _by_arc_length(heard[a:b]))) for a, b in candidates
        ]
        found: list[tuple[int, int, Percept]] = []
        for first, stop, percept in sorted(named, key=lambda one: -one[2].confidence):
            shared = (
                (min(stop, b) - max(first, a)) / min(stop - first, b - a) for a, b, _ in found
            )
            if percept.confidence >= LIKELY and max(shared, default=0) < _SAME_WORD:
                found.append((first, stop, percept))
        return ((track[a:b], percept) for a, b, percept in sorted(found, key=lambda one: one[0]))

    def chances(self, path: Array) -> Array:
        """(words,): probabilities. The rest of 1 is for a word that was never taught."""
        nearness = np.exp((_UNKNOWN - self._templates.distances(path)) / _TAKE_SCALE)
        odds = np.bincount(self._words, nearness) / np.bincount(self._words)
        odds **= _TAKE_SCALE / _SCALE  # against a word that was never taught
        return np.asarray(odds / (1 + odds.sum()))

    @cached_property
    def _in_time(self) -> Templates:
        return Templates([_stored_sounds(self._forward, take) for take in self._takes])


def sound_path(forward: ForwardMap, controls: Array) -> Array:
    """(steps, features): the sounds that these controls would make, as words are compared."""
    return _by_arc_length(_sounds(forward, controls))


def distances(track: MotorTrack, takes: Sequence[MotorTrack], forward: ForwardMap) -> Array:
    """(takes,): the mean cosine distance from the track, after dynamic time warping."""
    return templates(takes, forward).distances(sound_path(forward, track.controls))


def typical(takes: Sequence[MotorTrack], forward: ForwardMap) -> MotorTrack:
    """The medoid: the take with the least total distance to the others."""
    others = templates(takes, forward)
    return min(takes, key=lambda take: others.distances(_stored(forward, take)).sum())


def templates(takes: Sequence[MotorTrack], forward: ForwardMap) -> Templates:
    return Templates([_stored(forward, take) for take in takes])


def _sounds(forward: ForwardMap, controls: Array) -> Array:
    """Without the faint breath before and after the word, which differs from room to room."""
    loudness = controls[:, LOUDNESS]
    first, last = np.flatnonzero(loudness >= _FAINT * loudness.max())[[0, -1]]
    return forward.sounds(controls)[max(first - 1, 0) : last + 2]


def _by_arc_length(sounds: Array) -> Array:
    """Resampled in equal steps of change, so that a vowel's duration matters little."""
    steps = np.linalg.norm(np.diff(sounds, axis=0), axis=1) + _STEP_PER_FRAME
    along = np.r_[0, steps.cumsum()]
    wanted = np.linspace(0, along[-1], max(int(along[-1] / _STEP), 2))
    path = resampled(sounds, np.interp(wanted, along, np.arange(len(sounds))))
    return np.asarray(path / np.linalg.norm(path, axis=1, keepdims=True))


_stored_sounds, _stored = remembered(_sounds), remembered(sound_path)
