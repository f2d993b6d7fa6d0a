"""Fit the network that stands in for VocalTractLab's geometry. Run as a module: about 3 minutes."""

import warnings

import numpy as np
from safetensors.numpy import save
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPRegressor

from lallo.arrays import Array
from lallo.files.atomic import write_atomically
from lallo.voice import vocaltractlab as vtl
from lallo.voice import vocaltractlab_geometry as geometry

_RATES_AND_EPOCHS = ((2e-3, 60), (7e-4, 60), (2e-4, 30), (3e-5, 10))


def babbled_shapes(count: int, rng: np.random.Generator) -> Array:
    """Blends of the vowel shapes, under every amount of motor noise that the experiments use."""
    blends = rng.dirichlet(np.full(len(vtl.VOWELS), 0.3), count) @ vtl.vowel_shapes()
    noise = rng.uniform(0.05, 1.3, (count, 1)) * rng.standard_normal(blends.shape)
    return np.asarray(np.clip(blends + noise * vtl.vowel_span()[1], *vtl.limits()))


def fit_weights(shapes: Array) -> dict[str, Array]:
    inputs, outputs = geometry.inputs(shapes), geometry.outputs(*vtl.tubes(shapes))
    network = MLPRegressor(
        hidden_layer_sizes=(192, 192, 192), batch_size=128, random_state=0, warm_start=True
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # the schedule ends each stage
        for rate, epochs in _RATES_AND_EPOCHS:
            network.set_params(learning_rate_init=rate, max_iter=epochs, n_iter_no_change=1000)
            network.fit(inputs, outputs)
    arrays = {f"weight{i}": weight for i, weight in enumerate(network.coefs_)}
    arrays |= {f"bias{i}": bias for i, bias in enumerate(network.intercepts_)}
    return {name: np.ascontiguousarray(values, np.float16) for name, values in arrays.items()}


if __name__ == "__main__":
    weights = fit_weights(babbled_shapes(20_000, np.random.default_rng(0)))
    write_atomically(geometry.WEIGHTS, save(weights))
