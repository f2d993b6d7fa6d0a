"""Stage 1: find faces with the Viola-Jones cascade, a little at a time."""

import cmath
import functools
import math
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from lallo.arrays import Array
from lallo.errors import LalloError
from lallo.vision.pose import Pose, Window

CASCADE_PIXELS = 20
"""The side of the cascade's own window."""

SWEEP = ((0.3, 1.0, 0), (0.17, 0.34, 0), (0.3, 1.0, 25), (0.3, 1.0, -25), (0.1, 0.19, 0))
"""The passes over a whole image: face widths as shares of its shorter side, and roll in degrees."""

_NEAR = Window(52, 52, 26)
_EYES_AND_NOSE = Window(40, 28, 40)


def faces_in_pass(rgb: Array, number: int) -> Iterator[Pose]:
    """The faces of one pass of the sweep, largest first."""
    smallest, largest, roll_deg = SWEEP[number]
    rows, columns = rgb.shape[:2]
    face_px = max(smallest * min(rows, columns), CASCADE_PIXELS)
    shrink = CASCADE_PIXELS / face_px
    whole = Window(max(1, round(columns * shrink)), max(1, round(rows * shrink)), CASCADE_PIXELS)
    view = Pose(complex(columns - 1, rows - 1) / 2, cmath.rect(face_px, math.radians(roll_deg)))
    # One hit is enough here, because a closer look has to confirm it.
    for rough in _detect(rgb, view, whole, largest / smallest, scale_step=1.15, neighbours=1):
        if face := face_near(rgb, rough):
            yield face


def face_near(rgb: Array, expected: Pose) -> Pose | None:
    """The face within half a width of the expected one, and of about its size."""
    faces = _detect(rgb, expected, _NEAR, 1.9, scale_step=1.08, neighbours=2)
    return _upright(rgb, faces[0]) if faces else None


def _detect(
    rgb: Array, view: Pose, window: Window, size_ratio: float, scale_step: float, neighbours: int
) -> list[Pose]:
    grey = window.grey(rgb, view)
    # The cascade skips flat windows, which in dim light would be all of them.
    grey = cv2.normalize(grey, grey, 0, 255, cv2.NORM_MINMAX) if np.ptp(grey) > 12 else grey
    largest = round(CASCADE_PIXELS * size_ratio)
    boxes = _cascade().detectMultiScale(grey, scale_step, neighbours, maxSize=(largest, largest))
    return [
        view.moved(window.point(x + (w - 1) / 2, y + (h - 1) / 2), w / window.pixels_per_face)
        for x, y, w, h in sorted(np.reshape(boxes, (-1, 4)).tolist(), key=lambda box: -box[2])
    ]


def _upright(rgb: Array, face: Pose) -> Pose:
    """The cascade gives no roll: turn and centre the box until the face is most symmetrical."""
    slack = 4

    def symmetry(roll_deg: float) -> tuple[float, Pose]:
        turned = face.moved(turn=cmath.rect(1, math.radians(roll_deg)))
        grey = _EYES_AND_NOSE.grey(rgb, turned, -0.02j).astype(np.float32)
        detail = grey - cv2.blur(grey, (7, 7))  # light from one side is not symmetrical
        mirrored = cv2.flip(detail[:, slack:-slack], 1)
        scores = cv2.matchTemplate(detail, mirrored, cv2.TM_CCOEFF_NORMED)[0]
        shift = (int(scores.argmax()) - slack) / 2 / _EYES_AND_NOSE.pixels_per_face
        return float(scores.max()), turned.moved(shift)

    return max((symmetry(roll) for roll in range(-16, 17, 4)), key=lambda tried: tried[0])[1]


@functools.cache
def _cascade() -> "cv2.CascadeClassifier":
    path = Path(cv2.__file__).parent / "data" / "haarcascade_frontalface_alt2.xml"
    if not (hasattr(cv2, "CascadeClassifier") and path.exists()):
        raise LalloError(
            f"OpenCV {cv2.__version__} comes without the Viola-Jones cascade. "
            "Run: pip install 'opencv-python-headless>=4.13,<5'."
        )
    return cv2.CascadeClassifier(str(path))
