"""Any written word in a simulated person's voice, by the eSpeak that is built into Praat."""

from functools import cache

import numpy as np
import parselmouth
import soxr
from parselmouth.praat import call

from lallo.arrays import RATE_HZ
from lallo.game.study import Language
from lallo.sim.people import Person
from lallo.sim.phonetics import TimedPhoneme
from lallo.sim.speech import LIP_STEP_S, SPEECH_RMS, Spoken

_LANGUAGES = {"en": "English (Great Britain)", "pt": "Portuguese (Portugal)", "it": "Italian"}
_ESPEAK_HZ, _ESPEAK_F0_HZ = 22_050, 100.0
_WORDS_PER_MINUTE = 140
_STEP = round(LIP_STEP_S * RATE_HZ)
_AUDIBLE = 0.03


def speak_word(person: Person, text: str, language: Language, rng: np.random.Generator) -> Spoken:
    """Pitch, rate and tract length vary at random. The lips open with the sound's level."""
    scale = person.formant_scale * rng.lognormal(0, 0.015)
    pitch = np.clip(person.f0_hz * rng.lognormal(0, 0.06) / scale / _ESPEAK_F0_HZ, 0.5, 2)
    rate = max(_WORDS_PER_MINUTE * rng.lognormal(0, 0.1) / person.tempo / scale, 80)
    voice, tune = _synthesizer(language), rng.uniform(0.5, 1.5)
    call(voice, "Speech output settings", _ESPEAK_HZ, 0.01, float(pitch), tune, rate, "IPA")
    (sound,) = call(voice, "To Sound", text, "no")
    # Resampling multiplies the formants by `scale`, as a shorter tract would.
    audio = soxr.resample(sound.values[0], _ESPEAK_HZ * scale, RATE_HZ)
    steps = np.pad(audio, (0, _STEP - len(audio) % _STEP)).reshape(-1, _STEP)
    levels = steps.std(axis=1) + 1e-9
    first, last = np.flatnonzero(levels > _AUDIBLE * levels.max())[[0, -1]]
    gain = SPEECH_RMS * rng.lognormal(0, 0.25) / levels.max()
    audio = (gain * steps[: last + 3]).ravel().astype(np.float32)
    opening = levels[: last + 3] / levels.max()
    word = TimedPhoneme(text, first * LIP_STEP_S, (last + 1) * LIP_STEP_S)
    return Spoken(audio, opening, np.full_like(opening, 0.5), (word,))


@cache
def _synthesizer(language: Language) -> parselmouth.Data:
    made: parselmouth.Data = call("Create SpeechSynthesizer", _LANGUAGES[language], "Male1")
    return made
