"""The breath: how lungs, glottis and constrictions set the strength of voice and noise.

The slow flow obeys Bernoulli's law at each orifice and charges the mouth's yielding walls
(Rothenberg 1968). Pressure behind a closure chokes the voice and, on release, makes the burst.
"""

import math
from typing import NamedTuple

import numpy as np

from lallo.arrays import Array
from lallo.compiled import compiled
from lallo.voice import air

TICK_S = 0.001

_LUNG_PRESSURE = 8000.0
_VOICED_CM2, _SPREAD_CM2 = 0.05, 0.25
_LAX_COMPLIANCE, _TENSE_COMPLIANCE = 2.2e-3, 6e-4
"""Speakers let the tract swell in a voiced stop, which keeps the voice going; in cm⁵/dyn."""
_PHONATION_THRESHOLD = 0.12
"""The share of lung pressure that must fall across the folds for them to vibrate."""
_LAMINAR = 0.06
"""Below this share of lung pressure, as in close vowels, a jet is not turbulent."""
_SEALED_CM2 = 1e-3
_BREATHINESS = 0.02
_FRICATIVE_CM2, _WIDEST_JET_CM2 = 0.1, 0.5


class Breath(NamedTuple):
    """For each tick. Strengths are 1 in an ordinary vowel, [h] and [s] respectively."""

    mouth_pressure: Array
    voice: Array
    aspiration: Array
    frication: Array
    release: Array
    """The share of lung pressure that escapes when a closure opens, on that tick alone."""


class Airflow:
    def __init__(self) -> None:
        self._pressure = 0.0
        self._mouth_cm2 = 0.0

    def run(self, loudness: Array, voicing: Array, mouth_cm2: Array, nose_cm2: Array) -> Breath:
        """From controls for each tick, with areas as they would be in a man."""
        breath = Breath(
            *_breathe(loudness, voicing, mouth_cm2, nose_cm2, self._pressure, self._mouth_cm2)
        )
        self._pressure, self._mouth_cm2 = breath.mouth_pressure[-1], mouth_cm2[-1]
        return breath


@compiled
def _breathe(
    loudness: Array,
    voicing: Array,
    mouth_cm2: Array,
    nose_cm2: Array,
    pressure: float,
    before_cm2: float,
) -> Array:
    breath = np.empty((5, len(loudness)))
    speed = math.sqrt(2 / air.DENSITY)
    for tick in range(len(loudness)):
        lungs, voiced = _LUNG_PRESSURE * loudness[tick], voicing[tick]
        glottis_cm2 = _SPREAD_CM2 + (_VOICED_CM2 - _SPREAD_CM2) * voiced
        # Each orifice acts as the conductance that it had a tick ago, which is stable at any size.
        inlet = glottis_cm2 * speed / math.sqrt(abs(lungs - pressure) + 1)
        outlet = (mouth_cm2[tick] + nose_cm2[tick]) * speed / math.sqrt(pressure + 1)
        swelling = voiced if inlet * (lungs - pressure) > outlet * pressure else 0.0
        storing = (_TENSE_COMPLIANCE + (_LAX_COMPLIANCE - _TENSE_COMPLIANCE) * swelling) / TICK_S
        pressure = (storing * pressure + inlet * lungs) / (storing + inlet + outlet)

        across_folds = max(lungs - pressure, 0.0) / _LUNG_PRESSURE
        across_mouth = max(pressure / _LUNG_PRESSURE - _LAMINAR, 0.0) / (1 - _LAMINAR)
        drive = max(across_folds - _PHONATION_THRESHOLD * loudness[tick], 0.0)
        breath[0, tick] = pressure
        breath[1, tick] = voiced * voiced * (3 - 2 * voiced) * drive / (1 - _PHONATION_THRESHOLD)
        breath[2, tick] = across_folds * (_BREATHINESS + (1 - _BREATHINESS) * (1 - voiced))
        # Stevens (1971): turbulence grows as pressure ** 1.5 and as the root of the area.
        opening = max(mouth_cm2[tick] - _SEALED_CM2, 0.0) / _FRICATIVE_CM2
        spreading = 1 + (mouth_cm2[tick] / _WIDEST_JET_CM2) ** 2
        breath[3, tick] = across_mouth * math.sqrt(across_mouth * opening) / spreading
        breath[4, tick] = across_mouth if before_cm2 <= _SEALED_CM2 < mouth_cm2[tick] else 0.0
        before_cm2 = mouth_cm2[tick]
    return breath
