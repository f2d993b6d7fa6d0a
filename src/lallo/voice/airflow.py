"""The breath: how lungs, glottis and constrictions set the strength of voice and noise.

The slow flow obeys Bernoulli's law at each orifice and charges the mouth's yielding walls
(Rothenberg 1968). Pressure behind a closure chokes the voice and, on release, makes the burst.
"""

import math

import numpy as np

from lallo.arrays import Array
from lallo.compiled import compiled
from lallo.voice import air
from lallo.voice.ticks import TICK_S

_LUNG_PRESSURE = 8000.0
"""At loudness 1, in dyn/cm²."""
_VOICED_CM2, _SPREAD_CM2 = 0.05, 0.25
"""The glottis's mean area when it vibrates, and when it is spread."""
_LAX_COMPLIANCE, _TENSE_COMPLIANCE = 2.2e-3, 6e-4
"""Of the walls, in cm⁵/dyn. They are lax in a voiced stop, which prolongs its voicing."""
_PHONATION_THRESHOLD = 0.12
"""The share of lung pressure that must fall across the folds for them to vibrate."""
_LAMINAR = 0.06
"""Below this share of lung pressure, as in close vowels, a jet is not turbulent."""
_SEALED_CM2 = 1e-3
_BREATHINESS = 0.02
_FRICATIVE_CM2, _WIDEST_JET_CM2 = 0.1, 0.5


class Airflow:
    def __init__(self) -> None:
        self._state = np.zeros(2)

    def run(self, ticks: Array) -> None:
        """Fill in each tick's pressure and the strengths of its sources."""
        _breathe(ticks, self._state)


@compiled
def _breathe(ticks: Array, state: Array) -> None:
    pressure, before_cm2 = state[0], state[1]
    speed = math.sqrt(2 / air.DENSITY)
    for tick in ticks:
        lungs, voiced = _LUNG_PRESSURE * tick.loudness, tick.voicing
        glottis_cm2 = _SPREAD_CM2 + (_VOICED_CM2 - _SPREAD_CM2) * voiced
        # Each orifice acts as the conductance that it had a tick ago, which is stable at any size.
        inlet = glottis_cm2 * speed / math.sqrt(abs(lungs - pressure) + 1)
        outlet = (tick.mouth_cm2 + tick.nose_cm2) * speed / math.sqrt(pressure + 1)
        swelling = voiced if inlet * (lungs - pressure) > outlet * pressure else 0.0
        storing = (_TENSE_COMPLIANCE + (_LAX_COMPLIANCE - _TENSE_COMPLIANCE) * swelling) / TICK_S
        pressure = (storing * pressure + inlet * lungs) / (storing + inlet + outlet)

        across_folds = max(lungs - pressure, 0.0) / _LUNG_PRESSURE
        across_mouth = max(pressure / _LUNG_PRESSURE - _LAMINAR, 0.0) / (1 - _LAMINAR)
        drive = max(across_folds - _PHONATION_THRESHOLD * tick.loudness, 0.0)
        tick.mouth_pressure = pressure
        tick.voice = voiced * voiced * (3 - 2 * voiced) * drive / (1 - _PHONATION_THRESHOLD)
        tick.aspiration = across_folds * (_BREATHINESS + (1 - _BREATHINESS) * (1 - voiced))
        # Stevens (1971): turbulence grows as pressure ** 1.5 and as the root of the area.
        opening = max(tick.mouth_cm2 - _SEALED_CM2, 0.0) / _FRICATIVE_CM2
        spreading = 1 + (tick.mouth_cm2 / _WIDEST_JET_CM2) ** 2
        tick.frication = across_mouth * math.sqrt(across_mouth * opening) / spreading
        tick.release = across_mouth if before_cm2 <= _SEALED_CM2 < tick.mouth_cm2 else 0.0
        before_cm2 = tick.mouth_cm2
    state[0], state[1] = pressure, before_cm2
