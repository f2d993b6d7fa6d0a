"""Make a robot's own maps the package's starting maps: python tools/ship_maps.py ROBOT"""

import sys

import safetensors.numpy

from lallo.files.atomic import write_atomically
from lallo.learning.track_maps import STARTING_MAPS
from lallo.records.robots import load_robot

write_atomically(STARTING_MAPS, safetensors.numpy.save(load_robot(sys.argv[1]).track_maps.arrays()))
