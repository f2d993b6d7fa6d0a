"""Stage 2: follow the head with Lucas-Kanade flow on Harris points."""

import cmath
import math

import cv2
import numpy as np

from lallo.arrays import Array
from lallo.vision.pose import Pose, Window, warp

_UPPER_FACE = Window(56, 44, 60)
_UPPER_FACE_AT = -0.06j
_FEWEST_POINTS = 5

GOOD_MATCH = 0.8
"""Below this correlation with its first view, the face is detected afresh."""

# The search for a lost head: its eyes and nose, coarsely, up to a face's width from their place.
_TEMPLATE, _SEARCHED, _SURROUNDINGS = Window(15, 12, 20), Window(54, 36, 20), Window(72, 54, 20)
_SCALES_AND_ROLLS = [
    cmath.rect(scale, roll) for scale in (0.84, 1, 1.19) for roll in (-0.2, 0, 0.2)
]


class HeadTracker:
    """The eyes and nose as they looked when the face was detected.

    Every image is matched to that one view and not to the image before, so errors cannot add up.
    """

    def __init__(self, rgb: Array, pose: Pose) -> None:
        self.pose = pose
        self._velocity = 0j
        self._view = _view(rgb, pose)
        self._unit_view = _unit(self._view)
        self._template = _TEMPLATE.cut(rgb, pose, _UPPER_FACE_AT, grey=True)
        inside = np.zeros_like(self._view)
        inside[5:-4, 6:-6] = 1
        corners = cv2.goodFeaturesToTrack(
            self._view, 16, 0.001, 5, mask=inside, useHarrisDetector=True
        )
        self._points = np.zeros((0, 1, 2), np.float32) if corners is None else corners

    def follow(self, rgb: Array) -> float:
        """Move `pose` to this image. Returns the correlation with the first view, 0 if lost."""
        match, pose = self._align(rgb, Pose(self.pose.centre + self._velocity, self.pose.axis))
        self._velocity = 0.7 * (pose.centre - self.pose.centre) if match else 0j
        self.pose = pose if match else self.pose
        return match

    def search(self, rgb: Array) -> Pose | None:
        """Find a lost head by template matching: the cascade misses some faces for seconds."""
        surroundings = _SURROUNDINGS.cut(rgb, self.pose, _UPPER_FACE_AT, grey=True)

        def best_place(turn: complex) -> tuple[float, Pose]:
            turned = Pose(_SURROUNDINGS.middle, turn * _SURROUNDINGS.pixels_per_face)
            view = _SEARCHED.cut(surroundings, turned)
            scores = cv2.matchTemplate(view, self._template, cv2.TM_CCOEFF_NORMED)
            _, score, _, (x, y) = cv2.minMaxLoc(scores)
            at = _SEARCHED.point(x + _TEMPLATE.middle.real, y + _TEMPLATE.middle.imag)
            return score, self.pose.moved(_UPPER_FACE_AT + turn * (at - _UPPER_FACE_AT), turn)

        _, pose = max(map(best_place, _SCALES_AND_ROLLS), key=lambda tried: tried[0])
        match, pose = self._align(rgb, pose)
        return pose if match >= GOOD_MATCH else None

    def _align(self, rgb: Array, expected: Pose) -> tuple[float, Pose]:
        """The correlation with the first view, 0 if there is no match, and the better pose."""
        if len(self._points) < _FEWEST_POINTS:
            return 0.0, expected
        view = _view(rgb, expected)
        points, tracked, _ = cv2.calcOpticalFlowPyrLK(
            self._view,
            view,
            self._points,
            self._points.copy(),
            winSize=(8, 8),
            maxLevel=2,
            criteria=(cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 6, 0.05),
        )
        kept = tracked[:, 0] == 1
        if np.count_nonzero(kept) < _FEWEST_POINTS:
            return 0.0, expected
        motion, _ = cv2.estimateAffinePartial2D(
            self._points[kept], points[kept], ransacReprojThreshold=1.2, maxIters=30, refineIters=2
        )
        if motion is None:
            return 0.0, expected
        turn = complex(motion[0, 0], motion[1, 0])
        if abs(turn - 1) > 0.25:
            return 0.0, expected
        aligned = warp(view, motion, (_UPPER_FACE.columns, _UPPER_FACE.rows))
        match = float(_unit(aligned) @ self._unit_view)
        if match < 0.5:
            return 0.0, expected
        middle = turn * _UPPER_FACE.middle + complex(motion[0, 2], motion[1, 2])
        shift = _UPPER_FACE.point(middle.real, middle.imag) + (1 - turn) * _UPPER_FACE_AT
        return match, expected.moved(shift, turn)


def _view(rgb: Array, pose: Pose) -> Array:
    """With a fixed mean and contrast, since the flow assumes that brightness is constant."""
    grey = _UPPER_FACE.cut(rgb, pose, _UPPER_FACE_AT, grey=True)
    # Divide by the mean of 21 x 7 pixels, which removes a flickering lamp's horizontal bands.
    grey = cv2.divide(cv2.GaussianBlur(grey, (3, 3), 0), cv2.blur(grey, (21, 7)), scale=128)
    mean, spread = cv2.meanStdDev(grey[4:-4, 8:-8])
    gain = 40 / max(spread.item(), 1.0)
    return cv2.addWeighted(grey, gain, grey, 0, 128 - gain * mean.item())


def _unit(view: Array) -> Array:
    """The middle of a view as a vector, scaled so that the product of two is their correlation."""
    middle = view[4:-4, 6:-6]
    mean, spread = cv2.meanStdDev(middle)
    gain = 1 / (spread.item() * math.sqrt(middle.size) + 1e-3)
    return cv2.addWeighted(middle, gain, middle, 0, -gain * mean.item(), dtype=cv2.CV_32F).ravel()
