"""The two maps between sound and the motor track, and the pair that a robot starts with."""

from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import safetensors.numpy

from lallo.arrays import Array
from lallo.learning.convnet import ConvNet
from lallo.learning.forward_map import ForwardMap
from lallo.learning.sound_motor import NetworkMap

STARTING_MAPS = Path(__file__).with_name("starting_maps.safetensors")


@dataclass(frozen=True, eq=False)
class TrackMaps:
    """With no weights, it stands for the starting maps, which are then not copied into a robot."""

    sound_motor: NetworkMap = field(default_factory=NetworkMap)
    forward: ForwardMap = field(default_factory=ForwardMap)

    @staticmethod
    def of(sound_motor: ConvNet, forward: ConvNet) -> "TrackMaps":
        return TrackMaps(NetworkMap(sound_motor), ForwardMap(forward))

    def arrays(self) -> dict[str, Array]:
        networks = {"sound_motor": self.sound_motor.network, "forward": self.forward.network}
        return {f"{n}.{name}": w for n, one in networks.items() for name, w in one.weights.items()}


@cache
def starting_maps() -> TrackMaps:
    weights: dict[str, dict[str, Array]] = {"sound_motor": {}, "forward": {}}
    for key, array in safetensors.numpy.load_file(STARTING_MAPS).items():
        network, name = key.split(".")
        weights[network][name] = array
    return TrackMaps.of(ConvNet(weights["sound_motor"]), ConvNet(weights["forward"]))
