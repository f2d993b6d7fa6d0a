"""Maeda's (1990) articulatory model: a position gives two contours and an area function.

A position is six parameters in standard deviations, or seven with the larynx. Every function takes
one position or any array of them, with the parameters on the last axis. The origin is the centre
of the measuring grid; x points to the back of the head and y up.
"""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from lallo.arrays import Array
from lallo.errors import LalloError
from lallo.voice import maeda_tables as tables
from lallo.voice.voices import MAN, Voice

PARAMETERS = (
    "jaw",
    "tongue_position",
    "tongue_shape",
    "tongue_tip",
    "lip_height",
    "lip_protrusion",
)
ALL_PARAMETERS = (*PARAMETERS, "larynx")
POSITION_SIZES = (len(PARAMETERS), len(ALL_PARAMETERS))
LIMIT = 3.0
"""Parameters normally lie within this many standard deviations."""
HARD_LIMIT = 10.0
"""Beyond this a number is a mistake, and is refused."""

SECTIONS = 29
PHARYNX_SECTIONS = 14
FIRST_LIP_SECTION = 27
CLOSED_CM2 = 1e-4

_SIZE_FACTOR = 1.1
_INCISOR_TO_LIP_CM = 0.8
_FLAT_LIPS_CM = 0.02 / _SIZE_FACTOR
"""The protrusion of lips that have none: it makes each of their sections 0.01 cm long."""

# The measures, in cm: the gap from tongue to wall on each of the 25 grid lines, three of the lips,
# and x and y of the glottis's two ends. The last is always 1, so that matrices can add constants.
_GAPS, _GLOTTIS = slice(0, 25), slice(28, 32)
_PROTRUSION, _HEIGHT, _WIDTH = range(25, 28)
_MEASURES = 33


def _linear_model(rows: ArrayLike, factors: list[int]) -> tuple[Array, Array]:
    """Means in cm, and the matrix that takes seven parameters to deviations from them."""
    table = np.array(rows)
    weights = np.zeros((len(ALL_PARAMETERS), len(table)))
    weights[factors] = table[:, 1] * table[:, 2:].T
    return table[:, 0] / tables.UNITS_PER_CM, weights / tables.UNITS_PER_CM


def _grid() -> tuple[Array, Array]:
    """Base points and directions of the semipolar grid's lines, as x + iy."""
    line = np.arange(6, 31)
    direction = np.exp(1j * np.radians(11.25) * (np.clip(line - 13, 0, 11) - 1))
    along_cm = 0.5 * (np.minimum(line - 13, 0) + np.maximum(line - 24, 0))
    return 1j * direction * along_cm, direction


def _measure_model() -> tuple[Array, Array, Array]:
    """The measures' means, their weights on the seven parameters, and their least values."""
    tongue, tongue_weights = _linear_model(tables.TONGUE, [0, 1, 2, 3])
    lips, lip_weights = _linear_model(tables.LIPS, [0, 4, 5])
    glottis, glottis_weights = _linear_model(tables.LARYNX, [0, 6])
    means = np.concatenate([_WALL_CM - tongue, lips, glottis, [1]])
    constant = np.zeros((len(ALL_PARAMETERS), 1))
    floors = np.zeros(_MEASURES)
    floors[_GLOTTIS] = -np.inf
    return means, np.hstack([-tongue_weights, lip_weights, glottis_weights, constant]), floors


def _outline(measures: Array) -> tuple[Array, Array]:
    """The inner and outer contours as x + iy. They are linear in the measures."""
    one = measures[..., -1:]
    base, direction = _grid()
    wall = one * (base + _WALL_CM * direction)
    inner, outer = np.empty((2, *measures.shape[:-1], SECTIONS), complex)
    inner[..., 2:27], outer[..., 2:27] = wall - measures[..., _GAPS] * direction, wall
    glottis = measures[..., _GLOTTIS]
    upper_lip = one[..., 0] * _UPPER_LIP
    lower_lip = upper_lip - 1j * measures[..., _HEIGHT]
    for contour, x, lip in ((inner, 0, lower_lip), (outer, 2, upper_lip)):
        contour[..., 0] = glottis[..., x] + 1j * glottis[..., x + 1]
        contour[..., 1] = (contour[..., 0] + contour[..., 2]) / 2
        contour[..., 27], contour[..., 28] = lip, lip - measures[..., _PROTRUSION]
    return inner, outer


def _edge_model() -> Array:
    """The matrix from the measures to five vectors of each section, as pairs of x and y.

    The first two are a side of each of its two triangles, mirrored, so that a complex product with
    the next two gives twice the surface. The last is twice its midline. Two triangles, because the
    quadrilateral between two grid lines need not be convex.
    """
    measures = np.eye(_MEASURES)
    inner, outer = (contour[:, : FIRST_LIP_SECTION + 1] for contour in _outline(measures))
    across, inner_step, outer_step = outer - inner, np.diff(inner), np.diff(outer)
    edges = np.zeros((5, _MEASURES, SECTIONS), complex)
    tract, lips = np.split(edges, [FIRST_LIP_SECTION], axis=-1)
    tract[:4] = inner_step.conj(), outer_step.conj(), across[:, 1:], across[:, :-1]
    tract[4] = inner_step + outer_step
    # For the lips, the same arithmetic is made to give their height times their width.
    lips[0, _HEIGHT], lips[2, _WIDTH], lips[4, -1] = 1, 1j, 1
    return np.hstack([*edges]).view(float)


_WALL_CM = np.array(tables.WALL) / tables.UNITS_PER_CM
_UPPER_LIP = complex(*tables.UPPER_INCISOR) / tables.UNITS_PER_CM + 1j * _INCISOR_TO_LIP_CM
_MEANS, _WEIGHTS, _FLOORS = _measure_model()
_EDGES = _edge_model()
_BETA = np.array([*tables.BETA, 1, 1])


def checked(positions: ArrayLike) -> Array:
    """Positions as floats, or an error that says what is wrong with them."""
    array = np.asarray(positions, dtype=float)
    if array.ndim == 0 or array.shape[-1] not in POSITION_SIZES:
        raise LalloError(
            f"positions have shape {array.shape}. Give six numbers each: {', '.join(PARAMETERS)}."
        )
    valid = np.abs(array) <= HARD_LIMIT
    if np.count_nonzero(valid) < valid.size:  # quicker than all() on a few numbers
        where = tuple(np.argwhere(~valid)[0])
        raise LalloError(
            f"a position's {ALL_PARAMETERS[where[-1]]} is {array[where]:g}. Give standard "
            f"deviations: normally within ±{LIMIT:g}, and at most ±{HARD_LIMIT:g}."
        )
    return array


def contours(position: ArrayLike) -> tuple[Array, Array]:
    """The inner (tongue) and outer (wall) contours in cm: each (..., 29, 2), glottis first."""
    inner, outer = _outline(_measures(position))
    return np.stack([inner.real, inner.imag], -1), np.stack([outer.real, outer.imag], -1)


def area_function(positions: ArrayLike, voice: Voice = MAN) -> tuple[Array, Array]:
    """Areas in cm² and lengths in cm of the tract's sections: each (..., 29), glottis first."""
    # All that is linear is in one matrix: on a few positions, the cost is the number of calls.
    measures = _measures(positions)
    rows = measures.reshape(-1, _MEASURES)
    edges = rows.dot(_EDGES).view(complex).reshape(-1, 5, SECTIONS).swapaxes(0, 1)
    triangles = np.abs((edges[:2] * edges[2:4]).imag)
    midlines = np.maximum(np.abs(edges[4]), 1e-9)
    alpha, length_scales = _factors(voice)
    areas = np.maximum(alpha * ((triangles[0] + triangles[1]) / midlines) ** _BETA, CLOSED_CM2)
    protrusion = rows[:, _PROTRUSION, None]
    midlines[:, FIRST_LIP_SECTION:] = np.where(protrusion, protrusion, _FLAT_LIPS_CM)
    shape = (*measures.shape[:-1], SECTIONS)
    return areas.reshape(shape), (midlines * length_scales).reshape(shape)


def lip_opening_cm(positions: ArrayLike) -> Array:
    """The height of the gap between the lips; 0 when they are closed."""
    return _measures(positions)[..., _HEIGHT]


def gap_model() -> tuple[Array, Array]:
    """The tract's width is linear in the position: `gaps_cm = means + position @ weights`.

    There are 26 gaps: tongue to wall on the 25 grid lines from the pharynx to the teeth, then lip
    to lip. A negative gap is soft tissue pressed against the wall.
    """
    gaps = np.r_[_GAPS, _HEIGHT]
    return _MEANS[gaps], _WEIGHTS[: len(PARAMETERS), gaps]


def _measures(positions: ArrayLike) -> Array:
    array = checked(positions)
    measures: Array = np.maximum(array.dot(_WEIGHTS[: array.shape[-1]]) + _MEANS, _FLOORS)
    return measures


@lru_cache
def _factors(voice: Voice) -> tuple[Array, Array]:
    """For each section: alpha in `area = alpha * width ** beta`, and the scale of its length."""
    elliptical_lips = [np.pi / 4 * _SIZE_FACTOR] * 2
    alpha = np.append(1.4 * np.array(tables.ALPHA), elliptical_lips) * _SIZE_FACTOR**_BETA
    scales = np.full(SECTIONS, voice.mouth_scale, float)
    scales[:PHARYNX_SECTIONS] = voice.pharynx_scale
    return alpha * voice.area_scale, _SIZE_FACTOR / 2 * scales
