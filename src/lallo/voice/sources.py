"""The signals that drive the ladder: glottal pulses with breath noise, and the noise of a jet."""

import numpy as np

from lallo.arrays import RATE_HZ, Array
from lallo.compiled import compiled
from lallo.voice import glottis
from lallo.voice.airflow import Breath
from lallo.voice.voices import Voice

_JITTER, _SHIMMER = 0.004, 0.02
_ASPIRATION_LEVEL = 0.03
_ASPIRATION_POLE = 0.5
_BREATHY_CUTOFF_HZ = 500.0

# A jet that strikes the teeth is loud and sharp; one at the lips strikes nothing. By the distance
# from the constriction to the teeth: the noise's strength, and the pole of its low-pass filter.
_BEHIND_TEETH_CM = (0.0, 0.3, 2.0, 3.5, 6.0, 10.0)
_JET_LEVEL = (0.08, 0.04, 0.04, 0.2, 0.6, 0.3)
_JET_POLE = (0.6, 0.0, 0.0, 0.65, 0.85, 0.85)
_JET_ZERO = (0.0, 1.0, 1.0, 0.8, 0.4, 0.4)


class Sources:
    def __init__(self, voice: Voice, oversampling: int, rng: np.random.Generator) -> None:
        self._oversampling = oversampling
        self._rng = rng
        self._pulse = glottis.pulse(voice).astype(np.float32)
        self._state = np.zeros(9)

    def run(
        self, breath: Breath, f0_hz: Array, voicing: Array, behind_teeth_cm: Array, samples: int
    ) -> tuple[Array, Array]:
        """The oversampled glottal source, and the jet's noise, from controls for each tick."""
        return _run(
            self._pulse,
            f0_hz,
            voicing,
            breath.voice,
            breath.aspiration * _ASPIRATION_LEVEL,
            breath.frication * np.interp(behind_teeth_cm, _BEHIND_TEETH_CM, _JET_LEVEL),
            np.interp(behind_teeth_cm, _BEHIND_TEETH_CM, _JET_POLE),
            np.interp(behind_teeth_cm, _BEHIND_TEETH_CM, _JET_ZERO),
            self._rng.random((samples, 2), np.float32),
            self._oversampling,
            self._state,
        )


@compiled
def _run(
    pulse: Array,
    f0_hz: Array,
    voicing: Array,
    voice_level: Array,
    aspiration_level: Array,
    jet_level: Array,
    jet_pole: Array,
    jet_zero: Array,
    chance: Array,
    oversampling: int,
    state: Array,
) -> tuple[Array, Array]:
    per_tick = len(chance) // len(f0_hz)
    glottal = np.empty(len(chance) * oversampling, np.float32)
    frication = np.empty(len(chance), np.float32)
    phase, jitter, shimmer, level, soft = state[0], state[1], state[2], state[3], state[4]
    hiss, jet, last_jet, eddies = state[5], state[6], state[7], state[8]
    softening = 2 * np.pi * _BREATHY_CUTOFF_HZ / RATE_HZ
    for tick in range(len(f0_hz)):
        stride = f0_hz[tick] * len(pulse) / (RATE_HZ * oversampling)
        rise = (voice_level[tick] - level) / per_tick
        # Folds that are not fully together close gently, and lose their upper harmonics.
        modal = voicing[tick] * voicing[tick]
        for sample in range(tick * per_tick, (tick + 1) * per_tick):
            at_glottis, at_jet = 2 * chance[sample, 0] - 1, 2 * chance[sample, 1] - 1
            hiss = _ASPIRATION_POLE * hiss + at_glottis
            eddies += (1 - jet_pole[tick]) * (at_jet - jet_zero[tick] * last_jet - eddies)
            jet += (1 - jet_pole[tick]) * (eddies - jet)
            last_jet = at_jet
            frication[sample] = jet_level[tick] * jet
            level += rise
            strength = level * (1 + shimmer)
            soft += softening * (pulse[int(phase)] - soft)
            # The faint offset keeps silence from decaying into denormal numbers, which are slow.
            steady = strength * (1 - modal) * soft + aspiration_level[tick] * hiss + 1e-12
            for now in range(sample * oversampling, (sample + 1) * oversampling):
                glottal[now] = steady + strength * modal * pulse[int(phase)]
                phase += stride * (1 + jitter)
                if phase >= len(pulse):
                    phase -= len(pulse)
                    jitter, shimmer = _JITTER * at_glottis, _SHIMMER * at_jet
    state[0], state[1], state[2], state[3], state[4] = phase, jitter, shimmer, level, soft
    state[5], state[6], state[7], state[8] = hiss, jet, last_jet, eddies
    return glottal, frication
