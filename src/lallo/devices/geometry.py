"""The measures of an iCub's head. An azimuth is positive to the robot's right."""

import math

EAR_SPACING_M = 0.14
SOUND_M_PER_S = 343.0
FOCAL_WIDTHS = 220 / 320
"""The eyes' focal length, in widths of their image."""
CALIBRATED_WIDTH = 320
"""The image width for which iKinGazeCtrl is usually calibrated."""

_LONGEST_PATH = 1.5
"""In ear spacings. Sound goes round the head, so it can take longer than the straight way."""


def azimuth_deg(left_later_s: float, spacing_m: float) -> float | None:
    """asin(delay · c / spacing), from the left ear's delay. None if no direction gives that."""
    sine = left_later_s * SOUND_M_PER_S / spacing_m
    return math.degrees(math.asin(max(-1, min(sine, 1)))) if abs(sine) <= _LONGEST_PATH else None
