"""Clips of real talking faces with reference tracks, and harder views of them."""

import csv
import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from lallo.arrays import Array
from lallo.errors import LalloError
from lallo.files.video import stream_video

FRAME_S = 0.04
VIEWS = ("as recorded", "small", "small, swaying", "small, dim")
"""The small views are 320x240, with the face 60 pixels wide and sensor noise."""


@dataclass(frozen=True)
class Clip:
    video: Path
    speaker: str
    corpus: str
    reference: Array
    """One record a frame, model-labelled by MediaPipe Face Mesh, in pixels."""


def read_clips(folder: Path) -> list[Clip]:
    """The clips of every `*/manifest.csv` under the folder."""
    clips = []
    for manifest in sorted(folder.glob("*/manifest.csv")):
        corpus = manifest.parent
        for row in csv.DictReader(manifest.read_text("utf-8-sig").splitlines()):
            reference = np.genfromtxt(corpus / row["reference"], delimiter=",", names=True)
            clips.append(Clip(corpus / row["file"], row["speaker"], corpus.name, reference))
    if not clips:
        raise LalloError(f"{folder}: no */manifest.csv of face clips. Check the data folder.")
    return clips


def view_of(clip: Clip, view: str, rng: np.random.Generator) -> Iterator[tuple[float, Array]]:
    """Swaying is ±0.4 face widths, ±8° of roll and ±15% of scale. Dim is half the brightness."""
    phases = rng.uniform(0, 2 * math.pi, 4)
    for time_s, rgb in stream_video(clip.video):
        if view == "as recorded":
            yield time_s, rgb
            continue
        sway = np.sin(2 * math.pi * np.array([0.5, 0.3, 0.4, 0.25]) * time_s + phases)
        image, _ = framed(clip, rgb, (320, 240), 60, sway * ("swaying" in view))
        gain, noise = (0.5, 5) if "dim" in view else (1, 3)
        noisy = gain * image + noise * rng.standard_normal(image.shape, np.float32)
        yield time_s, np.clip(noisy + 0.5, 0, 255).astype(np.uint8)


def framed(
    clip: Clip, rgb: Array, size: tuple[int, int], face_px: float, sway: Array | None = None
) -> tuple[Array, Array]:
    """The frame as another camera would see it, and the 2x3 map from its pixels to the new ones.

    `sway` is x, y, roll and scale, each from -1 to 1.
    """
    x, y, roll, zoom = (0, 0, 0, 0) if sway is None else sway
    box = clip.reference[0]
    centre = np.array([box["face_x"] + box["face_w"] / 2, box["face_y"] + box["face_h"] / 2])
    scale = face_px / box["face_w"]
    shrink = min(scale, 1.0)  # average the pixels first, as a coarser sensor would
    rgb = cv2.resize(rgb, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
    centre *= shrink
    move = cv2.getRotationMatrix2D(centre.tolist(), 8 * roll, scale / shrink * (1 + 0.15 * zoom))
    move[:, 2] += np.array(size) / 2 - centre + face_px * np.array([0.4 * x, 0.2 * y])
    image = cv2.warpAffine(rgb, move, size, borderMode=cv2.BORDER_REPLICATE)
    return image, move * np.array([shrink, shrink, 1])
