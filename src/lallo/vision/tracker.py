"""The lip tracker: images and sound in, the lips of the person who speaks out."""

import math
from collections.abc import Iterable, Iterator
from itertools import count

import cv2
import numpy as np

from lallo.arrays import RATE_HZ, Array
from lallo.errors import LalloError
from lallo.msgs.lips import Lips
from lallo.vision.faces import PASS_ORDER, SWEEP, faces_in_pass
from lallo.vision.follower import LOOK_EVERY_S, Follower
from lallo.vision.lips import LipTrack
from lallo.vision.pose import Pose
from lallo.vision.redness import RednessThreshold
from lallo.vision.segmenter import Segmenter, shipped_segmenter
from lallo.vision.synchrony import WINDOW_S
from lallo.vision.talker import SpeakerSelector

MOST_FACES = 4
_LOOK_FOR_OTHERS_EVERY_S = 1.0


class LipTracker:
    def __init__(
        self, preset: str = "default", segmenter: Segmenter | RednessThreshold | None = None
    ) -> None:
        """`segmenter` replaces the preset's way of finding the lip pixels."""
        cv2.setNumThreads(1)  # on images this small, OpenCV's threads cost more than they save
        self._finder = segmenter or (
            RednessThreshold() if preset == "paper" else shipped_segmenter()
        )
        self._most_faces = MOST_FACES if isinstance(self._finder, Segmenter) else 1
        self._numbers = count()
        self._selector = SpeakerSelector()
        self._shape: tuple[int, ...] = ()
        self._people: dict[int, Follower] = {}
        self._now_s = self._looked_s = -math.inf
        self._looks = 0

    def hear(self, samples: Array, time_s: float) -> None:
        """The next mono sound at RATE_HZ. `time_s` is its start, on the images' clock."""
        self._selector.hear(samples, time_s)

    def push(self, rgb: Array, time_s: float) -> Lips:
        """`rgb` is (rows, columns, 3) uint8, and `time_s` is when it was captured."""
        return _of(self._speaker_after(rgb, time_s), self._lips(), time_s)

    def follow(
        self, frames: Iterable[tuple[float, Array]], sound: Iterable[Array] = ()
    ) -> Iterator[Lips]:
        """The lips in each of a video's pictures. Its sound comes in blocks, from time 0.

        Among several faces it looks ahead, so a speaker is followed from before their first word.
        """
        blocks, heard = iter(sound), 0
        undecided: list[tuple[float, dict[int, Lips]]] = []

        def decided() -> list[Lips]:
            chosen = [_of(self._selector.face_at(t), lips, t) for t, lips in undecided]
            undecided.clear()
            return chosen

        for time_s, rgb in frames:
            while heard / RATE_HZ < time_s + WINDOW_S and (block := next(blocks, None)) is not None:
                self.hear(block, heard / RATE_HZ)
                heard += len(block)
            self._speaker_after(rgb, time_s)
            undecided.append((time_s, self._lips()))
            if len(self._people) < 2:
                yield from decided()
        yield from decided()

    def track(self, frames: Iterable[tuple[float, Array]], sound: Iterable[Array] = ()) -> LipTrack:
        return LipTrack.of(list(self.follow(frames, sound)))

    def _lips(self) -> dict[int, Lips]:
        return {number: person.lips for number, person in self._people.items()}

    def _speaker_after(self, rgb: Array, time_s: float) -> int | None:
        if rgb.ndim != 3 or rgb.shape[2] != 3 or rgb.dtype != np.uint8 or not rgb.size:
            raise LalloError(
                f"the lip tracker got an image of {rgb.dtype} {rgb.shape}. Send 8-bit RGB."
            )
        if time_s < self._now_s - 1:  # a restart
            self._selector, self._shape = SpeakerSelector(), ()
        is_first = rgb.shape != self._shape
        if is_first:
            self._shape, self._people = rgb.shape, {}
        self._now_s = time_s
        for person in self._people.values():
            person.push(rgb, time_s)

        ours = self._people.get(-1 if self._selector.face is None else self._selector.face)
        is_urgent = not (ours and ours.in_view) or self._selector.is_unseen
        pause_s = LOOK_EVERY_S if is_urgent else _LOOK_FOR_OTHERS_EVERY_S
        # Only the first image gets the whole sweep, so that a clip is tracked from its start.
        if is_first or (time_s - self._looked_s >= pause_s and (self._most_faces > 1 or not ours)):
            passes = range(len(SWEEP)) if is_first else [PASS_ORDER[self._looks % len(PASS_ORDER)]]
            self._looked_s, self._looks = time_s, self._looks + 1
            self._search(rgb, passes, ours)
        self._drop_the_gone(ours)
        self._selector.see(self._lips(), time_s)
        return self._selector.face

    def _search(self, rgb: Array, passes: Iterable[int], ours: Follower | None) -> None:
        """Detect new faces. If the reported person is lost, take a face that is new for theirs."""

        def is_taken(face: Pose) -> bool:
            return any(one.in_view and one.pose.overlaps(face) for one in self._people.values())

        for face in (face for number in passes for face in faces_in_pass(rgb, number, is_taken)):
            if ours and not (ours.in_view or ours.is_gone or ours.is_bystander(face)):
                ours.adopt(rgb, self._now_s, face)
            elif sum(not one.is_gone for one in self._people.values()) >= self._most_faces:
                return
            elif (person := Follower(self._finder)).adopt(rgb, self._now_s, face):
                self._people[next(self._numbers)] = person
                if self._most_faces == 1:
                    return

    def _drop_the_gone(self, ours: Follower | None) -> None:
        """Drop followers whose face is gone or is another follower's too, but always keep one."""
        kept: dict[int, Follower] = {}
        for number, person in sorted(
            self._people.items(), key=lambda item: (item[1].is_gone, item[1] is not ours)
        ):
            is_double = person.in_view and any(
                other.in_view and other.pose.overlaps(person.pose) for other in kept.values()
            )
            if not kept or not (person.is_gone or is_double):
                kept[number] = person
        self._people = kept


def _of(face: int | None, lips: dict[int, Lips], time_s: float) -> Lips:
    return lips[face] if face is not None and face in lips else Lips(time_s)
