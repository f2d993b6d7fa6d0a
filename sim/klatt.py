"""Praat's KlattGrid: a formant synthesizer that shares nothing with the robot's vocal tract."""

from dataclasses import dataclass, field

import numpy as np
from parselmouth import praat

from lallo.arrays import RATE_HZ, Array
from lallo.sim.people import Person

Point = tuple[float, float]
"""A time in seconds and a value. Praat draws straight lines between points."""

_UPPER_FORMANTS_HZ = (3500, 4400, 5400, 6400, 7300)
_BANDWIDTHS_HZ = (70, 90, 140, 220, 300, 400, 500, 600)
_NASAL_POLE_HZ = 280


@dataclass
class Parameters:
    """What to say. Formants are at the size of the average man."""

    duration_s: float = 0.0
    pitch_hz: list[Point] = field(default_factory=list)
    voicing_db: list[Point] = field(default_factory=list)
    muffling_db: list[Point] = field(default_factory=list)
    formants_hz: list[tuple[float, Array]] = field(default_factory=list)
    nasality: list[Point] = field(default_factory=list)


def render(parameters: Parameters, person: Person, rng: np.random.Generator) -> Array:
    scale = person.formant_scale
    upper_hz = [hz * scale for hz in _UPPER_FORMANTS_HZ if hz * scale < 0.47 * RATE_HZ]
    count = 3 + len(upper_hz)
    grid = praat.call(
        "Create KlattGrid", "voice", 0, parameters.duration_s, count, 1, 1, 0, 0, 0, 0
    )

    def add(tier: str, points: list[Point], *formant: int) -> None:
        for time_s, value in points:
            praat.call(grid, f"Add {tier} point", *formant, float(time_s), float(value))

    add("pitch", parameters.pitch_hz)
    add("voicing amplitude", parameters.voicing_db)
    add(
        "breathiness amplitude",
        [(t, db - 90 + person.breathiness_db) for t, db in parameters.voicing_db],
    )
    add("spectral tilt", [(t, db + person.tilt_db) for t, db in parameters.muffling_db or [(0, 0)]])
    add("open phase", [(0, person.open_phase)])
    add("flutter", [(0, 0.15)])
    for index in range(count):
        if index < 3:
            track = [(t, hz[index] * scale) for t, hz in parameters.formants_hz]
        else:
            track = [(0.0, upper_hz[index - 3])]
        add("oral formant frequency", track, index + 1)
        add("oral formant bandwidth", [(0, _BANDWIDTHS_HZ[index] * scale)], index + 1)
    if parameters.nasality:  # the zero cancels the pole until the velum opens (Klatt 1980)
        pole_hz = _NASAL_POLE_HZ * scale
        add("nasal formant frequency", [(0, pole_hz)], 1)
        add("nasal formant bandwidth", [(0, 100)], 1)
        add(
            "nasal antiformant frequency",
            [(t, pole_hz * (1 + 0.7 * n)) for t, n in parameters.nasality],
            1,
        )
        add("nasal antiformant bandwidth", [(0, 100)], 1)
    praat.run(f"random_initializeWithSeedUnsafelyButPredictably({rng.integers(1 << 31)})")
    # Every stage is on; the source is the flow's derivative, and the formants are in cascade.
    sound = praat.call(
        grid, "To Sound (special)", 0, 0, RATE_HZ, False, True, True, False, False, True,
        "Powers in tiers", True, False, True, "Cascade", 1, count, 1, 1, 1, 1, *[0] * 10, False,
    )  # fmt: skip
    return np.array(sound.values[0], np.float32)
