"""Where a position constricts, and what becomes of that constriction beside a vowel.

As in Öhman's (1966) account, a consonant is laid over the vowel: the articulators that make the
constriction go to it, and the others stay near the vowel. The tract's width is linear in the
position, so the nearest position that constricts there and nowhere else is a least-squares fit.
"""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from lallo.arrays import Array
from lallo.voice import maeda

Place = Literal["lips", "tip", "body"]

FRICATIVE_CM2 = 0.11

_GAPS_CM, _GAP_WEIGHTS = maeda.gap_model()
_LIP_GAP, _FIRST_TIP_GAP = 25, 20
_VELAR_GAPS = slice(13, 18)
"""The tongue body meets the roof between these lines, further forward beside a front vowel."""
_PRESSED_CM = -0.02
_CLEAR_CM = 0.4
_CLEAR_LIPS_CM = {"tip": 0.6, "body": 0.4}
_STIFF = 30.0

# How much of its own position a consonant keeps against the vowel, for each of the six parameters.
_RESISTANCE: dict[Place, tuple[float, ...]] = {
    "lips": (0.5, 0.0, 0.0, 0.0, 0.0, 0.0),
    "tip": (0.7, 0.6, 0.6, 0.6, 0.3, 0.2),
    "body": (0.6, 0.3, 0.6, 0.3, 0.1, 0.0),
}
# How readily each parameter moves to make the constriction.
_MOBILITY: dict[Place, tuple[float, ...]] = {
    "lips": (0.3, 0.2, 0.2, 0.2, 1.0, 0.1),
    "tip": (0.5, 0.5, 0.5, 1.0, 1.0, 0.1),
    "body": (0.5, 0.7, 1.0, 0.7, 1.0, 0.1),
}


def place_of(position: ArrayLike) -> Place:
    """The articulator that comes closest to the wall, or presses hardest on it."""
    gap = _tightest_gap(_six(position))
    return "lips" if gap == _LIP_GAP else "tip" if gap >= _FIRST_TIP_GAP else "body"


def between(
    consonant: ArrayLike, before: ArrayLike, after: ArrayLike, *, closed: bool
) -> tuple[Array, Array]:
    """The consonant's position as it forms after one vowel, and as it opens into the next.

    Both are just closed, or just open enough to hiss. They touch at the same point, so the tongue
    can travel from one to the other without breaking the contact.
    """
    own = _six(consonant)
    place, gap = place_of(own), _tightest_gap(own)
    forming, opening = (
        vowel + np.array(_RESISTANCE[place]) * (own - vowel) for vowel in map(_six, (before, after))
    )
    if place == "body" and gap >= _VELAR_GAPS.start - 2:
        gap = _VELAR_GAPS.start + int(_gaps_cm(opening)[_VELAR_GAPS].argmin())
    contact = [gap] if place == "lips" else [gap, gap + 1]
    last = _constricted(opening, place, contact, closed)
    if np.array_equal(forming, opening):
        return last, last
    return _constricted(forming, place, contact, closed), last


def _constricted(start: Array, place: Place, contact: list[int], closed: bool) -> Array:
    if closed:
        return _fit(start, place, contact, _PRESSED_CM)
    width_cm = 0.12
    for _ in range(3):
        position = _fit(start, place, contact, width_cm)
        area_cm2 = maeda.area_function(position)[0].min()
        width_cm = min(width_cm * min(FRICATIVE_CM2 / area_cm2, 3) ** (2 / 3), _CLEAR_CM)
    return position


def _six(position: ArrayLike) -> Array:
    return maeda.checked(position)[: len(maeda.PARAMETERS)]


def _gaps_cm(position: Array) -> Array:
    gaps: Array = _GAPS_CM + position @ _GAP_WEIGHTS
    return gaps


def _tightest_gap(position: Array) -> int:
    """The lips, or the first of the two grid lines that bound the tightest section."""
    gaps = _gaps_cm(position)
    sections = np.append((gaps[:-2] + gaps[1:-1]) / 2, [np.inf, gaps[_LIP_GAP]])
    sections[:2] = np.inf  # just above the larynx the tract is always narrow, and cannot close
    return int(sections.argmin())


def _fit(start: Array, place: Place, contact: list[int], width_cm: float) -> Array:
    """The position nearest `start` with that width at the contact, and a clear way elsewhere."""
    lines = np.arange(len(_GAPS_CM))
    distance = np.abs(lines[:, None] - contact).min(axis=1)
    # The tongue is smooth: it can only fall away gradually on both sides of the contact.
    least_cm = np.minimum(width_cm + 0.02 * distance**2, _CLEAR_CM)
    if place == "lips":
        least_cm[:_LIP_GAP] = _CLEAR_CM
    else:
        least_cm[_LIP_GAP] = _CLEAR_LIPS_CM[place]
    mobility = np.array(_MOBILITY[place])
    # Rows of `rows @ position >= floors`: the gaps, then both ends of each parameter's range.
    rows = np.vstack([_GAP_WEIGHTS.T, np.eye(len(start)), -np.eye(len(start))])
    floors = np.append(least_cm - _GAPS_CM, np.full(2 * len(start), -maeda.LIMIT))
    exact = np.isin(np.arange(len(rows)), contact)
    position, weights = start, np.zeros(len(rows))
    for _ in range(8):
        pressing = np.where(exact, _STIFF**2, _STIFF**1.5 * (rows @ position < floors))
        if (pressing == weights).all():
            break
        weights = pressing
        position = np.linalg.solve(
            np.diag(1 / mobility) + rows.T * weights @ rows,
            start / mobility + rows.T @ (weights * floors),
        )
    # The fit is a compromise, but a closure must not leak: finish with the contact alone.
    normal = rows[contact].mean(axis=0)
    shortfall_cm = width_cm - _gaps_cm(position)[contact].max()
    finished: Array = position + shortfall_cm * mobility * normal / (normal @ (mobility * normal))
    return finished
