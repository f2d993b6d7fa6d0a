"""A small convolutional network over a spectrogram, trained with torch and run with NumPy."""

from collections.abc import Callable
from dataclasses import dataclass
from math import prod
from typing import TYPE_CHECKING

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from lallo.arrays import Array
from lallo.learning.consonants.gestures import MANNERS, OPEN, PLACES
from lallo.learning.network import Progress, descend

if TYPE_CHECKING:
    from torch import Tensor

BANDS = 32

_CELLS = np.arange(OPEN)
_SHARED = np.block(
    [
        [np.eye(len(PLACES))[:, _CELLS // len(MANNERS)], np.zeros((len(PLACES), 1))],
        [np.eye(len(MANNERS))[:, _CELLS % len(MANNERS)], np.zeros((len(MANNERS), 1))],
        [np.eye(OPEN + 1)],
    ]
).astype(np.float32)
"""A cell's score is its place's, its manner's and its own, so that /p/ also teaches about /b/."""

# Output channels, input channels, bands, frames. Each layer halves the bands; the third spans them.
_KERNELS = ((16, 1, 5, 3), (32, 16, 3, 3), (64, 32, 6, 3))
_LAYERS = (*_KERNELS, (len(_SHARED), 64))
_SHAPES = [shape for layer in _LAYERS for shape in (layer, layer[:1])]
_COUNTS = [prod(shape) for shape in _SHAPES]
_DROPOUT = 0.2


@dataclass(frozen=True)
class ConsonantNetwork:
    parameters: Array

    @staticmethod
    def untrained(rng: np.random.Generator) -> "ConsonantNetwork":
        parts = [
            rng.normal(0, (shape in _KERNELS) * prod(shape[1:]) ** -0.5, prod(shape))
            for shape in _SHAPES
        ]
        return ConsonantNetwork(np.concatenate(parts, dtype=np.float32))

    def __call__(self, images: Array) -> Array:
        """From (n, bands, frames) to a score for each cell. A cue counts wherever in time it is."""
        flat = np.split(self.parameters, np.cumsum(_COUNTS[:-1]))
        *layers, weights, biases = map(np.reshape, flat, _SHAPES)
        values = images[..., None]
        for kernel, bias in zip(layers[::2], layers[1::2], strict=True):
            windows = sliding_window_view(values, kernel.shape[2:], axis=(1, 2))[:, ::2]
            values = np.maximum(np.tensordot(windows, kernel, ((3, 4, 5), (1, 2, 3))) + bias, 0)
        scores: Array = (values.max(axis=(1, 2)) @ weights.T + biases) @ _SHARED
        return scores

    def trained(
        self,
        batch: Callable[[], tuple[Array, Array]],
        steps: int,
        rate: float,
        rng: np.random.Generator,
        progress: Progress | None = None,
    ) -> "ConsonantNetwork":
        """`batch` gives images, and for each a distribution over the cells."""
        import torch
        from torch.nn import functional

        def loss(parameters: "Tensor") -> "Tensor":
            images, targets = (torch.from_numpy(np.asarray(part, np.float32)) for part in batch())
            *layers, weights, biases = map(torch.reshape, parameters.split(_COUNTS), _SHAPES)
            values = images[:, None]
            for kernel, bias in zip(layers[::2], layers[1::2], strict=True):
                values = functional.conv2d(values, kernel, bias, (2, 1)).relu()
            kept = (rng.random(values.shape[:2]) > _DROPOUT) / np.float32(1 - _DROPOUT)
            values = values.amax(dim=(2, 3)) * torch.from_numpy(kept)
            scores = functional.linear(values, weights, biases) @ torch.from_numpy(_SHARED)
            return functional.cross_entropy(scores, targets)

        return ConsonantNetwork(descend(self.parameters, loss, steps, rate, progress))
