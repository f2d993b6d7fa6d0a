"""A small perceptron, trained with torch and run with NumPy."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from lallo.arrays import Array

if TYPE_CHECKING:
    from torch import Tensor

Progress = Callable[[float], object]
"""Called with the fraction of the work that is done."""

_WARM_UP_STEPS = 50


@dataclass(frozen=True)
class Network:
    sizes: tuple[int, ...]
    tanh: bool
    """Otherwise the hidden units are rectifiers."""
    parameters: Array
    """Each layer's weights and then its biases, end to end."""

    @staticmethod
    def untrained(sizes: tuple[int, ...], tanh: bool, rng: np.random.Generator) -> "Network":
        """A network whose outputs are all zero."""
        layers = [
            np.append(rng.normal(0, inputs**-0.5, inputs * outputs), np.zeros(outputs))
            for inputs, outputs in pairwise(sizes)
        ]
        layers[-1][:] = 0
        return Network(sizes, tanh, np.concatenate(layers, dtype=np.float32))

    def __call__(self, inputs: Array) -> Array:
        parts = np.split(self.parameters, np.cumsum(self._counts()))
        values = inputs
        for layer, width in enumerate(self.sizes[1:]):
            if layer:
                values = np.tanh(values) if self.tanh else np.maximum(values, 0)
            values = values @ parts[2 * layer].reshape(-1, width) + parts[2 * layer + 1]
        return values

    def trained(
        self,
        batch: Callable[[], tuple[Array, Array]],
        loss: Callable[["Tensor", "Tensor"], "Tensor"],
        steps: int,
        rate: float,
        progress: Progress | None = None,
    ) -> "Network":
        """`batch` gives inputs and their targets."""
        import torch

        def batch_loss(parameters: "Tensor") -> "Tensor":
            values, targets = (torch.from_numpy(np.asarray(part, np.float32)) for part in batch())
            parts = parameters.split(self._counts())
            for layer, width in enumerate(self.sizes[1:]):
                if layer:
                    values = values.tanh() if self.tanh else values.relu()
                values = torch.addmm(parts[2 * layer + 1], values, parts[2 * layer].view(-1, width))
            return loss(values, targets)

        return replace(self, parameters=descend(self.parameters, batch_loss, steps, rate, progress))

    def _counts(self) -> list[int]:
        return [n for inputs, outputs in pairwise(self.sizes) for n in (inputs * outputs, outputs)]


def descend(
    start: Array,
    loss: Callable[["Tensor"], "Tensor"],
    steps: int,
    rate: float,
    progress: Progress | None = None,
) -> Array:
    """Adam on a vector of parameters, at a rate that falls linearly to zero."""
    import torch

    parameters = torch.tensor(start, requires_grad=True)
    # torch.optim would take longer to import than this takes to train.
    momentum, energy = torch.zeros(2, len(parameters))
    for step in range(steps):
        (gradient,) = torch.autograd.grad(loss(parameters), parameters)
        momentum.lerp_(gradient, 0.1)
        energy.lerp_(gradient.square(), max(0.01, 1 / (step + 1)))
        stride = rate * min((step + 1) / _WARM_UP_STEPS, 1 - step / steps)
        parameters.data.addcdiv_(momentum, (energy + 1e-16).sqrt_(), value=-stride)
        if progress and step % 50 == 0:
            progress(step / steps)
    return parameters.detach().numpy()
