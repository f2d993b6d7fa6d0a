"""Held VocalTractLab vowels in the frequency domain, thousands of times faster than `synth_block`.

The ladder follows VocalTractLab and not `chain`: it has other walls and losses, a piriform fossa,
and the frequency warping of VocalTractLab's own time step.
"""

import math
from functools import cache

import numpy as np

from lallo.arrays import RATE_HZ, Array
from lallo.compiled import compiled
from lallo.voice import air
from lallo.voice import vocaltractlab as vtl

OPEN_CM2 = 0.2
"""Behind a narrower gap VocalTractLab's F1 drops and it adds friction, unlike this ladder."""

_HARMONICS_HZ = vtl.F0_HZ * np.arange(1, int(7500 / vtl.F0_HZ) + 1)
_FOSSA_CM2, _FOSSA_SECTION_CM, _FOSSA_JOINS = (0.12, 0.36, 0.60, 0.84, 1.08), 0.5, 3
_FLOW_CM3_S = 200.0  # sets the kinetic loss at each narrowing


def sounds(areas_cm2: Array, lengths_cm: Array, samples: int, open_cm2: float = OPEN_CM2) -> Array:
    """The steady state of each tube, (n, samples); zeros where the tube is not open."""
    spectra = np.zeros((len(areas_cm2), len(_HARMONICS_HZ)), np.complex64)
    is_open = areas_cm2.min(axis=1) >= open_cm2
    spectra[is_open] = _transfer(areas_cm2[is_open], lengths_cm[is_open]) * _source()
    return np.asarray(spectra.view(np.float32) @ _waves(samples))


@cache
def _waves(samples: int) -> Array:
    """Rows of cosine and minus sine, in turn, for the real and imaginary part of each harmonic."""
    phase = 2 * np.pi * _HARMONICS_HZ[:, None] * np.arange(samples) / RATE_HZ
    return np.stack([np.cos(phase), -np.sin(phase)], axis=1).reshape(-1, samples).astype(np.float32)


@cache
def _source() -> Array:
    """The source spectrum: VocalTractLab's harmonics over `_transfer`, averaged over vowels."""
    shapes, samples = vtl.vowel_shapes(), round(6 * RATE_HZ / vtl.F0_HZ)
    # The six periods before the resampler's tail.
    audio = np.array(
        [vtl.synthesize(shape, 0.14, steady=True)[-samples - 160 : -160] for shape in shapes]
    )
    harmonics = (audio @ _waves(samples).T).view(np.complex64) * (2 / samples)
    ratios = harmonics / _transfer(*vtl.tubes(shapes))
    phase = np.angle((ratios / np.abs(ratios)).sum(axis=0))
    return np.asarray(np.exp(np.log(np.abs(ratios)).mean(axis=0) + 1j * phase))


@cache
def _frequency_terms() -> tuple[Array, Array, Array]:
    delay = np.exp(-2j * np.pi * _HARMONICS_HZ / vtl.NATIVE_RATE_HZ)
    s = vtl.NATIVE_RATE_HZ * (1 - delay) / (0.505 + 0.495 * delay)
    wall = 1 / (5000 + 2.4 * s + 1e5 / s)
    pressure, flow = np.ones_like(s), np.zeros_like(s)
    for area in _FOSSA_CM2:
        _pass_section(pressure, flow, s, wall, area, _FOSSA_SECTION_CM, 0.0)
    return s, wall, flow / pressure


def _transfer(areas_cm2: Array, lengths_cm: Array) -> Array:
    areas, lengths = (np.ascontiguousarray(values, float) for values in (areas_cm2, lengths_cm))
    return _ladder(areas, lengths, *_frequency_terms())


@compiled
def _pass_section(
    pressure: Array, flow: Array, s: Array, wall: Array, area: float, length: float, kinetic: float
) -> None:
    """Carry pressure and flow through one T network, towards the glottis."""
    long_axis = max(math.sqrt(area / math.pi), 0.6)
    short_axis = area / (math.pi * long_axis)
    friction = 2 * air.VISCOSITY * length * (long_axis**-2 + short_axis**-2) / area  # Poiseuille
    mass = air.DENSITY * length / (2 * area)
    compliance = area * length / air.STIFFNESS
    surface = 2 * math.sqrt(math.pi * area) * length
    for f in range(len(s)):
        arm = friction + mass * s[f]
        middle = pressure[f] + arm * flow[f]
        flow[f] += (compliance * s[f] + surface * wall[f]) * middle
        pressure[f] = middle + (arm + kinetic) * flow[f]


@compiled
def _ladder(areas: Array, lengths: Array, s: Array, wall: Array, fossa: Array) -> Array:
    ratio = np.empty((len(areas), len(s)), np.complex128)
    pressure, flow = np.empty_like(s), np.empty_like(s)
    for tube in range(len(areas)):
        lips = areas[tube, -1]
        conductance = 9 * math.pi**2 * lips / (128 * air.DENSITY * air.SOUND_SPEED)
        mass = 8 * air.DENSITY / (3 * math.pi * math.sqrt(math.pi * lips))
        for f in range(len(s)):
            pressure[f], flow[f] = mass * s[f] / (1 + conductance * mass * s[f]), 1.0
        for section in range(areas.shape[1] - 1, -1, -1):
            area, before = areas[tube, section], areas[tube, max(section - 1, 0)]
            if section == _FOSSA_JOINS:
                for f in range(len(s)):
                    flow[f] += fossa[f] * pressure[f]
            kinetic = air.DENSITY * _FLOW_CM3_S * max(area**-2 - before**-2, 0.0)
            _pass_section(pressure, flow, s, wall, area, lengths[tube, section], kinetic)
        for f in range(len(s)):
            ratio[tube, f] = 1 / (flow[f] + pressure[f] / (130 + 0.005 * s[f]))
    return ratio
