"""Which of several faces to report: the one that speaks, or else the largest.

It is Viterbi's algorithm over the faces. Each gains by its synchrony with the sound, and a change
of face has a cost. The best face so far serves a camera, and the best path serves a whole video.
"""

import math
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, field

from lallo.arrays import Array
from lallo.msgs.lips import Lips
from lallo.vision.synchrony import WINDOW_S, MouthChange, SoundChange, synchrony

_SWITCH_COST = 0.2
"""A face's score is its synchrony summed over time, in seconds. A change of face costs this."""
_LEAD = 0.03
"""Hysteresis: the margin in score by which a face must lead to replace the reported one."""
_WAIT_S = 0.5
"""An image is scored without sound if its sound has not come within this time."""
_PAUSE_S = 15.0
"""For this long after speech, size does not count."""
_SAME_SIZE = 1.15
"""Faces whose widths differ by less than this ratio count as equally large."""
_SIZE_GAIN_PER_S = 0.5


@dataclass(frozen=True)
class _PathNode:
    """The end of a path: this face from this time on."""

    face: int
    from_s: float
    before: "_PathNode | None"


@dataclass
class _Candidate:
    score: float
    path: _PathNode
    width: float
    mouth: MouthChange = field(default_factory=MouthChange)


class SpeakerSelector:
    def __init__(self) -> None:
        self.face: int | None = None
        """The number of the face to report now."""
        self._candidates: dict[int, _Candidate] = {}
        self._sound = SoundChange()
        self._waiting: deque[tuple[float, Mapping[int, Lips]]] = deque()
        self._scored_s = self._spoken_s = -math.inf

    @property
    def is_unseen(self) -> bool:
        """Whether there is speech that the best face's mouth does not move to."""
        is_still = self.face is None or not self._candidates[self.face].mouth.activity
        return is_still and self._sound.is_loud

    def face_at(self, time_s: float) -> int | None:
        """The face at that time on the best path, found by backtracking from the latest image."""
        stretch = best.path if (best := self._best) else None
        while stretch and stretch.before and stretch.from_s > time_s:
            stretch = stretch.before
        return stretch.face if stretch else None

    def hear(self, samples: Array, time_s: float) -> None:
        self._sound.hear(samples, time_s)

    def see(self, faces: Mapping[int, Lips], time_s: float) -> None:
        """`faces` has everyone who is followed, found or not, by a number of their own."""
        self._admit(faces, time_s)
        self._waiting.append((time_s, faces))
        heard_s = max(self._sound.end_s - WINDOW_S / 2, time_s - _WAIT_S)
        while self._waiting and self._waiting[0][0] <= heard_s:
            self._score(*self._waiting.popleft())
        best, ours = self._best, self._candidates.get(-1 if self.face is None else self.face)
        if not (best and ours and best.score - ours.score < _LEAD):
            self.face = best.path.face if best else None

    @property
    def _best(self) -> _Candidate | None:
        return max(self._candidates.values(), key=lambda one: one.score, default=None)

    def _admit(self, faces: Mapping[int, Lips], time_s: float) -> None:
        best = self._best
        kept = {number: one for number, one in self._candidates.items() if number in faces}
        new = sorted(faces.keys() - kept.keys(), key=lambda number: -faces[number].face.width)
        for number in new:
            # Those who are there from the start are nearly level, and the largest leads.
            score = best.score - _SWITCH_COST if best else -_LEAD * (number != new[0])
            path = _PathNode(number, time_s, best.path if best else None)
            kept[number] = _Candidate(score, path, faces[number].face.width)
        if (
            best and best.path.face not in kept
        ):  # the best face has left: keep its past on every path
            for number, one in kept.items():
                one.path = _PathNode(number, time_s, best.path)
        self._candidates = kept

    def _score(self, time_s: float, faces: Mapping[int, Lips]) -> None:
        step_s, self._scored_s = max(0.0, min(time_s - self._scored_s, 0.2)), time_s
        self._sound.move_to(time_s, step_s)
        if self._sound.is_loud:
            self._spoken_s = time_s
        if (best := self._best) is None:
            return
        least_score = best.score - _SWITCH_COST
        widest = max(one.width for one in self._candidates.values())
        for number, one in self._candidates.items():
            if (lips := faces.get(number)) is None:
                continue
            if one.score <= least_score:
                one.score, one.path = least_score, _PathNode(number, time_s, best.path)
            one.width = lips.face.width if lips.found else one.width
            one.mouth.see(lips.opening if lips.found else None, step_s)
            one.score += step_s * synchrony(one.mouth, self._sound)
            if time_s - self._spoken_s > _PAUSE_S and widest > _SAME_SIZE * one.width > 0:
                one.score -= step_s * _SIZE_GAIN_PER_S * math.log(widest / _SAME_SIZE / one.width)
