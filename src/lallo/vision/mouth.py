"""Stages 3 and 4: find the lip pixels by their redness, and fit an ellipse."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from lallo.arrays import Array
from lallo.vision.pose import Window

WINDOW = Window(48, 40, 76)
USUAL_PLACE = 0.32j
"""Where the mouth lies in the Viola-Jones box, give or take 0.07."""


@dataclass(frozen=True)
class Mouth:
    """The lips' ellipse in face widths, from the middle of the window."""

    centre: complex
    width: float
    height: float
    angle_deg: float
    opening: float
    clarity: float


def paper_mouth(patch: Array) -> Mouth | None:
    """The paper's method: an ellipse fitted to every pixel whose redness is above 0.9."""
    squares = patch.astype(np.float32) ** 2
    rows, columns = np.nonzero(squares[..., 0] > 0.9 * squares.sum(axis=2))
    if len(rows) < 6 or np.ptp(rows) == 0 or np.ptp(columns) == 0:
        return None
    (x, y), (across, along), angle_deg = cv2.fitEllipseDirect(
        np.column_stack([columns, rows]).astype(np.float32)
    )
    if not (0 < across <= along < 2 * WINDOW.columns):
        return None
    width, height = along / WINDOW.pixels_per_face, across / WINDOW.pixels_per_face
    return Mouth(WINDOW.point(x, y), width, height, angle_deg - 90, math.pi / 4 * width * height, 1)


def find_mouth(patch: Array) -> Mouth | None:
    p = cv2.GaussianBlur(patch.astype(np.float32), (0, 0), 0.6) + 1
    v = p[..., 0] / (p[..., 0] + p[..., 1])
    d = np.percentile(v[12:28, 13:35], 88) - np.median(v)
    if d < 0.003:
        return None
    edges = cv2.blur(np.abs(np.gradient(p[..., 1], axis=0)), (3, 3)) / np.median(p[..., 1])
    y, x = np.mgrid[-19.5:20, -23.5:24]
    q = (x / 16) ** 2 + (y / np.where(y < 0, 9, 13)) ** 2
    points = cv2.findNonZero(
        np.uint8((v - np.percentile(v, 40)) / d + 2 * edges > 0.5 + 0.4 * q * q)
    )
    if points is None:
        return None
    m = cv2.moments(cv2.convexHull(points))
    if m["m00"] < 10:
        return None
    w, h = (4 * math.sqrt(m[k] / m["m00"]) / 76 for k in ("mu20", "mu02"))
    centre = WINDOW.point(m["m10"] / m["m00"], m["m01"] / m["m00"])
    return Mouth(centre, w, h, 0, max(0, math.pi / 4 * w * h - 0.03), 1)
