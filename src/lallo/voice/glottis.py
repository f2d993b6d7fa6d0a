"""The voice source: the Liljencrants-Fant pulse, shared by static and moving synthesis."""

from functools import lru_cache

import numpy as np

from lallo.arrays import Array
from lallo.voice.voices import MAN, Voice

PULSE_SAMPLES = 2048
CONDUCTANCE = 0.004
"""Of the vibrating glottis, averaged over a period, in cm⁵/(dyn·s). It widens the formants."""
LEVEL = 0.2
"""The pulse's negative peak at loudness 1, in units of full scale."""

# Modal voice, in fractions of a period: peak flow, closure, and the return phase's time constant.
_PEAK, _CLOSURE, _RETURN = 0.45, 0.6, 0.006


@lru_cache
def pulse(voice: Voice) -> Array:
    """One period of the derivative of glottal flow, which is what the lips radiate."""
    time = np.arange(PULSE_SAMPLES) / PULSE_SAMPLES
    opening = time[time <= _CLOSURE]
    # Higher voices close more gently, and so have a steeper spectrum.
    return_phase = min(_RETURN * (voice.f0_hz / MAN.f0_hz) ** 2, 0.04)
    returning = -np.exp(-(time[len(opening) :] - _CLOSURE) / return_phase)
    sine, before_closure = np.sin(np.pi * opening / _PEAK), opening - opening[-1]
    # Newton's method finds the growth rate at which the flow comes back to zero.
    rising, returned = sine / -sine[-1], returning.sum()
    for _ in range(8):
        rising *= np.exp(-(rising.sum() + returned) / (rising @ before_closure) * before_closure)
    scaled: Array = LEVEL * np.concatenate([rising, returning])
    return scaled


@lru_cache
def harmonics(voice: Voice = MAN) -> Array:
    """The complex amplitudes of the pulse's harmonics, from the fundamental up."""
    return np.fft.rfft(pulse(voice))[1:] * 2 / PULSE_SAMPLES
