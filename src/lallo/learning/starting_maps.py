"""The two networks that a robot starts with. They ship in the package, and not in each robot."""

from functools import cache
from pathlib import Path
from typing import Literal

import safetensors.numpy

from lallo.learning.convnet import ConvNet

STARTING_MAPS = Path(__file__).with_name("starting_maps.safetensors")


@cache
def starting_network(name: Literal["sound_motor", "forward"]) -> ConvNet:
    with safetensors.safe_open(STARTING_MAPS, "numpy") as stored:
        keys = [key for key in stored.keys() if key.startswith(f"{name}.")]  # noqa: SIM118
        return ConvNet({key.removeprefix(f"{name}."): stored.get_tensor(key) for key in keys})
