"""The signals that drive the ladder: glottal pulses with breath noise, and the noise of a jet."""

import numpy as np

from lallo.arrays import RATE_HZ, Array
from lallo.compiled import compiled
from lallo.voice import glottis
from lallo.voice.airflow import Breath
from lallo.voice.ladder import SAMPLES_PER_TICK
from lallo.voice.voices import Voice

_JITTER, _SHIMMER = 0.004, 0.02
_ASPIRATION_LEVEL, _ASPIRATION_POLE = 0.03, 0.5
_BREATHY_CUTOFF_HZ = 500.0
_CLICK = 8.0
"""The pressure step at a release, over the peak of the jet's noise."""

# A jet that strikes the teeth is sharp; one at the lips or the palate is dull. By the distance from
# the constriction to the teeth: the noise's strength, and the double pole and zero that shape it.
_BEHIND_TEETH_CM = (0.0, 0.3, 2.0, 3.5, 6.0, 10.0)
_JET_LEVEL = (0.08, 0.04, 0.04, 0.25, 1.0, 0.5)
_JET_POLE = (0.6, 0.0, 0.0, 0.7, 0.88, 0.88)
_JET_ZERO = (0.0, 1.0, 1.0, 0.8, 0.4, 0.4)


class Sources:
    def __init__(self, voice: Voice, oversampling: int, rng: np.random.Generator) -> None:
        self._oversampling = oversampling
        self._rng = rng
        # Two periods, so that the samples between two audio samples need not wrap round.
        self._pulse = np.tile(glottis.pulse(voice), 2).astype(np.float32)
        self._glottis_state, self._jet_state = np.zeros(6), np.zeros(3)

    def run(
        self, breath: Breath, f0_hz: Array, voicing: Array, behind_teeth_cm: Array
    ) -> tuple[Array, Array]:
        """The oversampled glottal source, and the jet's noise, from controls for each tick."""
        chance = self._rng.random((len(f0_hz), 2, SAMPLES_PER_TICK), np.float32) * 2 - 1
        level, pole, zero = (
            np.interp(behind_teeth_cm, _BEHIND_TEETH_CM, values)
            for values in (_JET_LEVEL, _JET_POLE, _JET_ZERO)
        )
        glottal = _phonate(
            self._pulse, breath, f0_hz, voicing, chance, self._oversampling, self._glottis_state
        )
        return glottal, _hiss(breath, level, pole, zero, chance, self._jet_state)


@compiled
def _phonate(
    pulse: Array,
    breath: Breath,
    f0_hz: Array,
    voicing: Array,
    chance: Array,
    oversampling: int,
    state: Array,
) -> Array:
    glottal = np.empty((len(f0_hz), SAMPLES_PER_TICK, oversampling), np.float32)
    phase, jitter, shimmer = state[0], state[1], state[2]
    level, soft, hiss = state[3], state[4], state[5]
    softening = 2 * np.pi * _BREATHY_CUTOFF_HZ / RATE_HZ
    for tick in range(len(f0_hz)):
        stride = f0_hz[tick] * (1 + jitter) * glottis.PULSE_SAMPLES / (RATE_HZ * oversampling)
        rise = (breath.voice[tick] * (1 + shimmer) - level) / SAMPLES_PER_TICK
        aspiration = breath.aspiration[tick] * _ASPIRATION_LEVEL
        # Folds that are not fully together close gently, and lose their upper harmonics.
        modal = voicing[tick] * voicing[tick]
        for sample in range(SAMPLES_PER_TICK):
            hiss = _ASPIRATION_POLE * hiss + chance[tick, 0, sample]
            level += rise
            soft += softening * (pulse[np.uint32(phase)] - soft)
            # The faint offset keeps silence from decaying into denormal numbers, which are slow.
            steady = level * (1 - modal) * soft + aspiration * hiss + 1e-12
            for now in range(oversampling):
                sharp = pulse[np.uint32(phase + now * stride)]
                glottal[tick, sample, now] = steady + level * modal * sharp
            phase += oversampling * stride
            if phase >= glottis.PULSE_SAMPLES:
                phase -= glottis.PULSE_SAMPLES
                jitter, shimmer = _JITTER * chance[tick, 0, 0], _SHIMMER * chance[tick, 0, 1]
    state[0], state[1], state[2] = phase, jitter, shimmer
    state[3], state[4], state[5] = level, soft, hiss
    return glottal.reshape(-1)


@compiled
def _hiss(
    breath: Breath, level: Array, pole: Array, zero: Array, chance: Array, state: Array
) -> Array:
    frication = np.empty(len(level) * SAMPLES_PER_TICK, np.float32)
    last, once, twice = state[0], state[1], state[2]
    for tick in range(len(level)):
        keep, cancel, strength = pole[tick], zero[tick], level[tick] * (1 - pole[tick]) ** 2
        for sample in range(SAMPLES_PER_TICK):
            white = chance[tick, 1, sample] * breath.frication[tick]
            if sample == 0:
                white += _CLICK * breath.release[tick]
            once = keep * once + strength * (white - cancel * last) + 1e-12
            twice = keep * twice + once
            frication[tick * SAMPLES_PER_TICK + sample], last = twice, white
    state[0], state[1], state[2] = last, once, twice
    return frication
