"""A residual network of dilated convolutions over time. It is trained with torch, and run here."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from lallo.arrays import Array

DILATIONS = (1, 2, 4)
"""In frames, repeated for as many blocks as there are."""


@dataclass(frozen=True)
class Operations:
    """What NumPy and torch spell differently."""

    normalised: Callable[[Any], Any]
    """Each row with zero mean and unit variance."""
    with_neighbours: Callable[[Any, int], Any]
    """Each row joined with the rows that many frames before and after it, or zeros past an end."""
    activation: Callable[[Any], Any]


def hidden_layer(weights: Mapping[str, Any], inputs: Any, operations: Operations) -> Any:
    """From (frames, inputs) to (frames, channels), for arrays or for tensors."""
    state = operations.with_neighbours(inputs, 1) @ weights["input"] + weights["input_bias"]
    blocks = zip(weights["mix"], weights["mix_bias"], weights["update"], strict=True)
    for block, (mix, bias, update) in enumerate(blocks):
        dilation = DILATIONS[block % len(DILATIONS)]
        context = operations.with_neighbours(operations.normalised(state), dilation)
        state = state + operations.activation(context @ mix + bias) @ update
    return operations.normalised(state)


def output_layer(weights: Mapping[str, Any], hidden: Any) -> Any:
    return hidden @ weights["output"] + weights["output_bias"]


@dataclass(frozen=True, eq=False)
class ConvNet:
    weights: dict[str, Array] = field(default_factory=dict)
    """Stored as float16. `mix`, `mix_bias` and `update` have a row for each block."""

    @staticmethod
    def untrained(
        inputs: int, channels: int, blocks: int, outputs: int, rng: np.random.Generator
    ) -> "ConvNet":
        """Its blocks do nothing yet, and its outputs are zero."""
        weights = {
            "input": rng.normal(0, (3 * inputs) ** -0.5, (3 * inputs, channels)),
            "input_bias": np.zeros(channels),
            "mix": rng.normal(0, (3 * channels) ** -0.5, (blocks, 3 * channels, channels)),
            "mix_bias": np.zeros((blocks, channels)),
            "update": np.zeros((blocks, channels, channels)),
            "output": np.zeros((channels, outputs)),
            "output_bias": np.zeros(outputs),
        }
        return ConvNet(weights).halved()

    def halved(self) -> "ConvNet":
        return ConvNet({name: array.astype(np.float16) for name, array in self.weights.items()})

    def __call__(self, inputs: Array) -> Array:
        return self.output(self.hidden(inputs))

    def hidden(self, inputs: Array) -> Array:
        hidden: Array = hidden_layer(self._float32, inputs.astype(np.float32), _NUMPY)
        return hidden

    def output(self, hidden: Array) -> Array:
        outputs: Array = output_layer(self._float32, hidden)
        return outputs

    @cached_property
    def _float32(self) -> dict[str, Array]:
        return {name: array.astype(np.float32) for name, array in self.weights.items()}


def _normalised(rows: Array) -> Array:
    rows = rows - rows.sum(axis=1, keepdims=True) / rows.shape[1]
    scaled: Array = rows * ((np.vecdot(rows, rows) / rows.shape[1] + 1e-6) ** -0.5)[:, None]
    return scaled


def _with_neighbours(rows: Array, frames: int) -> Array:
    count, width = rows.shape
    context = np.zeros((count, 3, width), np.float32)
    context[frames:, 0], context[:, 1], context[:-frames, 2] = rows[:-frames], rows, rows[frames:]
    return context.reshape(count, 3 * width)


def _silu(values: Array) -> Array:
    half = values / 2
    activated: Array = half + half * np.tanh(half)
    return activated


_NUMPY = Operations(_normalised, _with_neighbours, _silu)
