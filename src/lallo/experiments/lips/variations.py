"""Data augmentation for the lip segmenter: pose, lip shape, facial hair, light and camera."""

import cmath
import math

import cv2
import numpy as np

from lallo.arrays import Array
from lallo.experiments.lips.examples import SOURCE, Example
from lallo.vision.segmenter import WINDOW

_PIXELS_PER_FACE = 88
"""Before a mouth is resized. On average that enlarges it to about the scale of `WINDOW`."""

_GRID = np.mgrid[: WINDOW.rows, : WINDOW.columns].astype(np.float32)
_X, _Y = _GRID[1] - WINDOW.middle.real, _GRID[0] - WINDOW.middle.imag


def varied(example: Example, rng: np.random.Generator) -> tuple[Array, Array]:
    """A patch, and its truth in `WINDOW`: x, y, width, height, angle, inner area, presence."""
    scale = math.exp(rng.normal(0.06, 0.12))
    wide, tall = scale * math.exp(rng.normal(0.04, 0.1)), scale * math.exp(rng.normal(0, 0.12))
    angle, (x0, y0) = rng.normal(0, 0.08), rng.normal(0, 1, 2) * rng.choice([1.2, 3.5])
    turned = (_X - x0 + 1j * (_Y - y0)) * cmath.rect(1, -angle)
    # Shears and bends keep areas as they are, and turn a mouth into a smile or a sneer.
    x = (turned.real + rng.normal(0, 0.08) * turned.imag) / wide
    y = (turned.imag + rng.normal(0, 0.005) * (np.minimum(x**2, 500) - 60)) / tall
    width = example.width * _PIXELS_PER_FACE
    inner, outer = np.array([example.inner_area, example.outer_area]) * _PIXELS_PER_FACE**2
    # Read sentences never open the mouth as wide as a held [a]: stretch some between the lips.
    half_gap = 0.75 * inner / width
    stretch = rng.uniform(1, 2.2) if 1.8 < half_gap < 4 and rng.random() < 0.25 else 1
    profile = np.maximum(1 - (2 * x / width) ** 2, 0)
    reach = half_gap * profile
    source_y = y - (stretch - 1) * np.clip(y / stretch, -reach, reach)
    # Fuller and thinner lips around the same gap. The pixel next to the gap is left alone.
    fullness = math.exp(rng.normal(0.05, 0.25))
    flesh = max(0.75 * (outer - inner) / width - 1, 0)
    beyond = np.clip((np.abs(source_y) - reach - 1) / fullness, 0, flesh * profile)
    source_y -= (fullness - 1) * np.sign(source_y) * beyond
    outer += (stretch - 1) * inner + (fullness - 1) * flesh * width / 0.75
    inner *= stretch
    step = SOURCE.pixels_per_face / _PIXELS_PER_FACE
    across = step * x * rng.choice([-1, 1])
    down = step * source_y
    present = rng.random() > 0.08
    elsewhere = not present and rng.random() < 0.5
    if elsewhere:
        far = cmath.rect(rng.uniform(42, 60), rng.uniform(0, 2 * math.pi))
        across, down = across + far.real, down + far.imag
    xs, ys = ((offset + SOURCE.middle.real).astype(np.float32) for offset in (across, down))
    patch = cv2.remap(example.image, xs, ys, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)

    height = outer / (math.pi / 4 * width)
    radius = np.hypot(2 * x / width, 2 * y / height).astype(np.float32)
    image = _another_person(patch.astype(np.float32) / 255, radius, y.astype(np.float32), rng)
    if rng.random() < 0.25:
        image = _with_thin_moustache(image, radius, x / width, y + height / 2, rng)
    if rng.random() < 0.4:
        image = _lit_from_above(image, radius, y, stretch * reach, rng)
    if not present and not elsewhere:
        edge = rng.normal(0, 0.3) * _X + y + height / 2 + rng.uniform(1, 14)
        colour = image.mean(axis=(0, 1)) * rng.uniform(0.5, 1.3) if rng.random() < 0.5 else None
        cover = (rng.random(3) if colour is None else colour) * (1 + 0.1 * _blotches(rng, 6, 3))
        if rng.random() < 0.4:  # a patterned scarf or mask
            cells = rng.integers(4, 40, 2).tolist()
            pattern = np.dstack([_blotches(rng, *cells) for _ in range(rng.choice([1, 3]))])
            cover = np.clip(cover + rng.uniform(0, 0.25) * pattern, 0.02, 1)
        image += np.clip(edge, 0, 1)[..., None] * (cover - image)
    truth = [x0, y0, width * wide, height * tall, angle, inner * wide * tall, present]
    return _another_camera(image, rng), np.array(truth, np.float32)


def _another_person(image: Array, radius: Array, y: Array, rng: np.random.Generator) -> Array:
    """`radius` is 1 on the outer edge of the lips."""
    skin = np.clip((radius - rng.uniform(0.85, 1.3)) * 3, 0, 1)[..., None]
    if rng.random() < 0.35:  # a beard, a moustache or both
        top = rng.uniform(-15, -8) if rng.random() < 0.8 else 4
        bottom = 40 if top > 0 or rng.random() < 0.7 else rng.uniform(-2, 4)
        region = np.clip((y - top) / 3, 0, 1) * np.clip((bottom - y) / 3, 0, 1)
        hairs = 1 + 0.25 * _blotches(rng, 30, 14) + 0.2 * _blotches(rng, 6, 5)
        cover = np.clip(skin * region[..., None] * hairs * rng.uniform(0.3, 1), 0, 1)
        hair = rng.uniform(0.1, 0.7) ** 2 * rng.uniform([1, 0.85, 0.7], [1.2, 0.95, 0.9])
        image = image + cover * (hair * hairs - image)
    if rng.random() < 0.3:  # darker skin and lips around teeth that stay white
        grey, redness = image[..., 1], image[..., 0] / (image[..., 1] + 0.02)
        pale = np.clip((np.median(redness) - redness) * 8 + 0.5, 0, 1)
        teeth = (
            pale * np.clip((0.75 - radius) * 5, 0, 1) * np.clip(3 * grey / grey.mean() - 1.5, 0, 1)
        )
        image = image * (1 - rng.uniform(0.2, 0.65) * (1 - teeth[..., None]))
    if rng.random() < 0.35:  # lips with the hue of the skin, often the upper one alone
        upper = np.clip(0.5 - y / 2, 0, 1) if rng.random() < 0.6 else 1
        cover = (np.clip((1.3 - radius) * 3, 0, 1) * upper * rng.uniform(0.5, 1))[..., None]
        hue = image.mean(axis=(0, 1)) / image.mean()
        image = image + cover * (image.mean(axis=2, keepdims=True) * hue - image)
    if rng.random() < 0.3:  # lips that are lighter or darker towards their wet edge
        ring = np.exp(-(((radius - 0.7) * 4) ** 2)) * (y * rng.choice([-1, 1]) > 0)
        image = image * np.exp(rng.normal(0, 0.2) * ring)[..., None]
    if rng.random() < 0.5:  # paler, darker or painted lips
        tint = np.exp(rng.normal(0, 0.12) + rng.normal(0, 0.1) * np.array([0.5, -1, -0.7]))
        image = image * (1 + np.clip((1.1 - radius) * 4, 0, 1)[..., None] * (tint - 1))
    return image.astype(np.float32)


def _with_thin_moustache(
    image: Array, radius: Array, x: Array, y: Array, rng: np.random.Generator
) -> Array:
    """A dark arch that could pass for a gap. `x` is in mouth widths, `y` from the lips' top."""
    arch = rng.uniform(0, 24) * x**2 - rng.uniform(1, 5)
    hair = np.exp(-(((y - arch) / rng.uniform(1.5, 3.5)) ** 2) - (x / rng.uniform(0.5, 0.8)) ** 6)
    cover = (hair * np.clip((radius - 1) * 4, 0, 1))[..., None] * rng.uniform(0.4, 1)
    colour = rng.uniform(0.15, 0.5) * image.mean(axis=2, keepdims=True) * [1.15, 1, 0.85]
    return np.asarray(image + cover * (colour - image), np.float32)


def _lit_from_above(
    image: Array, radius: Array, y: Array, half_gap: Array, rng: np.random.Generator
) -> Array:
    """GRID is lit from the front. A ceiling light shades the upper lip and blackens the cavity."""
    upper_lip = np.clip((1.1 - radius) * 4, 0, 1) * np.clip(-y, 0, 1)
    inside = np.clip(half_gap - np.abs(y) + 0.5, 0, 1) * np.clip(half_gap - 0.5, 0, 1)
    dull = np.clip(2.5 - 2 * image[..., 1] / image[..., 1].mean(), 0, 1)
    cavity = inside * (dull if rng.random() < 0.7 else 1)
    light = (1 - rng.uniform(0, 0.35) * upper_lip) * (1 - rng.uniform(0, 0.8) * cavity)
    return np.asarray(image * light[..., None], np.float32)


def _another_camera(image: Array, rng: np.random.Generator) -> Array:
    grey = image @ np.full((3, 1), 1 / 3, np.float32)
    image = grey + (image - grey) * rng.uniform(0.45, 1.4)
    image *= np.exp(rng.uniform(0, 0.25) * _blotches(rng, 3, 3))
    image = np.maximum(image, 1e-3) ** np.float32(math.exp(rng.normal(0, 0.25)))
    brightness = 20 * 9 ** rng.random() ** 0.7 / image.mean()
    image *= (brightness * np.exp(rng.normal(0, 0.1, 3))).astype(np.float32)
    size = image.shape[1::-1]
    shrink = min(1.0, rng.uniform(0.5, 1.3))
    image += rng.uniform(-1, 1.2) * (image - cv2.GaussianBlur(image, (3, 3), 0.8))
    image = cv2.resize(image, None, fx=shrink, fy=shrink)
    image += 5.5 * rng.random() ** 1.5 * rng.standard_normal(image.shape, np.float32)
    return np.asarray(np.clip(cv2.resize(image, size), 0, 255), np.uint8)


def _blotches(rng: np.random.Generator, columns: int, rows: int) -> Array:
    coarse = rng.standard_normal((rows, columns), np.float32)
    return cv2.resize(coarse, (WINDOW.columns, WINDOW.rows))[..., None]
