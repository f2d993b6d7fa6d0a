"""Stage 1: find faces with the Viola-Jones cascade, a little at a time."""

import cmath
import functools
import math
from collections.abc import Callable, Iterator
from pathlib import Path

import cv2
import numpy as np

from lallo.arrays import Array
from lallo.errors import LalloError
from lallo.vision.pose import Pose, Window

CASCADE_PIXELS = 20
"""The side of the cascade's own window."""

SWEEP = (
    (0.33, 1.0, 0),
    (0.39, 1.0, 0),
    (0.19, 0.32, 0),
    (0.225, 0.32, 0),
    (0.33, 1.0, 25),
    (0.33, 1.0, -25),
    (0.11, 0.18, 0),
)
"""The passes over a whole image: face widths as shares of its shorter side, and roll in degrees.

The second of each upright pair tries the widths that lie between those of the first.
"""

PASS_ORDER = (0, 2, 4, 1, 3, 5, 0, 2, 6, 1, 3, 4, 0, 2, 5, 1, 3, 6)
"""Indices into SWEEP, one for each later search. Large and medium faces each get a third."""

_SWEEP_STEP = 1.39
_NEAR = Window(52, 52, 26)
_EYES_AND_NOSE, _AROUND_EYES = Window(40, 28, 40), Window(48, 40, 40)
_EYES_AT = -0.02j
_GAMMA_TABLE = np.sqrt(255 * np.arange(256)).astype(np.uint8)
"""A gamma of 0.5, which raises the contrast of a dark face beside a bright wall."""


def faces_in_pass(
    rgb: Array, number: int, is_taken: Callable[[Pose], bool] = lambda _: False
) -> Iterator[Pose]:
    """The new faces of one pass of the sweep, largest first."""
    smallest, largest, roll_deg = SWEEP[number]
    rows, columns = rgb.shape[:2]
    face_px = max(smallest * min(rows, columns), CASCADE_PIXELS)
    shrink = CASCADE_PIXELS / face_px
    whole = Window(max(1, round(columns * shrink)), max(1, round(rows * shrink)), CASCADE_PIXELS)
    view = Pose(complex(columns - 1, rows - 1) / 2, cmath.rect(face_px, math.radians(roll_deg)))
    # The scales are far apart and one hit is enough, because a closer look has to confirm it.
    tried: list[Pose] = []
    for hit in _detect(rgb, view, whole, largest / smallest, _SWEEP_STEP, neighbours=0):
        if not is_taken(hit) and all(abs(place.point(hit.centre)) > 0.15 for place in tried):
            face = face_near(rgb, hit)
            tried.append(face or hit)
            if face and not is_taken(face):
                yield face


def face_near(rgb: Array, expected: Pose) -> Pose | None:
    """The face within half a width of the expected one, and of about its size."""
    face = expected
    # The cascade averages its hits, and an off-centre window cuts some off. So centre, and repeat.
    for _ in range(2):
        faces = _detect(rgb, face, _NEAR, 1.9, scale_step=1.08, neighbours=2)
        if not faces:
            break
        face = faces[0]
    return None if face is expected else _upright(rgb, face)


def _detect(
    rgb: Array, view: Pose, window: Window, size_ratio: float, scale_step: float, neighbours: int
) -> list[Pose]:
    grey = window.cut(rgb, view, grey=True)
    # The cascade skips flat windows, which in dim light would be all of them.
    if np.ptp(grey) > 12:
        grey = cv2.LUT(cv2.normalize(grey, grey, 0, 255, cv2.NORM_MINMAX), _GAMMA_TABLE)
    largest = round(CASCADE_PIXELS * size_ratio)
    boxes = _cascade().detectMultiScale(grey, scale_step, neighbours, maxSize=(largest, largest))
    return [
        view.moved(window.point(x + (w - 1) / 2, y + (h - 1) / 2), w / window.pixels_per_face)
        for x, y, w, h in sorted(np.reshape(boxes, (-1, 4)).tolist(), key=lambda box: -box[2])
    ]


def _upright(rgb: Array, face: Pose) -> Pose:
    """The cascade gives no roll: turn and centre the box until the face is most symmetrical."""
    slack, per_face = 4, _AROUND_EYES.pixels_per_face
    around = _AROUND_EYES.cut(rgb, face, _EYES_AT, grey=True).astype(np.float32)
    detail = around - cv2.blur(around, (7, 7))  # light from one side is not symmetrical

    def symmetry(roll_deg: float) -> tuple[float, Pose]:
        turn = cmath.rect(1, math.radians(roll_deg))
        view = _EYES_AND_NOSE.cut(detail, Pose(_AROUND_EYES.middle, turn * per_face))
        mirrored = cv2.flip(view[:, slack:-slack], 1)
        scores = cv2.matchTemplate(view, mirrored, cv2.TM_CCOEFF_NORMED)[0]
        shift = (int(scores.argmax()) - slack) / 2 / per_face
        return float(scores.max()), face.moved(shift * turn, turn)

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
