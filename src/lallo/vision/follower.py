"""One person's face, from its detection on, and the lips in it."""

import math
from collections import deque

from lallo.arrays import Array
from lallo.msgs.lips import Lips
from lallo.vision.denoiser import Denoiser
from lallo.vision.faces import face_near
from lallo.vision.head import GOOD_MATCH, HeadTracker
from lallo.vision.mouth import USUAL_PLACE, Mouth, find_mouth
from lallo.vision.pose import Pose
from lallo.vision.redness import RednessThreshold
from lallo.vision.segmenter import WINDOW, Segmenter

LOOK_EVERY_S = 0.11
WAIT_S = 5.0
"""A face that has not been seen for this long counts as gone."""


class Follower:
    """Call `adopt` first. With the paper's threshold, a lost face is never detected again."""

    def __init__(self, finder: Segmenter | RednessThreshold) -> None:
        self.lips = Lips(-math.inf)
        """In the latest image."""
        self.in_view = False
        """Whether the head is, though its mouth may be covered."""
        self._finder = finder
        self._adapts = isinstance(finder, Segmenter)
        """Whether it centres its window on the mouth, and detects a lost face again."""
        self._mouth_at = USUAL_PLACE
        self._widths: deque[float] = deque(maxlen=150)
        self._seen_s = self._scene_s = self._looked_s = -math.inf

    @property
    def pose(self) -> Pose:
        """Where the face was last."""
        return self._head.pose

    @property
    def is_gone(self) -> bool:
        return self.lips.time_s - self._seen_s > WAIT_S

    def adopt(self, rgb: Array, time_s: float, face: Pose) -> bool:
        """Follow a face that was found anywhere in the image, if it has a mouth."""
        mouth = self._move_to(rgb, face)
        if not mouth and self._adapts:
            return False
        self._widths.clear()
        self._looked_s = time_s
        self._report(rgb, time_s, mouth, 1.0)
        return True

    def push(self, rgb: Array, time_s: float) -> None:
        match = self._head.follow(rgb)
        self.in_view = match > 0
        mouth = self._measure(rgb, self.pose, self._denoiser) if match else None
        is_due = time_s - self._looked_s >= LOOK_EVERY_S
        if self._adapts and is_due and (match < GOOD_MATCH or mouth is None):
            self._looked_s = time_s
            if found := self._look(rgb, followed=match > 0, widely=mouth is None):
                match, mouth = 1.0, found
        self._report(rgb, time_s, mouth, match)

    def is_bystander(self, face: Pose) -> bool:
        """Whether someone else was already there while this person was in view."""
        scene, ours = self._scene
        before = face_near(scene, face)
        return before is not None and not ours.overlaps(before)

    def _measure(self, rgb: Array, pose: Pose, denoiser: Denoiser | None = None) -> Mouth | None:
        centre, (rows, columns) = pose.pixel(self._mouth_at), rgb.shape[:2]
        margin = 0.06 * abs(pose.axis)
        if not (margin < centre.real < columns - margin and margin < centre.imag < rows - margin):
            return None
        patch = WINDOW.cut(rgb, pose, self._mouth_at)
        if isinstance(self._finder, RednessThreshold):
            return self._finder.find_mouth(patch)
        return find_mouth(denoiser(patch) if denoiser else patch, self._finder)

    def _look(self, rgb: Array, followed: bool, widely: bool) -> Mouth | None:
        """Detect the face where it was. Failing that, match its stored template nearby."""
        if face := face_near(rgb, self.pose):
            if followed:  # the size of the cascade's box is noisier than that of the flow
                face = face.moved(turn=abs(self.pose.axis / face.axis) ** 0.7)
            self.in_view = True
            return self._move_to(rgb, face)
        if widely and not self.is_gone and (face := self._head.search(rgb)):
            return None if self.is_bystander(face) else self._move_to(rgb, face)
        return None

    def _move_to(self, rgb: Array, face: Pose) -> Mouth | None:
        """Nothing changes if the face has no mouth."""
        previous, self._mouth_at = self._mouth_at, USUAL_PLACE
        mouth = self._measure(rgb, face)
        if mouth and self._adapts:
            self._centre_on(mouth, 1.0)
            mouth = self._measure(rgb, face)
        if mouth or not self._adapts:
            self._head, self._denoiser, self.in_view = HeadTracker(rgb, face), Denoiser(), True
        else:
            self._mouth_at = previous
        return mouth

    def _centre_on(self, mouth: Mouth, share: float) -> None:
        stray = self._mouth_at + share * mouth.centre - USUAL_PLACE
        self._mouth_at = USUAL_PLACE + stray * min(1.0, 0.14 / (abs(stray) + 1e-9))

    def _report(self, rgb: Array, time_s: float, mouth: Mouth | None, match: float) -> None:
        if mouth is None:
            self.lips = Lips(time_s)
            return
        self._seen_s, pose = time_s, self.pose
        if time_s - self._scene_s > 0.5:
            self._scene, self._scene_s = (rgb.copy(), pose), time_s
        at = self._mouth_at + mouth.centre
        if self._adapts:
            self._centre_on(mouth, 0.2)
        self._widths.append(mouth.width)
        usual_width = sorted(self._widths)[len(self._widths) * 2 // 3]
        sharpness = min(1.0, abs(pose.axis) / 60)
        self.lips = Lips(
            time_s,
            found=True,
            opening=mouth.opening,
            width=mouth.width,
            rounding=min(1.0, max(0.0, 4 * (1 - mouth.width / usual_width))),
            quality=mouth.clarity * sharpness * min(1.0, (match - 0.4) / 0.45),
            face=pose.outline(0j, 1, 1),
            ellipse=pose.outline(at, mouth.width, mouth.height, mouth.angle_deg),
        )
