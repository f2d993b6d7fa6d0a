"""The head turns as iKinGazeCtrl is told, and its gears are loud in its own ears."""

import math

import numpy as np

from lallo.arrays import RATE_HZ, Array
from lallo.devices.geometry import CALIBRATED_WIDTH, FOCAL_WIDTHS
from lallo.msgs.body import GazeTarget

_MOVEMENT_S = 0.75
_MOST_YAW_DEG = 55.0
_MESH_HZ = 900.0


class Neck:
    def __init__(self, gears_db: float, rng: np.random.Generator) -> None:
        self.yaw_deg = 0.0
        self._level, self._rng = 10 ** (gears_db / 20), rng

    def turn(self, target: GazeTarget) -> Array:
        """Face the pixel, and give the sound of it: a whine and a hiss that follow the speed."""
        by_deg = math.degrees(math.atan((target.u_px / CALIBRATED_WIDTH - 0.5) / FOCAL_WIDTHS))
        self.yaw_deg = max(-_MOST_YAW_DEG, min(self.yaw_deg + by_deg, _MOST_YAW_DEG))
        speed = np.hanning(round(_MOVEMENT_S * RATE_HZ))
        phase = 2 * np.pi * np.cumsum(_MESH_HZ * speed) / RATE_HZ
        sound = np.sin(phase) + np.sin(2 * phase) / 2 + self._rng.normal(0, 0.6, len(speed))
        return np.asarray(self._level * speed * sound, np.float32)
