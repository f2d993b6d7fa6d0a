"""Where a face is in an image, and upright views of its parts."""

import cmath
import math
from dataclasses import dataclass

import cv2
import numpy as np

from lallo.arrays import Array
from lallo.msgs.lips import Outline

_LONGEST_STEP = 1.8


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

    def overlaps(self, other: "Pose") -> bool:
        """Whether the two are too near to be two people's faces."""
        return abs(self.centre - other.centre) < 0.6 * max(abs(self.axis), abs(other.axis))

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

    def cut(self, image: Array, pose: Pose, at: complex = 0j, *, grey: bool = False) -> Array:
        """The view centred on a point of the face. `grey` converts an RGB image on the way."""
        step, centre = pose.axis / self.pixels_per_face, pose.pixel(at)
        columns, rows = self.columns + 2, self.rows + 2
        cosine, sine = abs(step.real), abs(step.imag)
        across = _span(centre.real, cosine * columns + sine * rows, image.shape[1])
        down = _span(centre.imag, sine * columns + cosine * rows, image.shape[0])
        part = image[down, across]
        if grey:
            part = cv2.cvtColor(part, cv2.COLOR_RGB2GRAY)
        corner = centre - step * self.middle - complex(across.start, down.start)
        # Bilinear sampling alone would skip pixels of a large face, and keep all their noise.
        while abs(step) > _LONGEST_STEP and min(part.shape[:2]) > 1:
            part = cv2.resize(part, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
            step, corner = step / 2, (corner - 0.5 - 0.5j) / 2
        to_part = np.array(
            [[step.real, -step.imag, corner.real], [step.imag, step.real, corner.imag]]
        )
        return warp(part, to_part, (self.columns, self.rows))


def warp(image: Array, to_image: Array, size: tuple[int, int]) -> Array:
    """A view of `size` columns and rows, from the 2x3 map of its pixels to the image's."""
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(image, to_image, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)


def _span(centre: float, length: float, size: int) -> slice:
    """The pixels of a row or column that cover that length. Beyond its end, the nearest one."""
    first = min(max(int(centre - length / 2) - 1, 0), size - 1)
    return slice(first, max(int(centre + length / 2) + 2, first + 1))
