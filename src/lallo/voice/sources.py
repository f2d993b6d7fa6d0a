"""The signals that drive the ladder: glottal pulses with breath noise, and the noise of a jet."""

import numpy as np

from lallo.arrays import RATE_HZ, Array
from lallo.compiled import compiled
from lallo.voice import glottis
from lallo.voice.ticks import SAMPLES_PER_TICK
from lallo.voice.voices import Voice

_JITTER, _SHIMMER = 0.004, 0.02
"""The largest relative change of each period's frequency, and of its amplitude."""
_ASPIRATION_LEVEL, _ASPIRATION_POLE = 0.03, 0.5
_BREATHY_CUTOFF_HZ = 500.0
_CLICK = 8.0
"""The pressure step at a release, over the peak of the jet's noise."""

# A jet that strikes the teeth is sharp, one at the palate is dull, and one at the lips is flat. By
# the distance from the constriction to the teeth: the noise's strength, the double pole and the two
# zeros that shape it, and the pole that makes a thud of the release.
_BEHIND_TEETH_CM = (0.0, 0.3, 1.3, 2.2, 3.3, 4.5, 6.0, 10.0)
_JET_LEVEL = (0.022, 0.022, 0.025, 0.09, 0.4, 0.6, 1.0, 0.5)
_JET_POLE = (0.1, 0.0, 0.0, 0.35, 0.6, 0.78, 0.88, 0.88)
_JET_ZERO = (0.0, 0.9, 0.9, 1.0, 1.0, 0.85, 0.4, 0.4)
_SECOND_ZERO = (0.0, 0.5, 0.6, 0.9, 0.8, 0.0, 0.0, 0.0)
_CLICK_POLE = (0.78, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0)


class Sources:
    def __init__(self, voice: Voice, oversampling: int, rng: np.random.Generator) -> None:
        self._oversampling = oversampling
        self._rng = rng
        # Two periods, so that the samples between two audio samples need not wrap round.
        self._pulse = np.tile(glottis.pulse(voice), 2).astype(np.float32)
        self._glottis_state, self._jet_state = np.zeros(6), np.zeros(5)

    def run(self, ticks: Array) -> tuple[Array, Array]:
        """The oversampled glottal source, and the jet's noise."""
        draws = self._rng.random((len(ticks), 2, SAMPLES_PER_TICK), np.float32)
        glottal = _phonate(self._pulse, ticks, draws, self._oversampling, self._glottis_state)
        return glottal, _frication(ticks, draws, self._jet_state)


@compiled
def _phonate(pulse: Array, ticks: Array, draws: Array, oversampling: int, state: Array) -> Array:
    glottal = np.empty((len(ticks), SAMPLES_PER_TICK, oversampling), np.float32)
    phase, jitter, shimmer = state[0], state[1], state[2]
    level, soft, hiss = state[3], state[4], state[5]
    softening = 2 * np.pi * _BREATHY_CUTOFF_HZ / RATE_HZ
    for index in range(len(ticks)):
        tick = ticks[index]
        stride = tick.f0_hz * (1 + jitter) * glottis.PULSE_SAMPLES / (RATE_HZ * oversampling)
        rise = (tick.voice * (1 + shimmer) - level) / SAMPLES_PER_TICK
        aspiration = tick.aspiration * _ASPIRATION_LEVEL
        # Folds that are not fully together close gently, and lose their upper harmonics.
        modal = tick.voicing * tick.voicing
        for sample in range(SAMPLES_PER_TICK):
            hiss = _ASPIRATION_POLE * hiss + (2 * draws[index, 0, sample] - 1)
            level += rise
            soft += softening * (pulse[np.uint32(phase)] - soft)
            # The faint offset keeps silence from decaying into denormal numbers, which are slow.
            steady = level * (1 - modal) * soft + aspiration * hiss + 1e-12
            for now in range(oversampling):
                sharp = pulse[np.uint32(phase + now * stride)]
                glottal[index, sample, now] = steady + level * modal * sharp
            phase += oversampling * stride
            if phase >= glottis.PULSE_SAMPLES:
                phase -= glottis.PULSE_SAMPLES
                jitter = _JITTER * (2 * draws[index, 0, 0] - 1)
                shimmer = _SHIMMER * (2 * draws[index, 0, 1] - 1)
    state[0], state[1], state[2] = phase, jitter, shimmer
    state[3], state[4], state[5] = level, soft, hiss
    return glottal.reshape(-1)


@compiled
def _frication(ticks: Array, draws: Array, state: Array) -> Array:
    frication = np.empty(len(ticks) * SAMPLES_PER_TICK, np.float32)
    click, last, last_sharp, once, twice = state[0], state[1], state[2], state[3], state[4]
    for index in range(len(ticks)):
        tick = ticks[index]
        place_cm = tick.behind_teeth_cm
        keep, ring = _jet(place_cm, _JET_POLE), _jet(place_cm, _CLICK_POLE)
        cancel, cancel_again = _jet(place_cm, _JET_ZERO), _jet(place_cm, _SECOND_ZERO)
        strength = _jet(place_cm, _JET_LEVEL) * (1 - keep) * (1 - keep)
        click += _CLICK * tick.release
        for sample in range(SAMPLES_PER_TICK):
            white = (2 * draws[index, 1, sample] - 1) * tick.frication + click
            sharp = white - cancel * last
            once = keep * once + strength * (sharp - cancel_again * last_sharp) + 1e-12
            twice = keep * twice + once
            frication[index * SAMPLES_PER_TICK + sample] = twice
            click, last, last_sharp = ring * click + 1e-12, white, sharp
    state[0], state[1], state[2], state[3], state[4] = click, last, last_sharp, once, twice
    return frication


@compiled
def _jet(behind_teeth_cm: float, values: tuple[float, ...]) -> float:
    """Linear interpolation in a row of the jet's table. `np.interp` takes seconds to compile."""
    for knot in range(1, len(values)):
        near_cm, far_cm = _BEHIND_TEETH_CM[knot - 1], _BEHIND_TEETH_CM[knot]
        if behind_teeth_cm < far_cm:
            part = (behind_teeth_cm - near_cm) / (far_cm - near_cm)
            return values[knot - 1] + (values[knot] - values[knot - 1]) * part
    return values[-1]
