"""A small network that stands in for VocalTractLab's geometry, which costs 3 ms a shape.

`python -m lallo.experiments.goals.geometry` fits its weights.
"""

from functools import cache
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from lallo.arrays import Array
from lallo.errors import LalloError
from lallo.layers import Layers, feed_forward
from lallo.voice import vocaltractlab as vtl

WEIGHTS = Path(__file__).with_suffix(".safetensors")
_AREA_OFFSET_CM2 = 0.3  # log(area + offset): fine near closure, without chasing log(0)
_TYPICAL_SECTION_CM = 0.4
_LENGTH_GAIN = 3.0  # lengths vary little, yet move every formant


def tubes(shapes: Array) -> tuple[Array, Array]:
    """As `vocaltractlab.tubes`."""
    return _predict(_layers(), shapes)


def inputs(shapes: Array) -> Array:
    centre, half_width = (values[vtl.FREE] for values in vtl.vowel_span())
    return np.asarray((shapes[:, vtl.FREE] - centre) / half_width, np.float32)


def outputs(areas_cm2: Array, lengths_cm: Array) -> Array:
    lengths = _LENGTH_GAIN * np.log(lengths_cm / _TYPICAL_SECTION_CM)
    return np.hstack([np.log(areas_cm2 + _AREA_OFFSET_CM2), lengths]).astype(np.float32)


def _predict(layers: Layers, shapes: Array) -> tuple[Array, Array]:
    values = feed_forward(layers, inputs(shapes)).astype(float)
    areas = np.maximum(np.exp(values[:, : vtl.SECTIONS]) - _AREA_OFFSET_CM2, 1e-4)
    return areas, _TYPICAL_SECTION_CM * np.exp(values[:, vtl.SECTIONS :] / _LENGTH_GAIN)


@cache
def _layers() -> Layers:
    arrays = {name: values.astype(np.float32) for name, values in load_file(WEIGHTS).items()}
    layers = [(arrays[f"weight{i}"], arrays[f"bias{i}"]) for i in range(len(arrays) // 2)]
    shapes = vtl.vowel_shapes()
    if np.abs(outputs(*_predict(layers, shapes)) - outputs(*vtl.tubes(shapes))).mean() > 0.05:
        raise LalloError(
            "this VocalTractLab has another anatomy than the fitted one. Use --geometry exact."
        )
    return layers
