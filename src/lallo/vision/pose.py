"""Where a face is in an image, and upright views of its parts."""

import cmath
import math
from dataclasses import dataclass

import cv2
import numpy as np

from lallo.arrays import Array
from lallo.vision.lips import Outline


@dataclass(frozen=True)
class Pose:
    """A similarity transform from the face to the image. Points are complex numbers, x + iy.

    On the face, the origin is the centre of the Viola-Jones box and the unit is its width.
    """

    centre: complex
    axis: complex
    """From the left edge of the box to the right one, in pixels."""

    def pixel(self, point: complex) -> complex:
        return self.centre + self.axis * point

    def point(self, pixel: complex) -> complex:
        return (pixel - self.centre) / self.axis

    def moved(self, shift: complex = 0j, turn: complex = 1) -> "Pose":
        """Shifted in the face's own units, then turned and scaled by a complex factor."""
        return Pose(self.pixel(shift), self.axis * turn)

    def outline(self, at: complex, width: float, height: float, angle_deg: float = 0) -> Outline:
        centre, size = self.pixel(at), abs(self.axis)
        roll_deg = math.degrees(cmath.phase(self.axis))
        return Outline(centre.real, centre.imag, width * size, height * size, roll_deg + angle_deg)


@dataclass(frozen=True)
class Window:
    """A small image of part of the face, the same whatever the face's size and roll."""

    columns: int
    rows: int
    pixels_per_face: float

    @property
    def middle(self) -> complex:
        return complex(self.columns - 1, self.rows - 1) / 2

    def point(self, x: float, y: float) -> complex:
        """A pixel of the window, in face widths from its middle."""
        return (complex(x, y) - self.middle) / self.pixels_per_face

    def cut(self, image: Array, pose: Pose, at: complex = 0j) -> Array:
        step = pose.axis / self.pixels_per_face
        # Bilinear sampling skips pixels of a large face. Averaging 2x2 samples lowers the noise.
        fine = 2 if abs(step) > 1.4 else 1
        corner = pose.pixel(at) - step * (self.middle + (1 + 1j) * (1 - 1 / fine) / 2)
        step /= fine
        to_image = np.array(
            [[step.real, -step.imag, corner.real], [step.imag, step.real, corner.imag]]
        )
        view = cv2.warpAffine(
            image,
            to_image,
            (self.columns * fine, self.rows * fine),
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REPLICATE,
        )
        if fine == 1:
            return view
        return cv2.resize(view, (self.columns, self.rows), interpolation=cv2.INTER_AREA)

    def grey(self, rgb: Array, pose: Pose, at: complex = 0j) -> Array:
        return cv2.cvtColor(self.cut(rgb, pose, at), cv2.COLOR_RGB2GRAY)
