"""Fully connected layers: the one forward pass of every small network that has only those."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

Layers = Sequence[tuple[Any, Any]]
"""Each layer's (inputs, outputs) weights and (outputs,) biases, as arrays or as tensors."""


def _relu(values: Any) -> Any:
    return np.maximum(values, 0)


def feed_forward(layers: Layers, inputs: Any, activation: Callable[[Any], Any] = _relu) -> Any:
    """From (rows, inputs) to (rows, outputs). The last layer has no activation."""
    for weights, biases in layers[:-1]:
        inputs = activation(inputs @ weights + biases)
    weights, biases = layers[-1]
    return inputs @ weights + biases
