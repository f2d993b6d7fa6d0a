"""The chain matrix of any lossy tube with yielding walls: transfer functions and resonances.

A tube is a row of section areas in cm² and a row of lengths in cm, glottis first. Each section is a
T network, so it should be no longer than about a centimetre.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from lallo.arrays import Array
from lallo.compiled import compiled
from lallo.errors import LalloError
from lallo.voice import air

_PEAK_FLOOR = 0.01
"""Peaks of the flow ratio below this, as behind a closure, are not resonances that one hears."""
_GRID = 2 * np.pi * np.arange(320.0)[None]
_CEILING_POINT = _GRID.size - 4
_ROWS_AT_ONCE = 64
"""Keeps the intermediate spectra in the processor's cache."""


def transfer(
    areas_cm2: ArrayLike,
    lengths_cm: ArrayLike,
    frequencies_hz: ArrayLike,
    glottal_conductance: float = 0.0,
) -> Array:
    """Lip flow over glottal flow, complex, (tubes, frequencies).

    The frequencies are one row for all tubes or a row for each. The glottis is closed unless it is
    given a conductance, in cm⁵/(dyn·s).
    """
    areas, lengths = _checked(areas_cm2, lengths_cm)
    frequencies = np.atleast_2d(np.asarray(frequencies_hz, dtype=float))
    if len(frequencies) not in (1, len(areas)) or not np.isfinite(frequencies).all():
        raise LalloError("frequencies must be finite. Give one row, or one for each tube.")
    omega = np.ascontiguousarray(2 * np.pi * np.abs(frequencies))
    flow = _glottal_flow(areas, lengths, omega, float(glottal_conductance))
    ratio: Array = 1 / (flow[:, 0] + 1j * flow[:, 1])
    return ratio


def resonances(
    areas_cm2: ArrayLike, lengths_cm: ArrayLike, count: int = 4, ceiling_hz: float = 5000.0
) -> Array:
    """The first peaks of the transfer function in Hz, (tubes, count); NaN where there are fewer."""
    return unchecked_resonances(*_checked(areas_cm2, lengths_cm), count, ceiling_hz)


def unchecked_resonances(areas: Array, lengths: Array, count: int, ceiling_hz: float) -> Array:
    """For tubes that a model has just made: checking one takes half as long as solving it."""
    step_hz = ceiling_hz / _CEILING_POINT
    omega = _GRID * step_hz
    peaks = np.full((len(areas), count), np.nan)
    for start in range(0, len(areas), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        _find_minima(_glottal_flow(areas[rows], lengths[rows], omega, 0.0), step_hz, peaks[rows])
    return peaks


def _checked(areas_cm2: ArrayLike, lengths_cm: ArrayLike) -> tuple[Array, Array]:
    areas = np.array(areas_cm2, dtype=float, order="C", ndmin=2)
    lengths = np.empty_like(areas)
    try:
        lengths[:] = lengths_cm
    except ValueError:
        raise LalloError("a tube's areas and lengths differ in shape. Give one of each.") from None
    sizes = areas * lengths
    if (
        areas.ndim != 2
        or not areas.shape[1]
        or not ((areas > 0) & (sizes > 0) & (sizes < 1e6)).all()
    ):
        raise LalloError("a tube needs a row of positive, finite areas (cm²) and lengths (cm).")
    return areas, lengths


@compiled
def _glottal_flow(areas: Array, lengths: Array, omegas: Array, conductance: float) -> Array:
    """The glottal flow that gives unit flow at the lips: (tubes, real and imaginary, frequencies).

    Complex products are spelled out, with frequency innermost, so that they vectorise.
    """
    size = omegas.shape[1]
    flow = np.empty((len(areas), 2, size))
    p_re, p_im, u_re, u_im = np.empty(size), np.empty(size), np.empty(size), np.empty(size)
    omega, root, wall_re, wall_im = np.empty(size), np.empty(size), np.empty(size), np.empty(size)
    for tube in range(len(areas)):
        if tube < len(omegas):
            for f in range(size):
                omega[f] = omegas[tube, f]
                root[f] = math.sqrt(omega[f])
                reactance = omega[f] * air.WALL_MASS
                inverse = 1 / (air.WALL_RESISTANCE**2 + reactance * reactance)
                wall_re[f] = air.WALL_RESISTANCE * inverse + air.HEAT_LOSS * root[f]
                wall_im[f] = -reactance * inverse
        radiation_mass = 8 * air.DENSITY / (3 * math.pi * math.sqrt(math.pi * areas[tube, -1]))
        for f in range(size):
            p_re[f] = air.DENSITY / (2 * math.pi * air.SOUND_SPEED) * omega[f] * omega[f]
            p_im[f] = radiation_mass * omega[f]
            u_re[f], u_im[f] = 1.0, 0.0
        for section in range(areas.shape[1] - 1, -1, -1):
            area, length = areas[tube, section], lengths[tube, section]
            surface = 2 * math.sqrt(math.pi * area) * length
            friction = air.VISCOUS_LOSS * surface / (2 * area * area)
            mass = air.DENSITY * length / (2 * area)
            compliance = area * length / air.STIFFNESS
            for f in range(size):
                z_re, z_im = friction * root[f], mass * omega[f]
                y_re, y_im = surface * wall_re[f], surface * wall_im[f] + compliance * omega[f]
                middle_re = p_re[f] + z_re * u_re[f] - z_im * u_im[f]
                middle_im = p_im[f] + z_re * u_im[f] + z_im * u_re[f]
                back_re = u_re[f] + y_re * middle_re - y_im * middle_im
                back_im = u_im[f] + y_re * middle_im + y_im * middle_re
                p_re[f] = middle_re + z_re * back_re - z_im * back_im
                p_im[f] = middle_im + z_re * back_im + z_im * back_re
                u_re[f], u_im[f] = back_re, back_im
        for f in range(size):
            flow[tube, 0, f] = u_re[f] + conductance * p_re[f]
            flow[tube, 1, f] = u_im[f] + conductance * p_im[f]
    return flow


@compiled
def _find_minima(flow: Array, step_hz: float, minima_hz: Array) -> None:
    """Where each flow's magnitude is least, up to the ceiling.

    The transfer function has sharp peaks, but its inverse is smooth: a quartic through five points
    of a coarse grid places them within a fraction of a hertz.
    """
    power = np.empty(flow.shape[2])
    for tube in range(len(flow)):
        for f in range(len(power)):
            power[f] = flow[tube, 0, f] * flow[tube, 0, f] + flow[tube, 1, f] * flow[tube, 1, f]
        found = 0
        for f in range(2, len(power) - 2):
            if not power[f - 1] > power[f] <= power[f + 1]:
                continue
            odd_near, odd_far = power[f + 1] - power[f - 1], power[f + 2] - power[f - 2]
            even_near = power[f + 1] + power[f - 1] - 2 * power[f]
            even_far = power[f + 2] + power[f - 2] - 2 * power[f]
            linear, cubic = (8 * odd_near - odd_far) / 12, (odd_far - 2 * odd_near) / 12
            x = -odd_near / (2 * even_near)
            square, quartic = (16 * even_near - even_far) / 24, (even_far - 4 * even_near) / 24
            slope = linear + x * (2 * square + x * (3 * cubic + x * 4 * quartic))
            curvature = 2 * square + x * (6 * cubic + x * 12 * quartic)
            if abs(slope) < curvature:
                x -= slope / curvature
            least = power[f] + x * (linear + x * square)
            if least < 1 / _PEAK_FLOOR**2 and f + x <= _CEILING_POINT:
                minima_hz[tube, found] = (f + x) * step_hz
                found += 1
                if found == minima_hz.shape[1]:
                    break
