"""Stage 4: fit an ellipse to the lip pixels."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from lallo.arrays import Array
from lallo.vision.segmenter import MASKS, WINDOW, Segmenter

USUAL_PLACE = 0.3j
"""From the middle of the Viola-Jones box to the mouth: 0.3 ± 0.07 face widths down."""


@dataclass(frozen=True)
class Mouth:
    """The lips' ellipse in face widths, from the middle of the window."""

    centre: complex
    width: float
    height: float
    angle_deg: float
    opening: float
    """The area of the mouth opening over that of the face box."""
    clarity: float
    """From 0 to 1: how sure the segmenter is of a mouth, and of that area."""


def find_mouth(patch: Array, segmenter: Segmenter) -> Mouth | None:
    """The ellipse with the same moments as the lips, and the area between them."""
    red, green, _ = cv2.split(patch)
    if cv2.norm(red, green, cv2.NORM_L1) < 0.5 * WINDOW.rows * WINDOW.columns:
        return None  # black, white or grey: there is no redness to go by
    segments = segmenter(patch)
    # Faint pixels far from the lips would weigh heavily in the second moments.
    moments = cv2.moments(np.maximum(segments.lips - 0.02, 0))
    if segments.presence < 0 or moments["m00"] < 4:
        return None
    xx, xy, yy = (moments[name] / moments["m00"] for name in ("mu20", "mu11", "mu02"))
    # Rounded lips are nearly a circle, whose angle is undefined: the + 1 biases the tilt to 0.
    tilt = math.atan2(2 * xy, abs(xx - yy) + 1) / 2
    lean = xy * math.tan(tilt)
    opening = float(segments.aperture.sum()) / MASKS.pixels_per_face**2
    relative_error = segments.error / (0.004 + 0.2 * opening)
    return Mouth(
        centre=MASKS.point(moments["m10"] / moments["m00"], moments["m01"] / moments["m00"]),
        width=4 * math.sqrt(xx + lean) / MASKS.pixels_per_face,
        height=4 * math.sqrt(max(yy - lean, 0)) / MASKS.pixels_per_face,
        angle_deg=math.degrees(tilt),
        opening=opening,
        clarity=math.tanh(segments.presence / 2) / (1 + relative_error**2),
    )
