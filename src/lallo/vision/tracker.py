"""The lip tracker: images in, one person's lips out. It never looks ahead."""

import math
from collections import deque
from collections.abc import Iterable, Iterator

import cv2
import numpy as np

from lallo.arrays import Array
from lallo.errors import LalloError
from lallo.vision.denoiser import Denoiser
from lallo.vision.faces import SWEEP, TURNS, face_near, faces_in_pass
from lallo.vision.head import GOOD_MATCH, Head
from lallo.vision.lips import Lips, LipTrack
from lallo.vision.mouth import USUAL_PLACE, Mouth, find_mouth, paper_mouth
from lallo.vision.pose import Pose
from lallo.vision.segmenter import WINDOW, Segmenter, shipped_segmenter

LOOK_EVERY_S = 0.11
LOYALTY_S = 5.0
"""For this long after a loss, people who were already in view are passed over."""


class LipTracker:
    def __init__(self, preset: str = "default", segmenter: Segmenter | None = None) -> None:
        cv2.setNumThreads(1)  # on images this small, OpenCV's pool only spins
        self._paper = preset == "paper"
        self._segmenter = segmenter or shipped_segmenter()
        self._start(())

    def _start(self, shape: tuple[int, ...]) -> None:
        self._shape = shape
        self._head: Head | None = None
        self._mouth_at = USUAL_PLACE
        self._denoiser = Denoiser()
        self._widths: deque[float] = deque(maxlen=150)
        self._now_s = self._looked_s = self._seen_s = self._scene_s = -math.inf
        self._scene = np.zeros(0, np.uint8), Pose(0j, 1)
        self._looks = 0

    def push(self, rgb: Array, time_s: float) -> Lips:
        """`rgb` is (rows, columns, 3) uint8, and `time_s` is when it was captured."""
        if rgb.ndim != 3 or rgb.shape[2] != 3 or rgb.dtype != np.uint8 or not rgb.size:
            raise LalloError(
                f"the lip tracker got an image of {rgb.dtype} {rgb.shape}. Send 8-bit RGB."
            )
        if rgb.shape != self._shape or time_s < self._now_s - 1:  # another camera, or a restart
            self._start(rgb.shape)
        self._now_s = time_s

        match = self._head.follow(rgb) if self._head else 0.0
        mouth = (
            self._measure(rgb, self._head.pose, self._denoiser) if self._head and match else None
        )
        may_look = time_s - self._looked_s >= LOOK_EVERY_S and not (self._paper and self._head)
        if may_look and (match < GOOD_MATCH or mouth is None):
            self._looked_s = time_s
            if found := self._look(rgb, followed=match > 0, anywhere=mouth is None):
                match, mouth = 1.0, found
        if self._head is None or mouth is None:
            return Lips(time_s)

        self._seen_s = time_s
        if time_s - self._scene_s > 0.5:
            self._scene, self._scene_s = (rgb.copy(), self._head.pose), time_s
        return self._report(self._head.pose, mouth, match)

    def track(self, frames: Iterable[tuple[float, Array]]) -> LipTrack:
        """From each picture's time and pixels."""
        return LipTrack.of([self.push(rgb, time_s) for time_s, rgb in frames])

    def _measure(self, rgb: Array, pose: Pose, denoiser: Denoiser | None = None) -> Mouth | None:
        centre, (rows, columns) = pose.pixel(self._mouth_at), rgb.shape[:2]
        margin = 0.06 * abs(pose.axis)
        if not (margin < centre.real < columns - margin and margin < centre.imag < rows - margin):
            return None
        patch = WINDOW.cut(rgb, pose, self._mouth_at)
        if self._paper:
            return paper_mouth(patch)
        return find_mouth(denoiser(patch) if denoiser else patch, self._segmenter)

    def _look(self, rgb: Array, followed: bool, anywhere: bool) -> Mouth | None:
        """Detect the face where it was. Failing that, search."""
        loyal = self._now_s - self._seen_s <= LOYALTY_S
        if self._head and (face := face_near(rgb, self._head.pose)):
            if followed:  # the size of the cascade's box is noisier than that of the flow
                face = face.moved(turn=abs(self._head.pose.axis / face.axis) ** 0.7)
            mouth = self._adopt(rgb, face)
            if mouth or loyal:
                return mouth
        if not anywhere:
            return None
        for face in self._search(rgb, loyal):
            if loyal and self._is_bystander(face):
                continue
            mouth = self._adopt(rgb, face)
            if mouth or self._paper:
                self._widths.clear()
                return mouth
        return None

    def _search(self, rgb: Array, just_lost: bool) -> Iterator[Pose]:
        """Around a face that was just lost, and then one pass over the whole image."""
        # Only the very first image gets the whole sweep, so that a clip is tracked from its start.
        first = self._looks == 0 and self._head is None
        passes = range(len(SWEEP)) if first else [TURNS[self._looks % len(TURNS)]]
        self._looks += 1
        if self._head and just_lost and (moved := self._head.search(rgb)):
            yield moved
        for number in passes:
            yield from faces_in_pass(rgb, number)

    def _is_bystander(self, face: Pose) -> bool:
        """Whether someone else was already there while our person was in view."""
        scene, ours = self._scene
        before = face_near(scene, face)
        return before is not None and abs(ours.point(before.centre)) > 0.6

    def _adopt(self, rgb: Array, face: Pose) -> Mouth | None:
        """Follow this face from now on, if it has a mouth."""
        previous, self._mouth_at = self._mouth_at, USUAL_PLACE
        mouth = self._measure(rgb, face)
        if mouth and not self._paper:
            self._centre_on(mouth, 1.0)
            mouth = self._measure(rgb, face)
        if mouth or self._paper:
            self._head, self._denoiser, self._looks = Head(rgb, face), Denoiser(), 0
        else:
            self._mouth_at = previous
        return mouth

    def _centre_on(self, mouth: Mouth, share: float) -> None:
        stray = self._mouth_at + share * mouth.centre - USUAL_PLACE
        self._mouth_at = USUAL_PLACE + stray * min(1.0, 0.14 / (abs(stray) + 1e-9))

    def _report(self, pose: Pose, mouth: Mouth, match: float) -> Lips:
        at = self._mouth_at + mouth.centre
        if not self._paper:
            self._centre_on(mouth, 0.2)
        self._widths.append(mouth.width)
        usual_width = sorted(self._widths)[len(self._widths) * 2 // 3]
        sharpness = min(1.0, abs(pose.axis) / 60)
        return Lips(
            self._now_s,
            found=True,
            opening=mouth.opening,
            width=mouth.width,
            rounding=min(1.0, max(0.0, 4 * (1 - mouth.width / usual_width))),
            quality=mouth.clarity * sharpness * min(1.0, (match - 0.4) / 0.45),
            face=pose.outline(0j, 1, 1),
            ellipse=pose.outline(at, mouth.width, mouth.height, mouth.angle_deg),
        )
