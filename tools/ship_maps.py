"""Make a robot's own maps the package's starting maps: python tools/ship_maps.py ROBOT"""

import sys

import safetensors.numpy

from lallo.files.atomic import write_atomically
from lallo.learning.starting_maps import STARTING_MAPS
from lallo.records.robots import load_robot

robot = load_robot(sys.argv[1])
weights = {
    f"{name}.{key}": array
    for name in ("sound_motor", "forward")
    for key, array in getattr(robot, name).network.weights.items()
}
write_atomically(STARTING_MAPS, safetensors.numpy.save(weights))
