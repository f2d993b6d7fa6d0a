"""What the synthesizer is told: the articulators, the larynx and the velum, every 5 ms."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from lallo.arrays import Array
from lallo.errors import LalloError
from lallo.voice import maeda
from lallo.voice.voices import F0_RANGE_HZ, MAN

STEP_S = 0.005
MAX_DURATION_S = 3600

_RANGES = {"f0_hz": F0_RANGE_HZ, "loudness": (0, 2), "voicing": (0, 1), "velum": (0, 1)}
_COLUMNS = dict.fromkeys(maeda.ALL_PARAMETERS, (-maeda.HARD_LIMIT, maeda.HARD_LIMIT)) | _RANGES
_LOWEST, _HIGHEST = np.array([*_COLUMNS.values()]).T.copy()
F0_HZ, LOUDNESS, VOICING, VELUM = map(list(_COLUMNS).index, _RANGES)
"""Columns of `Trajectory.table`."""

_ONSET_S, _OFFSET_S = 0.03, 0.04
_RING_S = 0.01
"""The breath stops this long before the end, for the resonances to die away."""


@dataclass(frozen=True)
class Trajectory:
    positions: Array
    """(n, 6), or (n, 7) with the larynx."""
    f0_hz: Array
    loudness: Array
    """Amplitude: 0 is no breath, 1 is ordinary speech, 2 the most."""
    voicing: Array
    """1 is a vibrating glottis; 0 is a spread one, as in [h] or a voiceless consonant."""
    velum: Array
    """0 seals the nose; 1 opens it fully."""

    def __post_init__(self) -> None:
        self.table()

    def table(self) -> Array:
        """A row for each step: seven parameters, then the other tracks.

        It is checked every time, because the arrays can be changed in place.
        """
        shape = np.shape(self.positions)
        if len(shape) != 2 or shape[1] not in maeda.POSITION_SIZES:
            raise LalloError(f"a trajectory's positions have shape {shape}. Give (steps, 6).")
        table = np.zeros((shape[0], len(_COLUMNS)))
        table[:, : shape[1]] = self.positions
        for column, name in enumerate(_RANGES, F0_HZ):
            values = np.asarray(getattr(self, name))
            if values.shape != shape[:1]:
                raise LalloError(
                    f"a trajectory's {name} has shape {values.shape}. "
                    f"Give one value for each of its {shape[0]} positions."
                )
            table[:, column] = values
        valid = (table >= _LOWEST) & (table <= _HIGHEST)
        if np.count_nonzero(valid) < valid.size:
            maeda.checked(self.positions)  # it has more to say about a position
            step, column = np.argwhere(~valid)[0]
            name, (low, high) = list(_COLUMNS.items())[column]
            raise LalloError(
                f"a trajectory's {name} is {table[step, column]:g}. Give {low:g} to {high:g}."
            )
        return table

    def __len__(self) -> int:
        return len(self.positions)

    def __getitem__(self, steps: slice) -> "Trajectory":
        return Trajectory(*(track[steps] for track in self._tracks()))

    @property
    def duration_s(self) -> float:
        return len(self) * STEP_S

    @property
    def times_s(self) -> Array:
        return np.arange(len(self)) * STEP_S

    def _tracks(self) -> tuple[Array, ...]:
        return self.positions, self.f0_hz, self.loudness, self.voicing, self.velum


def concatenate(parts: Sequence[Trajectory]) -> Trajectory:
    tracks = zip(*(part._tracks() for part in parts), strict=True)
    return Trajectory(*(np.concatenate(track) for track in tracks))


def glide(time_s: Array, knots_s: Array, values: Array) -> Array:
    """Values that ease from each knot to the next, at rest on the knots and outside them."""
    place = np.interp(time_s, knots_s, np.arange(len(knots_s)))
    index = place.astype(np.intp)
    part = (place - index).reshape(-1, *[1] * (values.ndim - 1))
    before, after = values[index], values[np.minimum(index + 1, len(values) - 1)]
    eased: Array = before + (after - before) * (part * part * (3 - 2 * part))
    return eased


def through(
    positions: ArrayLike,
    times_s: ArrayLike,
    f0_hz: ArrayLike = MAN.f0_hz,
    loudness: ArrayLike = 1.0,
) -> Trajectory:
    """A voiced sound from time 0 to the last time, that reaches each position at its time.

    Pitch and loudness are one number, or one for each position. The onset and offset are soft.
    """
    targets = np.atleast_2d(maeda.checked(positions))
    knots_s = np.atleast_1d(np.asarray(times_s, dtype=float))
    if knots_s.shape != (len(targets),) or not len(targets):
        raise LalloError(f"{len(targets)} positions have {knots_s.size} times. Give one each.")
    if not ((np.diff(knots_s, prepend=0) >= 0).all() and knots_s[-1] <= MAX_DURATION_S):
        raise LalloError(f"times must rise from 0 to at most {MAX_DURATION_S} s. Check times_s.")
    time_s = np.arange(max(round(knots_s[-1] / STEP_S), 1)) * STEP_S

    def contour(name: str, values: ArrayLike) -> Array:
        if np.shape(values) not in ((), knots_s.shape):
            raise LalloError(f"{name} has shape {np.shape(values)}. Give one, or one a position.")
        track: Array = np.interp(time_s, knots_s, np.broadcast_to(values, knots_s.shape))
        return track

    edges = np.minimum(time_s / _ONSET_S, (time_s[::-1] - _RING_S) / _OFFSET_S)
    envelope = np.sin(np.pi / 2 * np.clip(edges, 0, 1)) ** 2
    return Trajectory(
        positions=glide(time_s, knots_s, targets),
        f0_hz=contour("f0_hz", f0_hz),
        loudness=contour("loudness", loudness) * envelope,
        voicing=np.ones(len(time_s)),
        velum=np.zeros(len(time_s)),
    )
