"""The paper's network: one hidden layer of tanh units, trained with torch and run with NumPy."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from lallo.arrays import Array
from lallo.hearing.frames import CEPSTRA
from lallo.layers import feed_forward

HIDDEN, OUTPUTS = 20, 6

_BATCH, _RATE, _WARM_UP_STEPS = 128, 0.01, 50
_ENDS = np.cumsum([0, CEPSTRA * HIDDEN, HIDDEN, HIDDEN * OUTPUTS, OUTPUTS]).tolist()


@dataclass(frozen=True)
class Perceptron:
    parameters: Array
    """Each layer's weights and then its biases, end to end."""

    @staticmethod
    def untrained(rng: np.random.Generator) -> "Perceptron":
        """Its outputs are all zero."""
        parameters = np.zeros(_ENDS[-1], np.float32)
        parameters[: _ENDS[1]] = rng.normal(0, CEPSTRA**-0.5, _ENDS[1])
        return Perceptron(parameters)

    def __call__(self, inputs: Array) -> Array:
        outputs: Array = _outputs(self.parameters, inputs, np)
        return outputs

    def trained(
        self, inputs: Array, targets: Array, steps: int, rng: np.random.Generator
    ) -> "Perceptron":
        """Least squares by Adam, at a rate that falls linearly to zero."""
        import torch

        parameters = torch.tensor(self.parameters, requires_grad=True)
        given, wanted = (torch.tensor(part, dtype=torch.float32) for part in (inputs, targets))
        adam = torch.optim.Adam([parameters], betas=(0.9, 0.99))
        for step in range(steps):
            rows = rng.integers(len(inputs), size=_BATCH)
            adam.param_groups[0]["lr"] = _RATE * min((step + 1) / _WARM_UP_STEPS, 1 - step / steps)
            adam.zero_grad()
            (_outputs(parameters, given[rows], torch) - wanted[rows]).square().mean().backward()
            adam.step()
        return Perceptron(parameters.detach().numpy())


def _outputs(parameters: Any, inputs: Any, xp: Any) -> Any:
    """`xp` is NumPy or torch."""
    into, bias, out, offset = (parameters[a:b] for a, b in pairwise(_ENDS))
    layers = (into.reshape(-1, HIDDEN), bias), (out.reshape(-1, OUTPUTS), offset)
    return feed_forward(layers, inputs, xp.tanh)
