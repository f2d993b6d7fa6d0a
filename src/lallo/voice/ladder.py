"""Maeda's acoustic ladder in the time domain, with the nose as a side branch.

Maeda solves a tridiagonal system at every sample. Here flows and pressures leapfrog, at a rate at
which sound crosses less than a section a step: every section then updates at once, in vector
registers. The ladder is linear, and is driven by the derivatives of the sources, so the flow that
leaves it is already the radiated pressure.

Flow i enters node i. Nodes 0 to 16 are the pharynx and mouth, and flow 17 leaves the lips. Flow 18
passes the velum, nodes 18 to 29 are the nose, and flow 30 leaves the nostrils.
"""

import math

import numpy as np

from lallo.arrays import RATE_HZ, Array
from lallo.compiled import compiled
from lallo.voice import air
from lallo.voice.voices import Voice

TICKS_PER_STEP = 5
"""The ladder's elements are refreshed every millisecond: a tick."""
SAMPLES_PER_TICK = 16
LIPS = 17

_PORT, _NOSTRILS, _LANES = 18, 30, 32
_VELAR_NODE, _THROAT_NODE = 8, 4
_NOSE_CM2 = (2.0, 4.0, 6.0, 6.0, 6.0, 6.0, 6.0, 6.0, 5.0, 3.0, 1.0, 0.5)
_NOSE_SECTION_CM = 0.92
_NOSE_HEAT_LOSS = 25.0
"""The nose's folds have many times the surface of a round tube."""
_THROAT_RADIATION = 7.0
"""The neck's sound over one section's wall motion. It is heard in closures, as the voice bar."""
_MUFFLED_HZ = 500.0
"""Flesh and sinuses pass little above this, which the ladder's fixed losses cannot express."""
_SHORTEST_TRACT_CM = 14.0
_COURANT = 0.98
_LEAST_CM2 = 0.02
_NARROW_CM2 = 0.15
"""A constriction narrower than this adds its own impedance, which averaging would lose."""
_ROOT_OMEGA = math.sqrt(2 * math.pi * 1000)
"""Boundary-layer losses grow with frequency; a ladder must fix them at one."""

# Rows of the kernel's working table. The first five are carried from block to block.
_FLOW, _PRESSURE, _WALL, _MASS, _COMPLIANCE = range(5)
_AREA, _LENGTH, _HALF_MASS, _HALF_FRICTION, _RESISTANCE, _LEAK = range(5, 11)
_FLOW_KEEP, _FLOW_GAIN, _JET, _PRESSURE_KEEP, _PRESSURE_GAIN, _WALL_GAIN = range(11, 17)
_CARRIED, _ROWS = 5, 17


class Ladder:
    def __init__(self, voice: Voice) -> None:
        shortest_cm = _SHORTEST_TRACT_CM * min(voice.mouth_scale, voice.pharynx_scale) / LIPS
        self.oversampling = math.ceil(air.SOUND_SPEED / (_COURANT * shortest_cm * RATE_HZ))
        self._nose_cm2 = np.array(_NOSE_CM2) * voice.area_scale
        self._nose_section_cm = _NOSE_SECTION_CM * voice.mouth_scale
        self._state = np.zeros((_CARRIED, _LANES), np.float32)
        self._radiating = np.zeros(3, np.float32)

    def run(
        self,
        tubes: tuple[Array, Array, Array],
        port_cm2: Array,
        glottal_conductance: Array,
        jet: tuple[Array, Array],
        voice: Array,
        frication: Array,
    ) -> Array:
        """The radiated sound, oversampled like the voice source.

        `tubes` holds the section areas, the section length and each junction's narrowest area, at
        the start of the first step and the end of every step. The velar port, the glottis and
        the jet (its pressure drop, and the junction that it strikes) are given for each tick, and
        frication for each audio sample.
        """
        return _run(
            *tubes,
            port_cm2,
            glottal_conductance,
            *jet,
            voice,
            frication,
            self._nose_cm2,
            self._nose_section_cm,
            self._state,
            self._radiating,
        )


@compiled
def _run(
    areas: Array,
    section_cm: Array,
    narrowest: Array,
    port_cm2: Array,
    glottal_conductance: Array,
    jet_pressure: Array,
    jet_junction: Array,
    voice: Array,
    frication: Array,
    nose_cm2: Array,
    nose_section_cm: float,
    state: Array,
    radiating: Array,
) -> Array:
    oversampling = len(voice) // len(frication)
    dt = 1 / (RATE_HZ * oversampling)
    stable_cm = air.SOUND_SPEED * dt / _COURANT
    wall_keep = np.float32(1 - dt * air.WALL_RESISTANCE / air.WALL_MASS)
    sound = np.empty(len(voice), np.float32)
    # One table of fixed shape, so that the compiler can see that its rows do not overlap.
    t = np.zeros((_ROWS, _LANES + 1), np.float32)
    for i in range(_LANES):
        for row in range(_CARRIED):
            t[row, i] = state[row, i]
        t[_AREA, i], t[_LENGTH, i], t[_LEAK, i] = 1, 0, 0
        if _PORT <= i < _NOSTRILS:
            t[_AREA, i], t[_LENGTH, i] = nose_cm2[i - _PORT], max(nose_section_cm, stable_cm)
    lip_mass_flow, nostril_mass_flow, muffled = radiating[0], radiating[1], radiating[2]
    muffling = np.float32(2 * math.pi * _MUFFLED_HZ * dt)
    nostril_resistance, nostril_rate = _radiation(nose_cm2[-1], dt)

    for tick in range(len(port_cm2)):
        step, part = tick // TICKS_PER_STEP, (tick % TICKS_PER_STEP + 1) / TICKS_PER_STEP
        length = max(section_cm[step] * (1 - part) + section_cm[step + 1] * part, stable_cm)
        for i in range(LIPS):
            t[_AREA, i] = max(areas[step, i] * (1 - part) + areas[step + 1, i] * part, _LEAST_CM2)
            t[_LENGTH, i] = length
        for i in range(_LANES):
            area, half = t[_AREA, i], t[_LENGTH, i] / np.float32(2)
            perimeter = np.float32(2 * math.sqrt(math.pi)) * np.sqrt(area)
            t[_HALF_MASS, i] = np.float32(air.DENSITY) * half / area
            shear = np.float32(air.VISCOUS_LOSS * _ROOT_OMEGA) * perimeter
            t[_HALF_FRICTION, i] = shear * half / (area * area)
            t[_WALL_GAIN, i] = np.float32(dt / air.WALL_MASS) * perimeter * t[_LENGTH, i]
            loss = air.HEAT_LOSS * _ROOT_OMEGA * (_NOSE_HEAT_LOSS if i >= _PORT else 1.0)
            t[_LEAK, i] = np.float32(loss) * perimeter * t[_LENGTH, i]
        t[_LEAK, 0] += glottal_conductance[tick]

        # The gain rows hold each junction's mass and each node's compliance until the last loop.
        for i in range(_LANES):
            t[_FLOW_GAIN, i + 1] = t[_HALF_MASS, i] + t[_HALF_MASS, i + 1]
            t[_RESISTANCE, i + 1] = t[_HALF_FRICTION, i] + t[_HALF_FRICTION, i + 1]
            t[_PRESSURE_GAIN, i] = t[_AREA, i] * t[_LENGTH, i] * np.float32(1 / air.STIFFNESS)
        jet_resistance = math.sqrt(2 * air.DENSITY * jet_pressure[tick])
        mouth_cm2 = _NARROW_CM2
        for i in range(1, LIPS + 1):
            area = narrowest[step, i] * (1 - part) + narrowest[step + 1, i] * part
            if area < _NARROW_CM2:
                mouth_cm2 = min(mouth_cm2, area)
                excess = 1 / area - 1 / _NARROW_CM2
                friction = 4 * math.pi * air.VISCOSITY * excess
                t[_FLOW_GAIN, i] += air.DENSITY * length / 2 * excess
                t[_RESISTANCE, i] += (friction + jet_resistance) * excess
        throat = np.float32(_THROAT_RADIATION * (1 - mouth_cm2 / _NARROW_CM2))
        port = max(port_cm2[tick], 1e-6)
        t[_FLOW_GAIN, _PORT] += air.DENSITY * length / port
        t[_RESISTANCE, _PORT] += 8 * math.pi * air.VISCOSITY * length / (port * port)
        t[_PRESSURE_GAIN, _VELAR_NODE] += port * length / (2 * air.STIFFNESS)
        lip_resistance, lip_rate = _radiation(float(t[_AREA, LIPS - 1]), dt)
        t[_RESISTANCE, LIPS] += lip_resistance
        t[_RESISTANCE, _NOSTRILS] += nostril_resistance

        for i in range(_LANES):
            mass = max(t[_FLOW_GAIN, i], np.float32(1e-12))
            compliance = max(t[_PRESSURE_GAIN, i], np.float32(1e-12))
            # A moving wall may take energy from the sound but never add any: no jump can blow up.
            t[_FLOW, i] *= np.sqrt(min(t[_MASS, i] / mass, np.float32(1)))
            t[_PRESSURE, i] *= np.sqrt(min(t[_COMPLIANCE, i] / compliance, np.float32(1)))
            t[_MASS, i], t[_COMPLIANCE, i] = mass, compliance
            drag, leak = np.float32(dt / 2) * t[_RESISTANCE, i], np.float32(dt / 2) * t[_LEAK, i]
            t[_FLOW_KEEP, i] = (mass - drag) / (mass + drag)
            t[_FLOW_GAIN, i] = np.float32(dt) / (mass + drag)
            t[_PRESSURE_KEEP, i] = (compliance - leak) / (compliance + leak)
            t[_PRESSURE_GAIN, i] = np.float32(dt) / (compliance + leak)
            t[_JET, i] = 0
        t[_JET, jet_junction[tick]] = 1
        outside = t[_JET, LIPS]
        for i in (LIPS, _NOSTRILS, _NOSTRILS + 1):
            t[_PRESSURE_KEEP, i] = t[_PRESSURE_GAIN, i] = 0
        t[_FLOW_KEEP, _NOSTRILS + 1] = t[_FLOW_GAIN, _NOSTRILS + 1] = 0

        for sample in range(tick * SAMPLES_PER_TICK, (tick + 1) * SAMPLES_PER_TICK):
            noise = frication[sample]
            for now in range(sample * oversampling, (sample + 1) * oversampling):
                lips_before, nostrils_before = t[_FLOW, LIPS], t[_FLOW, _NOSTRILS]
                for i in range(_LANES):
                    drop = t[_PRESSURE, i] - t[_PRESSURE, i + 1]
                    t[_FLOW, i + 1] = (
                        t[_FLOW_KEEP, i + 1] * t[_FLOW, i + 1] + t[_FLOW_GAIN, i + 1] * drop
                    )
                t[_FLOW, 0] = voice[now]
                t[_FLOW, _PORT] += t[_FLOW_GAIN, _PORT] * t[_PRESSURE, _VELAR_NODE]
                t[_FLOW, LIPS] += t[_FLOW_GAIN, LIPS] * lip_resistance * lip_mass_flow
                t[_FLOW, _NOSTRILS] += (
                    t[_FLOW_GAIN, _NOSTRILS] * nostril_resistance * nostril_mass_flow
                )
                lips, nostrils = t[_FLOW, LIPS], t[_FLOW, _NOSTRILS]
                lip_mass_flow += lip_rate * (lips + lips_before - lip_mass_flow - lip_mass_flow)
                nostril_mass_flow += nostril_rate * (
                    nostrils + nostrils_before - nostril_mass_flow - nostril_mass_flow
                )
                for i in range(_LANES):
                    t[_WALL, i] = wall_keep * t[_WALL, i] + t[_WALL_GAIN, i] * t[_PRESSURE, i]
                    inflow = t[_FLOW, i] - t[_FLOW, i + 1] - t[_WALL, i] + t[_JET, i] * noise
                    t[_PRESSURE, i] = (
                        t[_PRESSURE_KEEP, i] * t[_PRESSURE, i] + t[_PRESSURE_GAIN, i] * inflow
                    )
                t[_PRESSURE, _VELAR_NODE] -= t[_PRESSURE_GAIN, _VELAR_NODE] * t[_FLOW, _PORT]
                muffled += muffling * (nostrils + throat * t[_WALL, _THROAT_NODE] - muffled)
                sound[now] = lips + muffled + outside * noise

    for i in range(_LANES):
        for row in range(_CARRIED):
            state[row, i] = t[row, i]
    radiating[0], radiating[1], radiating[2] = lip_mass_flow, nostril_mass_flow, muffled
    return sound


@compiled
def _radiation(area_cm2: float, dt: float) -> tuple[np.float32, np.float32]:
    """Flanagan's load, a resistance in parallel with a mass, under the trapezoidal rule.

    Returns the resistance that one step sees, and the rate at which the mass's flow follows.
    """
    conductance = 9 * math.pi**2 * area_cm2 / (128 * air.DENSITY * air.SOUND_SPEED)
    mobility = dt / 2 * 3 * math.pi * math.sqrt(math.pi * area_cm2) / (8 * air.DENSITY)
    return np.float32(1 / (conductance + mobility)), np.float32(mobility / (conductance + mobility))
