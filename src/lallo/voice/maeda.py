"""Maeda's (1990) articulatory model: a position gives two contours and an area function.

A position is six parameters in standard deviations, or seven with the larynx. Every function takes
one position or any array of them, with the parameters on the last axis. The origin is the centre
of the measuring grid; x points to the back of the head and y up.
"""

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


_TONGUE = _linear_model(tables.TONGUE, [0, 1, 2, 3])
_LIPS = _linear_model(tables.LIPS, [0, 4, 5])
_LARYNX = _linear_model(tables.LARYNX, [0, 6])
_BASE, _DIRECTION = _grid()
_WALL_CM = np.array(tables.WALL) / tables.UNITS_PER_CM
_UPPER_LIP = complex(*tables.UPPER_INCISOR) / tables.UNITS_PER_CM + 1j * _INCISOR_TO_LIP_CM
_ALPHA, _BETA = 1.4 * np.array(tables.ALPHA), np.array(tables.BETA)


def checked(positions: ArrayLike) -> Array:
    """Positions as floats, or an error that says what is wrong with them."""
    array = np.asarray(positions, dtype=float)
    if array.ndim == 0 or array.shape[-1] not in (len(PARAMETERS), len(ALL_PARAMETERS)):
        raise LalloError(
            f"positions have shape {array.shape}. Give six numbers each: {', '.join(PARAMETERS)}."
        )
    valid = np.abs(array) <= HARD_LIMIT
    if not valid.all():
        where = tuple(np.argwhere(~valid)[0])
        raise LalloError(
            f"a position's {ALL_PARAMETERS[where[-1]]} is {array[where]:g}. Give standard "
            f"deviations: normally within ±{LIMIT:g}, and at most ±{HARD_LIMIT:g}."
        )
    return array


def contours(position: ArrayLike) -> tuple[Array, Array]:
    """The inner (tongue) and outer (wall) contours in cm: each (..., 29, 2), glottis first."""
    inner, outer = _outline(checked(position))
    return np.stack([inner.real, inner.imag], -1), np.stack([outer.real, outer.imag], -1)


def area_function(positions: ArrayLike, voice: Voice = MAN) -> tuple[Array, Array]:
    """Areas in cm² and lengths in cm of the tract's sections: each (..., 29), glottis first."""
    array = checked(positions)
    inner, outer = (contour[..., : FIRST_LIP_SECTION + 1] for contour in _outline(array))
    across, inner_step, outer_step = outer - inner, np.diff(inner), np.diff(outer)
    # Two triangles, because the quadrilateral between two grid lines need not be convex.
    doubled_surface = np.abs((inner_step.conj() * across[..., 1:]).imag) + np.abs(
        (outer_step.conj() * across[..., :-1]).imag
    )
    doubled_length = np.maximum(np.abs(inner_step + outer_step), 1e-9)
    protrusion, height, width = _lips_cm(array)

    areas, lengths = np.empty((2, *array.shape[:-1], SECTIONS))
    width_cm = _SIZE_FACTOR * doubled_surface / doubled_length
    areas[..., :FIRST_LIP_SECTION] = _ALPHA * width_cm**_BETA
    areas[..., FIRST_LIP_SECTION:] = np.pi / 4 * _SIZE_FACTOR**2 * height * width
    lengths[..., :FIRST_LIP_SECTION] = _SIZE_FACTOR / 2 * doubled_length
    lengths[..., FIRST_LIP_SECTION:] = np.where(protrusion > 0, _SIZE_FACTOR / 2 * protrusion, 0.01)
    lengths[..., :PHARYNX_SECTIONS] *= voice.pharynx_scale
    lengths[..., PHARYNX_SECTIONS:] *= voice.mouth_scale
    return np.maximum(areas * voice.area_scale, CLOSED_CM2), lengths


def lip_opening_cm(positions: ArrayLike) -> Array:
    """The height of the gap between the lips; 0 when they are closed."""
    return _lips_cm(checked(positions))[1][..., 0]


def gap_model() -> tuple[Array, Array]:
    """The tract's width is linear in the position: `gaps_cm = means + position @ weights`.

    There are 26 gaps: tongue to wall on the 25 grid lines from the pharynx to the teeth, then lip
    to lip. A negative gap is soft tissue pressed against the wall.
    """
    means = np.append(_WALL_CM - _TONGUE[0], _LIPS[0][1])
    return means, np.column_stack([-_TONGUE[1], _LIPS[1][:, 1]])[: len(PARAMETERS)]


def _measure(model: tuple[Array, Array], positions: Array) -> Array:
    means, weights = model
    measures: Array = means + positions @ weights[: positions.shape[-1]]
    return measures


def _lips_cm(positions: Array) -> tuple[Array, Array, Array]:
    """Protrusion, height and width, each (..., 1)."""
    lips = np.maximum(_measure(_LIPS, positions), 0)
    return lips[..., 0:1], lips[..., 1:2], lips[..., 2:3]


def _outline(positions: Array) -> tuple[Array, Array]:
    inner, outer = np.empty((2, *positions.shape[:-1], SECTIONS), complex)
    inner[..., 2:27] = _BASE + np.minimum(_measure(_TONGUE, positions), _WALL_CM) * _DIRECTION
    outer[..., 2:27] = _BASE + _WALL_CM * _DIRECTION
    glottis = _measure(_LARYNX, positions)
    protrusion, height, _ = _lips_cm(positions)
    for contour, x, lip in ((inner, 0, _UPPER_LIP - 1j * height), (outer, 2, _UPPER_LIP)):
        contour[..., 0] = glottis[..., x] + 1j * glottis[..., x + 1]
        contour[..., 1] = (contour[..., 0] + contour[..., 2]) / 2
        contour[..., 27:28] = lip
        contour[..., 28:] = lip - protrusion
    return inner, outer
