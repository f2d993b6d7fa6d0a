"""The paper's lip finder: a fixed threshold on redness, and an ellipse through those pixels."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from lallo.arrays import Array
from lallo.vision.mouth import Mouth
from lallo.vision.segmenter import WINDOW

THRESHOLD = 0.9
_FEWEST_PIXELS = 6

_ENCODED = np.arange(256, dtype=np.float32) / 255
_LINEAR = np.where(_ENCODED <= 0.04045, _ENCODED / 12.92, ((_ENCODED + 0.055) / 1.055) ** 2.4)
"""The light, from 0 to 1, that each 8-bit sRGB value stands for."""


@dataclass(frozen=True)
class RednessThreshold:
    """The fields are the choices that the paper leaves open. Sizes are in pixels of `WINDOW`."""

    linear_light: bool = True
    """Undo the sRGB curve first. Lips' redness is about 0.66 in sRGB, and 0.9 in linear light."""
    columns: int = 36
    rows: int = 22
    """The part searched, 0.37 by 0.22 face widths: it holds an open mouth but not the nostrils."""
    down: int = 3
    """How far the middle of that part is below the middle of `WINDOW`."""

    def find_mouth(self, patch: Array) -> Mouth | None:
        """Fitzgibbon's ellipse through the pixels where R² / (R² + G² + B²) > 0.9.

        `patch` is the view of `WINDOW`: (40, 48, 3) uint8 RGB.
        """
        top, left = (WINDOW.rows - self.rows) // 2 + self.down, (WINDOW.columns - self.columns) // 2
        part = patch[top : top + self.rows, left : left + self.columns]
        squares = (_LINEAR if self.linear_light else _ENCODED)[part] ** 2
        rows, columns = np.nonzero(squares[..., 0] > THRESHOLD * squares.sum(axis=2))
        if len(rows) < _FEWEST_PIXELS or np.ptp(rows) == 0 or np.ptp(columns) == 0:
            return None
        (x, y), (minor, major), angle_deg = cv2.fitEllipseDirect(
            np.column_stack([columns + left, rows + top]).astype(np.float32)
        )
        if not (0 < minor <= major < 2 * WINDOW.columns):
            return None
        width, height = major / WINDOW.pixels_per_face, minor / WINDOW.pixels_per_face
        area = math.pi / 4 * width * height
        return Mouth(WINDOW.point(x, y), width, height, angle_deg - 90, area, clarity=1)
