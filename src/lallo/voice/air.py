"""Properties of warm moist air and of the tract's walls, in CGS units, as Maeda sets them."""

import math

DENSITY = 1.14e-3
SOUND_SPEED = 35_000.0
STIFFNESS = DENSITY * SOUND_SPEED**2
VISCOSITY = 1.86e-4
WALL_RESISTANCE = 1600.0
WALL_MASS = 1.5

# Boundary-layer losses for a unit of wall surface, to be multiplied by the root of omega.
VISCOUS_LOSS = math.sqrt(DENSITY * VISCOSITY / 2)
HEAT_LOSS = (1.4 - 1) / STIFFNESS * math.sqrt(5.5e-5 / (4 * 0.24 * DENSITY))
