"""Stage 3: which pixels are lip, from their redness and that of their neighbours.

No threshold on redness alone separates lips from skin across people and lights, and teeth and
tongue are not told from lips by it at all. So a small stack of learned filters does the scoring.
"""

import functools
import math
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.resources import files

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from safetensors.numpy import load

from lallo.arrays import Array
from lallo.vision.pose import Window

WINDOW = Window(48, 40, 98)
MASKS = Window(24, 20, 49)
"""The same view as `WINDOW`, at the resolution of the result."""

LAYERS = ((12, 2, 1), (24, 2, 1), (24, 1, 1), (24, 1, 2), (24, 1, 1))
"""3x3 filters: channels, stride, dilation. Each cell of the last scores 2x2 pixels of `MASKS`."""

WEIGHTS_FILE = files("lallo.vision") / "segmenter.safetensors"
ERROR_UNIT_PX = 15.488
"""The unit of the segmenter's estimate of its own error in the aperture, in pixels of `WINDOW`."""

_SMOOTHING = cv2.getGaussianKernel(5, 0.9, cv2.CV_32F)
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
    redness = cv2.sepFilter2D(logs[..., 0] - logs[..., 1], -1, _SMOOTHING, _SMOOTHING)
    channels = []
    for channel, least_spread in ((redness, 0.02), (grey, 2.0)):
        mean, spread = cv2.meanStdDev(channel)
        channels.append((channel - mean.item()) * (1 / (spread.item() + least_spread)))
    return cv2.merge(channels)


@dataclass(frozen=True)
class _Layer:
    """A convolution as one product. Cells are rows: the patch's, then its mirror image's."""

    neighbours: Array
    """The nine cells under each filter. Beyond the edge, an extra last cell that is zero."""
    matrix: Array
    bias: Array
    zeros: Array
    """Like the bias, these have the output's shape: NumPy is slow to broadcast short rows."""

    def __call__(self, cells: Array) -> Array:
        padded = np.zeros((len(self.bias) + 1, self.bias.shape[1]), np.float32)
        output = padded[:-1]
        np.dot(cells.take(self.neighbours, 0).reshape(len(output), -1), self.matrix, out=output)
        output += self.bias
        np.maximum(output, self.zeros, out=output)
        return padded


class Segmenter:
    def __init__(self, weights: Mapping[str, Array]) -> None:
        """`weights` are those of torch's convolutions: `0.weight`, `0.bias` and so on."""

        def filters(layer: int, cells: int) -> tuple[Array, Array]:
            kernel, bias = (weights[f"{layer}.{n}"].astype(np.float32) for n in ("weight", "bias"))
            return kernel.transpose(2, 3, 1, 0).reshape(-1, len(kernel)), np.tile(bias, (cells, 1))

        pixels = np.arange(WINDOW.rows * WINDOW.columns).reshape(WINDOW.rows, WINDOW.columns)
        cells = np.stack([pixels, pixels[:, ::-1]])
        self._layers = []
        for layer, (_, stride, dilation) in enumerate(LAYERS):
            margins = (0, 0), (dilation, dilation), (dilation, dilation)
            padded = np.pad(cells, margins, constant_values=cells.max() + 1)
            around = sliding_window_view(padded, (1, 2 * dilation + 1, 2 * dilation + 1))
            around = around[:, ::stride, ::stride, 0, ::dilation, ::dilation]
            cells = np.arange(around.size // 9).reshape(around.shape[:3])
            matrix, bias = filters(layer, cells.size)
            self._layers.append(_Layer(around.ravel(), matrix, bias, np.zeros_like(bias)))
        self._matrix, self._bias = filters(len(LAYERS), cells.size)
        # Where each pixel of the masks is among the scores: (mask, view, row, column).
        places = np.arange(self._bias.size).reshape(*cells.shape, -1)[..., :8]
        blocks = places.reshape(*cells.shape, 2, 2, 2).transpose(3, 0, 1, 4, 2, 5)
        direct, mirrored = blocks.reshape(2, 2, MASKS.rows, MASKS.columns).swapaxes(0, 1)
        self._mask_pixels = np.stack([direct, mirrored[..., ::-1]], axis=1)

    def __call__(self, patch: Array) -> Segments:
        """The mean of the patch and its mirror image, whose errors differ on an unfamiliar face."""
        cells = np.concatenate([features(patch).reshape(-1, 2), np.zeros((1, 2), np.float32)])
        for layer in self._layers:
            cells = layer(cells)
        scores = cells[:-1].dot(self._matrix) + self._bias
        lips, inner = 0.5 + 0.5 * np.tanh(0.5 * scores.take(self._mask_pixels))
        aperture = lips * inner
        presence, log_error = cv2.mean(scores[:, None, 8:])[:2]
        return Segments(
            (lips[0] + lips[1]) / 2,
            (aperture[0] + aperture[1]) / 2,
            presence,
            ERROR_UNIT_PX / WINDOW.pixels_per_face**2 * math.exp(min(log_error, 10)),
        )


@functools.cache
def shipped_segmenter() -> Segmenter:
    return Segmenter(load(WEIGHTS_FILE.read_bytes()))
