"""Maeda's acoustic ladder in the time domain, with the nose as a side branch.

Maeda solves a tridiagonal system at every sample. Here flows and pressures leapfrog, at a rate at
which sound crosses less than a section a step: every section then updates at once, in vector
registers. The ladder is linear, and is driven by the derivatives of the sources, so the flow that
leaves it is already the radiated pressure.

A lane is a node and the flow that leaves it. 17 lanes are the pharynx and mouth; the next is the
air outside the lips, and holds the velar port's elements; 12 are the nose; the next is air again.
"""

import math

import numpy as np

from lallo.arrays import RATE_HZ, Array
from lallo.compiled import compiled
from lallo.voice import air, glottis
from lallo.voice.ticks import SAMPLES_PER_TICK, TICKS_PER_STEP
from lallo.voice.tube import SECTIONS
from lallo.voice.voices import Voice

_FIRST, _END = 16, 48
_THROAT_NODE, _VELAR_NODE, _LIPS, _PORT, _NOSE, _NOSTRILS = (
    _FIRST + lane for lane in (4, 8, 16, 17, 18, 29)
)
_NOSE_CM2 = (2.0, 4.0, 6.0, 6.0, 6.0, 6.0, 6.0, 6.0, 5.0, 3.0, 1.0, 0.5)
_NOSE_SECTION_CM = 0.92
_NOSE_HEAT_LOSS = 25.0
"""Multiplies the nose's heat loss: its folds have many times the surface of a round tube."""
_THROAT_RADIATION = 12.0
"""The gain from one pharynx section's wall flow to the output: the voice bar of closures."""
_MUFFLED_HZ = 350.0
"""The cutoff of a one-pole low-pass on the sound of nose and neck, for tissue and sinus loss."""
_SHORTEST_TRACT_CM = 14.0
_COURANT = 0.98
_LEAST_CM2 = 0.02
_NARROW_CM2 = 0.15
"""A constriction narrower than this adds its own impedance, which averaging would lose."""
_SPREAD_CONDUCTANCE = 0.025
"""Added by a spread glottis, in cm⁵/(dyn·s). It all but removes the first formant."""
_ROOT_OMEGA = math.sqrt(2 * math.pi * 1000)
"""Boundary-layer losses grow as sqrt(ω). The ladder fixes them at their value for 1 kHz."""

# The rows of the table of lanes: the state, the geometry, the elements, and the update's gains.
_INFLOW, _OUTFLOW, _WALL_FLOW, _AIR_FLOW, _PRESSURE, _LAST_MASS, _LAST_COMPLIANCE = range(7)
_AREA, _LENGTH, _HEAT_LOSS = range(7, 10)
_HALF_MASS, _HALF_FRICTION, _MASS, _RESISTANCE, _COMPLIANCE, _LEAK = range(10, 16)
_FLOW_KEEP, _FLOW_GAIN, _PRESSURE_KEEP, _PRESSURE_GAIN, _WALL_GAIN = range(16, 21)
_AIR_RESISTANCE, _AIR_RATE, _AT_GLOTTIS, _AT_JET, _AT_PORT = range(21, 26)
_ROWS, _COLUMNS = 26, 64


class Ladder:
    def __init__(self, voice: Voice) -> None:
        shortest_cm = _SHORTEST_TRACT_CM * min(voice.mouth_scale, voice.pharynx_scale) / SECTIONS
        self.oversampling = math.ceil(air.SOUND_SPEED / (_COURANT * shortest_cm * RATE_HZ))
        self._dt = 1 / (RATE_HZ * self.oversampling)
        self._area_scale = float(voice.area_scale)
        self._muffled = 0.0
        self._lanes = lanes = np.zeros((_ROWS, _COLUMNS), np.float32)
        nose = slice(_NOSE, _NOSTRILS + 1)
        lanes[_AREA], lanes[_HEAT_LOSS] = 1, air.HEAT_LOSS * _ROOT_OMEGA
        lanes[_AREA, nose] = np.array(_NOSE_CM2) * voice.area_scale
        lanes[_LENGTH, nose] = max(_NOSE_SECTION_CM * voice.mouth_scale, shortest_cm)
        lanes[_HEAT_LOSS, nose] *= _NOSE_HEAT_LOSS
        lanes[_AT_GLOTTIS, _FIRST] = 1
        lanes[_AT_PORT, [_VELAR_NODE, _NOSE]] = -1, 1

    def run(
        self,
        areas_cm2: Array,
        lengths_cm: Array,
        narrowest_cm2: Array,
        ticks: Array,
        voice: Array,
        frication: Array,
    ) -> Array:
        """The radiated sound, oversampled like the voice. Frication is at the audio rate.

        The tube is given at the start of the first step and at the end of every step, with the
        least area on the way out of each section. The elements are refreshed at every tick.
        """
        tube, sources = (areas_cm2, lengths_cm, narrowest_cm2), (voice, frication)
        sound, self._muffled = _run(
            self._lanes, *tube, ticks, *sources, self._muffled, self._area_scale, self._dt
        )
        return sound


@compiled
def _run(
    lanes: Array,
    areas: Array,
    lengths: Array,
    narrowest: Array,
    ticks: Array,
    voice: Array,
    frication: Array,
    muffled_before: float,
    area_scale: float,
    dt: float,
) -> tuple[Array, float]:
    # A copy of known shape, so that the compiler can see that its rows do not overlap.
    t = np.empty((_ROWS, _COLUMNS), np.float32)
    _copy(lanes, t)
    sound = np.empty(len(voice), np.float32)
    oversampling = len(voice) // len(frication)
    wall_keep = np.float32(1 - dt * air.WALL_RESISTANCE / air.WALL_MASS)
    muffled, muffling = np.float32(muffled_before), np.float32(2 * math.pi * _MUFFLED_HZ * dt)
    for index in range(len(ticks)):
        tick = ticks[index]
        step, part = index // TICKS_PER_STEP, (index % TICKS_PER_STEP + 1) / TICKS_PER_STEP
        conductance = glottis.CONDUCTANCE + _SPREAD_CONDUCTANCE * (1 - tick.voicing)
        _set_sections(t, areas, lengths, step, part, dt)
        closure = _add_constrictions(t, narrowest, step, part, tick.mouth_pressure)
        _add_openings(t, tick.nose_cm2 * area_scale, conductance * area_scale, dt)
        _set_gains(t, tick.jet_node, dt)
        throat, outside = np.float32(_THROAT_RADIATION * closure), t[_AT_JET, _LIPS + 1]
        # The port joins lanes that are not neighbours, so its flow is kept apart.
        port_flow = t[_OUTFLOW, _PORT]
        port_keep, port_gain = t[_FLOW_KEEP, _PORT], t[_FLOW_GAIN, _PORT]
        t[_FLOW_KEEP, _PORT] = t[_FLOW_GAIN, _PORT] = 0
        for sample in range(index * SAMPLES_PER_TICK, (index + 1) * SAMPLES_PER_TICK):
            noise = frication[sample]
            for now in range(sample * oversampling, (sample + 1) * oversampling):
                across_port = t[_PRESSURE, _VELAR_NODE] - t[_PRESSURE, _NOSE]
                port_flow = port_keep * port_flow + port_gain * across_port
                pulse = voice[now]
                # Both of a node's flows are computed in its lane. That doubles the work on flows,
                # but reading a neighbour's fresh result would stall the processor for longer.
                for i in range(_FIRST, _END):
                    pressure, before, air_flow = t[_PRESSURE, i], t[_OUTFLOW, i], t[_AIR_FLOW, i]
                    rise = t[_PRESSURE, i - 1] - pressure
                    drop = pressure + t[_AIR_RESISTANCE, i] * air_flow - t[_PRESSURE, i + 1]
                    inflow = t[_FLOW_KEEP, i - 1] * t[_INFLOW, i] + t[_FLOW_GAIN, i - 1] * rise
                    outflow = t[_FLOW_KEEP, i] * before + t[_FLOW_GAIN, i] * drop
                    t[_INFLOW, i], t[_OUTFLOW, i] = inflow, outflow
                    t[_AIR_FLOW, i] += t[_AIR_RATE, i] * (outflow + before - air_flow - air_flow)
                for i in range(_FIRST, _END):
                    pressure = t[_PRESSURE, i]
                    t[_WALL_FLOW, i] = wall_keep * t[_WALL_FLOW, i] + t[_WALL_GAIN, i] * pressure
                    fed = t[_AT_GLOTTIS, i] * pulse + t[_AT_JET, i] * noise - t[_WALL_FLOW, i]
                    net = fed + t[_AT_PORT, i] * port_flow + t[_INFLOW, i] - t[_OUTFLOW, i]
                    t[_PRESSURE, i] = t[_PRESSURE_KEEP, i] * pressure + t[_PRESSURE_GAIN, i] * net
                indirect = t[_OUTFLOW, _NOSTRILS] + throat * t[_WALL_FLOW, _THROAT_NODE]
                muffled += muffling * (indirect - muffled)
                sound[now] = t[_OUTFLOW, _LIPS] + muffled + outside * noise
        t[_OUTFLOW, _PORT] = port_flow
    _copy(t, lanes)
    return sound, float(muffled)


@compiled
def _copy(source: Array, target: Array) -> None:
    """A slice assignment would take seconds to compile."""
    for row in range(_ROWS):
        for i in range(_COLUMNS):
            target[row, i] = source[row, i]


@compiled
def _set_sections(
    t: Array, areas: Array, lengths: Array, step: int, part: float, dt: float
) -> None:
    length = lengths[step, 0] * (1 - part) + lengths[step + 1, 0] * part
    for i in range(SECTIONS):
        area = areas[step, i] * (1 - part) + areas[step + 1, i] * part
        t[_AREA, _FIRST + i] = max(area, _LEAST_CM2)
        t[_LENGTH, _FIRST + i] = max(length, air.SOUND_SPEED * dt / _COURANT)
    for i in range(_FIRST, _END):
        area, length = t[_AREA, i], t[_LENGTH, i]
        surface = np.float32(2 * math.sqrt(math.pi)) * np.sqrt(area) * length
        t[_HALF_MASS, i] = np.float32(air.DENSITY / 2) * length / area
        t[_HALF_FRICTION, i] = (
            np.float32(air.VISCOUS_LOSS * _ROOT_OMEGA / 2) * surface / area / area
        )
        t[_COMPLIANCE, i] = np.float32(1 / air.STIFFNESS) * area * length
        t[_LEAK, i] = t[_HEAT_LOSS, i] * surface
        t[_WALL_GAIN, i] = np.float32(dt / air.WALL_MASS) * surface
    for i in range(_FIRST, _END):
        t[_MASS, i] = t[_HALF_MASS, i] + t[_HALF_MASS, i + 1]
        t[_RESISTANCE, i] = t[_HALF_FRICTION, i] + t[_HALF_FRICTION, i + 1]


@compiled
def _add_constrictions(t: Array, narrowest: Array, step: int, part: float, jet: float) -> float:
    """Returns how closed the mouth is, from 0 to 1."""
    least_cm2 = _NARROW_CM2
    for i in range(SECTIONS):
        area = narrowest[step, i] * (1 - part) + narrowest[step + 1, i] * part
        if area < _NARROW_CM2:
            least_cm2 = min(least_cm2, area)
            excess = 1 / area - 1 / _NARROW_CM2
            poiseuille, bernoulli = 4 * math.pi * air.VISCOSITY, math.sqrt(2 * air.DENSITY * jet)
            t[_MASS, _FIRST + i] += air.DENSITY * t[_LENGTH, _FIRST] / 2 * excess
            t[_RESISTANCE, _FIRST + i] += (poiseuille * excess + bernoulli) * excess
    return 1 - least_cm2 / _NARROW_CM2


@compiled
def _add_openings(t: Array, port_cm2: float, glottal_conductance: float, dt: float) -> None:
    t[_LEAK, _FIRST] += glottal_conductance
    port, length = max(port_cm2, 1e-6), t[_LENGTH, _VELAR_NODE]
    t[_MASS, _PORT] += air.DENSITY * length / port
    t[_RESISTANCE, _PORT] += 8 * math.pi * air.VISCOSITY * length / (port * port)
    t[_COMPLIANCE, _VELAR_NODE] += port * length / (2 * air.STIFFNESS)
    # Flanagan's radiation load, a resistance in parallel with a mass, under the trapezoidal rule.
    for i in (_LIPS, _NOSTRILS):
        conductance = 9 * math.pi**2 * t[_AREA, i] / (128 * air.DENSITY * air.SOUND_SPEED)
        mobility = dt / 2 * 3 * math.pi * math.sqrt(math.pi * t[_AREA, i]) / (8 * air.DENSITY)
        t[_AIR_RESISTANCE, i] = 1 / (conductance + mobility)
        t[_AIR_RATE, i] = mobility / (conductance + mobility)
        t[_RESISTANCE, i] += t[_AIR_RESISTANCE, i]


@compiled
def _set_gains(t: Array, jet_node: int, dt: float) -> None:
    one, tiny, half_dt = np.float32(1), np.float32(1e-12), np.float32(dt / 2)
    for i in range(_FIRST, _END):
        mass, compliance = max(t[_MASS, i], tiny), max(t[_COMPLIANCE, i], tiny)
        # A moving wall may take energy from the sound but never add any: no jump can blow up.
        t[_OUTFLOW, i] *= np.sqrt(min(t[_LAST_MASS, i] / mass, one))
        t[_PRESSURE, i] *= np.sqrt(min(t[_LAST_COMPLIANCE, i] / compliance, one))
        t[_LAST_MASS, i], t[_LAST_COMPLIANCE, i] = mass, compliance
        drag, leak = half_dt * t[_RESISTANCE, i], half_dt * t[_LEAK, i]
        t[_FLOW_KEEP, i] = (mass - drag) / (mass + drag)
        t[_FLOW_GAIN, i] = np.float32(dt) / (mass + drag)
        t[_PRESSURE_KEEP, i] = (compliance - leak) / (compliance + leak)
        t[_PRESSURE_GAIN, i] = np.float32(dt) / (compliance + leak)
        t[_AT_JET, i] = one if i == _FIRST + jet_node else 0
    for i in range(_FIRST, _END):
        t[_INFLOW, i] = t[_OUTFLOW, i - 1]
    for outdoors in (_LIPS + 1, _NOSTRILS + 1):
        t[_PRESSURE_GAIN, outdoors] = 0
