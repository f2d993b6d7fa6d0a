"""A simulated person's word recognition: time-warped cepstra against their own last token."""

import numpy as np

from lallo.arrays import Array
from lallo.hearing.frontend import frames_of
from lallo.learning.warping import Templates

_AUDIBLE_DB = 30
_CEPSTRA = 6
_FARTHEST = 0.35


class WordMatcher:
    def __init__(self) -> None:
        self._own: dict[str, Array] = {}

    @property
    def words(self) -> list[str]:
        return list(self._own)

    def remember(self, word: str, audio: Array) -> None:
        """Keep this audio as the word's template."""
        self._own[word] = _unit_cepstra(audio)

    def near_words(self, audio: Array) -> list[str]:
        """The words whose template is within `_FARTHEST` of this audio, nearest first."""
        if not (self._own and audio.any()):
            return []
        distances = Templates(list(self._own.values())).distances(_unit_cepstra(audio))
        return [self.words[n] for n in distances.argsort() if distances[n] < _FARTHEST]


def _unit_cepstra(audio: Array) -> Array:
    """(frames, _CEPSTRA) of unit length, less 70% of their mean, which is mostly the speaker's."""
    frames = frames_of(np.pad(audio, 480))
    first, last = np.flatnonzero(frames.level_db > frames.level_db.max() - _AUDIBLE_DB)[[0, -1]]
    cepstra = frames.mfcc[first : last + 1, :_CEPSTRA]
    cepstra = cepstra - 0.7 * cepstra.mean(axis=0)
    shapes: Array = cepstra / (np.linalg.norm(cepstra, axis=1, keepdims=True) + 1e-9)
    return shapes
