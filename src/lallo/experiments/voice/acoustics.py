"""The synthesizer's waveform as Praat measures it: formants, voice onset times and transitions."""

from dataclasses import dataclass

import numpy as np
import parselmouth
from parselmouth.praat import call

from lallo.arrays import RATE_HZ, Array
from lallo.hearing.formants import praat_formants
from lallo.voice import maeda, reference_phonemes, static, syllables
from lallo.voice.synthesizer import synthesize
from lallo.voice.trajectory import STEP_S, through
from lallo.voice.voices import MAN, Voice

MAEDA_VOWELS = "ieɛaɑɔouyøœ"

_MARGIN_S = 0.05
_HELD_S, _HELD_F0_HZ = 0.5, 100.0
"""Low for every voice, as widely spaced harmonics hide the formants."""
_ONSET_S, _STEADY_S = 0.015, 0.16
"""After the release."""


@dataclass(frozen=True)
class Stop:
    voice_onset_ms: float
    """From the release to the first glottal pulse: negative when the voice leads."""
    onset_hz: Array
    vowel_hz: Array
    """F1 and F2, like `onset_hz`."""


def held_formants(position: Array, voice: Voice = MAN, seed: int = 0) -> Array:
    """Praat's F1 to F3 on the time-domain waveform of a held position."""
    held = through([position], [_HELD_S], _HELD_F0_HZ)
    return _steady_formants(synthesize(held, voice, seed), voice)


def control_formants(position: Array, voice: Voice = MAN) -> Array:
    """The same on a sound made from the solver's own spectrum: any error here is Praat's."""
    return _steady_formants(static.sounds(position, voice, _HELD_F0_HZ, _HELD_S)[0], voice)


def stop(syllable: str, voice: Voice = MAN, seed: int = 0) -> Stop:
    trajectory = syllables.plan(reference_phonemes.gestures(syllable), voice)
    is_open = static.min_area_cm2(trajectory.positions) > 2 * maeda.CLOSED_CM2
    release_s = is_open.argmax() * STEP_S
    sound = _sound(audio := synthesize(trajectory, voice, seed))
    pitch = sound.to_pitch_cc(
        pitch_floor=0.7 * voice.f0_hz, pitch_ceiling=1.5 * voice.f0_hz, voicing_threshold=0.6
    )
    pulses = call([sound, pitch], "To PointProcess (cc)")
    onset_hz, vowel_hz = _formants(audio, release_s + np.array([_ONSET_S, _STEADY_S]), voice, 0.012)
    return Stop(
        voice_onset_ms=1000 * (call(pulses, "Get time from index", 1) - release_s),
        onset_hz=onset_hz[:2],
        vowel_hz=vowel_hz[:2],
    )


def _steady_formants(audio: Array, voice: Voice) -> Array:
    times_s = np.arange(0.1, _HELD_S - 0.1, 0.01)
    measured: Array = np.median(_formants(audio, times_s, voice, 0.025), axis=0)
    return measured


def _sound(audio: Array) -> parselmouth.Sound:
    padded = np.pad(audio.astype(float), round(_MARGIN_S * RATE_HZ))
    return parselmouth.Sound(padded, RATE_HZ, start_time=-_MARGIN_S)


def _formants(audio: Array, times_s: Array, voice: Voice, window_s: float) -> Array:
    ceiling_hz = 5000 * 2 / (voice.mouth_scale + voice.pharynx_scale)
    padded = np.pad(audio, round(_MARGIN_S * RATE_HZ))
    return praat_formants(padded, times_s + _MARGIN_S, ceiling_hz, 0.0025, window_s).hz
