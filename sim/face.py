"""A drawn talking face, as the robot's eye camera would see it."""

import cv2
import numpy as np

from lallo.arrays import Array

_SKIN_TONES = np.array([[238, 200, 178], [214, 168, 132], [168, 118, 86], [104, 70, 52]], float)
_HAIR = np.array([[34, 28, 26], [74, 50, 34], [128, 96, 54], [110, 108, 106]], float)
_SPRITE_FACES = (1.7, 2.3)
"""The width and height of the head and shoulders, in face widths."""
_MOUTH_GRID = 4
"""The mouth is painted this much finer than the image, so that it moves by less than a pixel."""


class Face:
    """One person, chosen by the seed. Lengths are in face widths from the middle of the face."""

    def __init__(self, seed: int, size: tuple[int, int] = (320, 240)) -> None:
        rng = np.random.default_rng(seed)
        tone = rng.uniform(0, len(_SKIN_TONES) - 1)
        self._skin = np.array([np.interp(tone, range(4), channel) for channel in _SKIN_TONES.T])
        self._lip = self._skin * [0.88, 0.62, 0.68] * rng.uniform(0.93, 1.05)
        self._hair = _HAIR[rng.integers(1 if tone > 1.5 else len(_HAIR))]
        self._mouth_y = rng.uniform(0.29, 0.33)
        self._mouth_half_width = rng.uniform(0.135, 0.165)
        self._lip_thickness = rng.uniform(0.034, 0.05)
        self._widest_gap = rng.uniform(0.11, 0.14)
        self._face_px = size[1] * rng.uniform(0.4, 0.47)
        columns, rows = (round(self._face_px * side) for side in _SPRITE_FACES)
        self._origin = (columns // 2, round(0.9 * self._face_px))
        y, x = np.mgrid[:rows, :columns].astype(np.float32)
        self._x = (x - self._origin[0]) / self._face_px
        self._y = (y - self._origin[1]) / self._face_px
        self._paint_head(rng)
        self._place = (size[0] // 2, round(0.46 * size[1]))
        self._room = _room(size, rng)
        self._noise = rng.integers(0, 6, (size[1] + 32, size[0], 3), np.uint8)
        self._rng = rng

    def draw(
        self,
        opening: float,
        width: float = 0.5,
        offset: tuple[float, float] = (0.0, 0.0),
        away: float = 0.0,
    ) -> Array:
        """An RGB image, with fresh sensor noise.

        `opening` runs from 0 (shut) to 1 (a wide [a]), `width` from 0 (rounded) to 1 (spread), and
        `away` from 0 (facing the robot) to 1 (the back of the head). `offset` is in face widths.
        """
        sprite = self._sprite.copy()
        self._paint_mouth(sprite, opening, width)
        if away > 0:
            slide = np.array([[1, 0, min(away, 1.0) * 1.1 * self._face_px], [0, 1, 0]])
            turned = cv2.warpAffine(sprite, slide, sprite.shape[1::-1])
            face = cv2.warpAffine(self._skull, slide, sprite.shape[1::-1])
            cv2.copyTo(self._back_of_head, self._skull, sprite)
            cv2.copyTo(turned, np.minimum(face, self._skull), sprite)
        image = self._room.copy()
        rows, columns = image.shape[:2]
        left = self._place[0] + round(offset[0] * self._face_px) - self._origin[0]
        top = self._place[1] + round(offset[1] * self._face_px) - self._origin[1]
        x0, x1 = max(left, 0), min(left + sprite.shape[1], columns)
        y0, y1 = max(top, 0), min(top + sprite.shape[0], rows)
        if x0 < x1 and y0 < y1:
            part = np.s_[y0 - top : y1 - top, x0 - left : x1 - left]
            cv2.copyTo(sprite[part], self._figure[part], image[y0:y1, x0:x1])
        start = self._rng.integers(32)
        return cv2.add(image, self._noise[start : start + rows], image)

    def mouth_px(self, opening: float, width: float = 0.5) -> tuple[complex, float, float, float]:
        """Ground truth for `draw`, in pixels: centre (x + iy), width, outer area and inner area."""
        edges = self._mouth_edges(opening, width)
        lips, aperture = (
            (edges[part] * self._face_px + self._place).astype(np.float32)
            for part in ("lips", "aperture")
        )
        areas = cv2.contourArea(lips), cv2.contourArea(aperture)
        return complex(*lips.mean(axis=0)), float(np.ptp(lips[:, 0])), *areas

    def _oval(self, x: float, y: float, half_x: float, half_y: float, soft: float) -> Array:
        """1 inside and 0 outside, mirrored about the middle of the face."""
        radius = np.hypot((np.abs(self._x) - x) / half_x, (self._y - y) / half_y)
        return np.asarray(np.clip(0.5 + (1 - radius) / soft, 0, 1))

    def _paint_head(self, rng: np.random.Generator) -> None:
        oval, skin = self._oval, self._skin
        eye_x, eye_y = rng.uniform(0.18, 0.2), rng.uniform(-0.13, -0.11)
        hair = oval(0, -0.14, 0.5, 0.6, 0.02)
        shirt = oval(0, 1.4, 0.82, 0.68, 0.02)
        neck = oval(0, 0.6, 0.23, 0.3, 0.05)
        face = oval(0, 0.05, rng.uniform(0.41, 0.44), 0.56, 0.04)
        layers = [
            (shirt, rng.uniform(40, 170, 3)),
            (neck, skin * 0.7),
            (hair, self._hair),
            (face, skin * 0.78),
            (face * oval(0, 0.02, 0.37, 0.53, 0.5), skin * 0.96),
            (0.6 * oval(0.21, 0.09, 0.11, 0.08, 1.5), skin * 1.06),  # cheeks
            (0.8 * oval(eye_x, eye_y - 0.01, 0.12, 0.07, 1.0), skin * 0.58),  # eye sockets
            (0.85 * oval(eye_x + 0.01, eye_y - 0.1, 0.11, 0.02, 0.8), self._hair * 0.8),  # brows
            (oval(eye_x, eye_y - 0.004, 0.074, 0.034, 0.3), skin * 0.25),  # lashes
            (oval(eye_x, eye_y + 0.003, 0.064, 0.024, 0.3), skin * 0.4 + 100),
            (oval(eye_x, eye_y, 0.031, 0.03, 0.3), self._hair * 0.5),  # irises
            (0.5 * oval(0.075, 0.08, 0.03, 0.1, 1.5), skin * 0.72),  # sides of the nose
            (0.8 * oval(0, 0.0, 0.035, 0.15, 1.2), skin * 1.08),
            (0.7 * oval(0, 0.165, 0.1, 0.028, 1.0), skin * 0.62),
            (0.8 * oval(0.048, 0.158, 0.024, 0.013, 0.8), skin * 0.3),  # nostrils
            (0.35 * oval(0, self._mouth_y + 0.1, 0.12, 0.03, 1.5), skin * 0.7),
        ]
        sprite = np.zeros((*self._x.shape, 3), np.float32) + self._hair
        for cover, colour in layers:
            sprite += cover[..., None] * (colour - sprite)
        grain = cv2.GaussianBlur(rng.normal(0, 0.05, self._x.shape), (0, 0), self._face_px / 90)
        light = 1 + grain + rng.uniform(-0.15, 0.15) * self._x
        self._sprite = np.clip(sprite * light[..., None], 0, 255).astype(np.uint8)
        self._back_of_head = np.clip(self._hair * light[..., None], 0, 255).astype(np.uint8)
        self._skull = (np.maximum(hair, face) > 0.5).astype(np.uint8)
        self._figure = self._skull | (np.maximum(shirt, neck) > 0.5)

    def _mouth_edges(self, opening: float, width: float) -> dict[str, Array]:
        """Closed outlines as (points, 2), from the middle of the face."""
        opening, width = min(max(opening, 0.0), 1.3), min(max(width, 0.0), 1.0)
        half_width = self._mouth_half_width * (0.72 + 0.5 * width)
        thickness = self._lip_thickness * (1.25 - 0.5 * width)
        gap = opening * self._widest_gap
        across = np.linspace(-1, 1, 21)
        bulge = 1 - across**2
        corners = self._mouth_y + 0.25 * gap  # the jaw takes the corners down with it
        upper, lower = corners - 0.45 * gap * bulge**0.7, corners + 0.55 * gap * bulge**0.7
        bow = 1 - 0.25 * np.exp(-((across / 0.15) ** 2))
        top, bottom = upper - 0.8 * thickness * bulge * bow, lower + 1.15 * thickness * bulge**0.8
        teeth = np.clip(np.minimum(upper + 0.5 * gap * width, upper.min() + 0.03), upper, lower)
        inner = 0.7 + 0.2 * width

        def between(share: float, above: Array, below: Array) -> Array:
            xs = share * half_width * np.concatenate([across, across[::-1]])
            return np.column_stack([xs, np.concatenate([above, below[::-1]])])

        return {
            "lips": between(1, top, bottom),
            "lower lip": between(1, (upper + lower) / 2, bottom),
            "seam": between(0.95, upper - 0.003, lower + 0.003),
            "aperture": between(inner, upper, lower),
            "teeth": between(0.8 * inner, upper, teeth),
        }

    def _paint_mouth(self, sprite: Array, opening: float, width: float) -> None:
        half_columns, half_rows = round(0.23 * self._face_px), round(0.17 * self._face_px)
        x, y = self._origin[0], self._origin[1] + round((self._mouth_y + 0.04) * self._face_px)
        region = sprite[y - half_rows : y + half_rows, x - half_columns : x + half_columns]
        corner = np.subtract(self._origin, (x - half_columns, y - half_rows)) + 0.5
        fine = cv2.resize(region, None, fx=_MOUTH_GRID, fy=_MOUTH_GRID, interpolation=0)
        colours = {"lips": self._lip * 0.85, "lower lip": self._lip, "seam": self._lip * 0.55}
        if opening > 0.02:
            colours |= {"aperture": np.array([44, 18, 20]), "teeth": self._skin * 0.3 + 125}
        edges = self._mouth_edges(opening, width)
        for part, colour in colours.items():
            outline = _MOUTH_GRID * (corner + self._face_px * edges[part])
            cv2.fillPoly(fine, [outline.astype(np.int32)], colour.tolist())
        region[:] = cv2.resize(fine, region.shape[1::-1], interpolation=cv2.INTER_AREA)


def _room(size: tuple[int, int], rng: np.random.Generator) -> Array:
    """A wall, out of focus."""
    patches = rng.uniform(110, 170, 3) + rng.normal(0, 14, (4, 5, 1))
    wall = cv2.resize(patches, size, interpolation=cv2.INTER_CUBIC)
    return np.asarray(np.clip(wall, 0, 255), np.uint8)
