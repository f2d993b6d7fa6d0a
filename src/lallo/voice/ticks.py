"""The synthesizer's controls for one millisecond: a tick.

They are rows of one record array, because numba takes microseconds to unpack a tuple of arrays.
"""

import numpy as np

TICK_S = 0.001
TICKS_PER_STEP = 5
SAMPLES_PER_TICK = 16

TICK = np.dtype(
    [
        # From the trajectory and the tract.
        ("f0_hz", float),
        ("loudness", float),
        ("voicing", float),
        ("mouth_cm2", float),  # the least area, as it would be in a man
        ("nose_cm2", float),  # the velar port, likewise
        ("behind_teeth_cm", float),  # the constriction's place, likewise
        ("jet_node", np.int64),  # where turbulence enters the ladder
        # From the airflow. Strengths are 1 in an ordinary vowel, [h] and [s] respectively.
        ("mouth_pressure", float),
        ("voice", float),
        ("aspiration", float),
        ("frication", float),
        ("release", float),  # the share of lung pressure that escapes as a closure opens
    ]
)
