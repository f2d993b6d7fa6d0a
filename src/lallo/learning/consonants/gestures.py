"""Consonants as the robot feels them: where its tract narrows, and what its nose and voice do."""

from dataclasses import dataclass
from typing import get_args

import numpy as np

from lallo.arrays import Array
from lallo.voice import maeda
from lallo.voice.coarticulation import FRICATIVE_CM2, Place, place_of
from lallo.voice.syllables import Gesture, Kind
from lallo.voice.trajectory import Trajectory

PLACES: tuple[Place, ...] = get_args(Place)
MANNERS: tuple[tuple[Kind, bool], ...] = (
    ("stop", True),
    ("nasal", True),
    ("stop", False),
    ("fricative", False),
)
"""Each kind, and whether it is voiced. The paper's synthesizer has only the first."""
OPEN = len(PLACES) * len(MANNERS)
"""A cell is a place with a manner, numbered from 0. This last one is no consonant at all."""

_GAPS_CM, _GAP_WEIGHTS = maeda.gap_model()
_FIRST_ORAL_GAP = 13
_PRESSED_CM = 0.02
_SHUT_CM2 = 0.02
_SHORTEST_STEPS = 10
_TRIES = 64


@dataclass(frozen=True)
class Passage:
    """A consonant within a trajectory, and the vowel after it."""

    gesture: Gesture
    release: int
    """The step at which the tract opens."""
    vowel: slice


def cell_of(gesture: Gesture) -> int:
    manner = MANNERS.index((gesture.kind, gesture.voiced))
    return PLACES.index(place_of(gesture.position)) * len(MANNERS) + manner


def passages(trajectory: Trajectory) -> list[Passage]:
    """Each held closure or hiss that is released into a vowel."""
    areas_cm2 = maeda.area_function(trajectory.positions)[0][:, 3:].min(axis=1)
    # With the voice on, only a closure counts: [u] is as narrow as a fricative.
    narrow = areas_cm2 < np.where(trajectory.voicing > 0.5, _SHUT_CM2, 1.5 * FRICATIVE_CM2)
    narrow &= trajectory.loudness > 0
    edges = np.flatnonzero(np.diff(narrow, prepend=False, append=False)).reshape(-1, 2)
    edges = edges[edges[:, 1] - edges[:, 0] >= _SHORTEST_STEPS]
    found = []
    ends = [*edges[1:, 0].tolist(), len(trajectory)]
    for (start, stop), end in zip(edges.tolist(), ends, strict=False):
        if end - stop < _SHORTEST_STEPS:
            continue
        shut = start + np.flatnonzero(areas_cm2[start:stop] < _SHUT_CM2)
        step = int(shut[len(shut) * 2 // 3]) if len(shut) else (start + 2 * stop) // 3
        nasal, voiced = bool(trajectory.velum[step] > 0.5), bool(trajectory.voicing[step] > 0.5)
        kind: Kind = "fricative" if not len(shut) else "nasal" if nasal and voiced else "stop"
        gesture = Gesture(trajectory.positions[step, :6], kind, voiced)
        found.append(Passage(gesture, stop, slice(stop, end)))
    return found


def closures(start: Array, rng: np.random.Generator, spread: float = 0.5) -> Array:
    """Babble: from near `start`, move in random directions until the mouth first closes."""
    starts = start + rng.normal(0, spread, (_TRIES, 6))
    directions = rng.standard_normal((_TRIES, 6))
    gaps_cm, speeds = _GAPS_CM + starts @ _GAP_WEIGHTS, -directions @ _GAP_WEIGHTS
    lengths = np.where(speeds > 0, (gaps_cm + _PRESSED_CM) / np.maximum(speeds, 1e-9), np.inf)
    ends = starts + np.clip(lengths.min(axis=1, keepdims=True), 0, 1e3) * directions
    gaps_cm = _GAPS_CM + ends @ _GAP_WEIGHTS
    # A closure in the throat is a gag, and makes no speech sound.
    oral = (gaps_cm[:, 2:_FIRST_ORAL_GAP] > 0).all(axis=1)
    kept: Array = ends[oral & (np.abs(ends).max(axis=1) < maeda.LIMIT)]
    return kept


def closure_near(
    start: Array, rng: np.random.Generator, spread: float, place: Place | None = None
) -> Array:
    """A babbled closure, by the given articulator if there is one. The search widens."""
    while True:
        for position in closures(start, rng, spread):
            if place in (None, place_of(position)):
                return np.asarray(position)
        start, spread = 0.8 * start, min(1.2 * spread, 1.0)
