"""Stage 3: which pixels are lip, from their redness and that of their neighbours.

No threshold on redness alone separates lips from skin across people and lights, and teeth and
tongue are not told from lips by it at all. So a small stack of learned filters does the scoring.
"""

import functools
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.resources import files

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from safetensors.numpy import load

from lallo.arrays import Array
from lallo.vision.pose import Window

WINDOW = Window(48, 40, 88)
MASKS = Window(24, 20, 44)
"""The same view as `WINDOW`, at the resolution of the result."""

LAYERS = ((12, 2, 1), (24, 2, 1), (24, 1, 1), (24, 1, 2), (24, 1, 1))
"""3x3 filters: channels, stride, dilation. Each cell of the last scores 2x2 pixels of `MASKS`."""

WEIGHTS_FILE = files("lallo.vision") / "segmenter.safetensors"
USUAL_ERROR = 0.002
"""The unit of the segmenter's estimate of its own error in the opening."""

_LOG = np.log(np.arange(256, dtype=np.float32) + 12)


@dataclass(frozen=True)
class Segments:
    lips: Array
    """For each pixel of `MASKS`, the share of it that is inside the outer edge of the lips."""
    aperture: Array
    """Likewise for the inner edge."""
    presence: float
    """The log odds that a mouth is in view."""
    error: float
    """The expected error of the aperture's area, in face boxes."""


def features(patch: Array) -> Array:
    """Redness and brightness relative to this person's skin in this light: (rows, columns, 2).

    Redness is log R/G, so a colour cast only adds a constant, and the patch's mean removes it.
    """
    logs = cv2.LUT(patch, _LOG)
    grey = cv2.cvtColor(patch, cv2.COLOR_RGB2GRAY).astype(np.float32)
    # Video keeps colour at half resolution, so the finest detail of redness is mostly noise.
    redness = cv2.GaussianBlur(logs[..., 0] - logs[..., 1], (5, 5), 0.9)
    channels = []
    for channel, least_spread in ((redness, 0.02), (grey, 2.0)):
        mean, spread = cv2.meanStdDev(channel)
        channels.append((channel - mean.item()) * (1 / (spread.item() + least_spread)))
    return cv2.merge(channels)


class Segmenter:
    def __init__(self, weights: Mapping[str, Array]) -> None:
        """`weights` are those of torch's convolutions: `0.weight`, `0.bias` and so on."""
        self._filters = []
        for layer in range(len(LAYERS) + 1):
            kernel = weights[f"{layer}.weight"].astype(np.float32)
            matrix = kernel.transpose(2, 3, 1, 0).reshape(-1, len(kernel))
            self._filters.append((matrix, weights[f"{layer}.bias"].astype(np.float32)))
        self._neighbours = []
        rows, columns = WINDOW.rows, WINDOW.columns
        for _, stride, dilation in LAYERS:
            # Cells beyond the edge point at an extra last row, which stays zero.
            cells = np.arange(rows * columns).reshape(rows, columns)
            padded = np.pad(cells, dilation, constant_values=cells.size)
            around = sliding_window_view(padded, (2 * dilation + 1,) * 2)
            self._neighbours.append(around[::stride, ::stride, ::dilation, ::dilation].ravel())
            rows, columns = rows // stride, columns // stride

    def __call__(self, patch: Array) -> Segments:
        """The mean of the patch and its mirror image, whose errors differ on an unfamiliar face."""
        channels = features(patch)
        direct, mirrored = self._segment(channels), self._segment(cv2.flip(channels, 1))
        return Segments(
            (direct.lips + mirrored.lips[:, ::-1]) / 2,
            (direct.aperture + mirrored.aperture[:, ::-1]) / 2,
            (direct.presence + mirrored.presence) / 2,
            (direct.error + mirrored.error) / 2,
        )

    def _segment(self, channels: Array) -> Segments:
        cells = channels.reshape(-1, 2)
        for neighbours, (matrix, bias) in zip(self._neighbours, self._filters, strict=False):
            padded = np.concatenate([cells, np.zeros((1, cells.shape[1]), np.float32)])
            cells = padded.take(neighbours, axis=0).reshape(-1, len(matrix)) @ matrix
            cells += bias
            np.maximum(cells, 0, out=cells)
        matrix, bias = self._filters[-1]
        scores = cells @ matrix + bias
        presence, log_error = scores[:, 8:].sum(axis=0) / len(scores)
        shares = 0.5 + 0.5 * np.tanh(0.5 * scores[:, :8])
        blocks = shares.reshape(MASKS.rows // 2, MASKS.columns // 2, 2, 2, 2)
        lips, inner = blocks.transpose(2, 0, 3, 1, 4).reshape(2, MASKS.rows, MASKS.columns)
        error = USUAL_ERROR * np.exp(min(log_error, 10))
        return Segments(lips, lips * inner, float(presence), float(error))


@functools.cache
def shipped_segmenter() -> Segmenter:
    return Segmenter(load(WEIGHTS_FILE.read_bytes()))
