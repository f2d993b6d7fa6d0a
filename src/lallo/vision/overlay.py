"""The camera's image with what the tracker saw drawn on it."""

import cv2
import numpy as np

from lallo.arrays import Array
from lallo.msgs.lips import Lips, Outline

_FACE, _LIPS, _LOST = (80, 170, 255), (90, 255, 120), (255, 200, 60)


def draw(rgb: Array, lips: Lips) -> Array:
    """A copy of the image with the face box, the lips' ellipse and a line of measures."""
    image = np.array(rgb, order="C")
    scale = max(1.0, min(image.shape[:2]) / 300)
    pen = round(scale)
    if lips.found:
        corners = cv2.boxPoints(_rotated(lips.face)).round().astype(np.int32)
        cv2.polylines(image, [corners], True, _FACE, pen, cv2.LINE_AA)
        cv2.ellipse(image, _rotated(lips.ellipse), _LIPS, pen, cv2.LINE_AA)
    measures = f"open {lips.opening:.3f}  round {lips.rounding:.1f}  quality {lips.quality:.1f}"
    text, colour = (measures, _LIPS) if lips.found else ("no face", _LOST)
    image[: round(18 * scale)] //= 3
    corner = (round(5 * scale), round(13 * scale))
    cv2.putText(
        image, text, corner, cv2.FONT_HERSHEY_SIMPLEX, 0.4 * scale, colour, pen, cv2.LINE_AA
    )
    return image


def _rotated(outline: Outline) -> tuple[tuple[float, float], tuple[float, float], float]:
    return (outline.x, outline.y), (outline.width, outline.height), outline.angle_deg
