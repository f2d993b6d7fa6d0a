"""Real vowels as caregivers and microphones alter them. Praat does the altering, not lallo."""

from collections.abc import Callable

import numpy as np
import parselmouth
from parselmouth.praat import call

from lallo.arrays import RATE_HZ, Array

Span = tuple[float, float]
Alteration = Callable[[Array, Span, np.random.Generator], Array]
"""Is given the audio, and the start and end of its vowel in seconds."""


def _resynthesized(
    audio: Array, span_s: Span, duration_s: float = 0.0, tune_hz: tuple[float, ...] = ()
) -> Array:
    manipulation = call(parselmouth.Sound(audio, RATE_HZ), "To Manipulation", 0.01, 70, 500)
    (start_s, end_s), total_s = span_s, len(audio) / RATE_HZ
    if tune_hz:
        pitch = call("Create PitchTier", "pitch", 0, total_s)
        for time_s, f0_hz in zip(np.linspace(*span_s, len(tune_hz)), tune_hz, strict=True):
            call(pitch, "Add point", time_s, f0_hz)
        call([manipulation, pitch], "Replace pitch tier")
    # Praat's result is at most three times as long as its input.
    factor = duration_s / (end_s - start_s) or 1.0
    durations = call("Create DurationTier", "duration", 0, total_s)
    for point in ((start_s, 1), (start_s + 0.005, factor), (end_s - 0.005, factor), (end_s, 1)):
        call(durations, "Add point", *point)
    call([manipulation, durations], "Replace duration tier")
    return np.asarray(call(manipulation, "Get resynthesis (overlap-add)").values[0], np.float32)


def _held(audio: Array, span_s: Span, rng: np.random.Generator) -> Array:
    return _resynthesized(audio, span_s, rng.uniform(0.6, 1.3))


def _sung(audio: Array, span_s: Span, rng: np.random.Generator) -> Array:
    """As to a baby: for 0.5 s, rising to twice the speaker's pitch and falling again."""
    f0_hz = parselmouth.Sound(audio, RATE_HZ).to_pitch().selected_array["frequency"]
    usual_hz = float(np.median(f0_hz[f0_hz > 0]))
    return _resynthesized(audio, span_s, 0.5, (1.2 * usual_hz, 2 * usual_hz, usual_hz))


def _creaky(audio: Array, span_s: Span, rng: np.random.Generator) -> Array:
    return _resynthesized(audio, span_s, tune_hz=tuple(60 * rng.lognormal(0, 0.1, 8)))


def _clipped(audio: Array, span_s: Span, rng: np.random.Generator) -> Array:
    return np.asarray(4 * audio / np.abs(audio).max()).clip(-1, 1)


def _levelled(audio: Array, span_s: Span, rng: np.random.Generator) -> Array:
    """By a gain control that follows the last 25 ms, over a range of 25 dB."""
    power = np.convolve(audio**2, np.ones(RATE_HZ // 40))[: len(audio)]
    levelled = audio / np.sqrt(np.maximum(power / power.max(), 10**-2.5))
    return np.asarray(0.9 * levelled / np.abs(levelled).max(), np.float32)


def _dropped(audio: Array, span_s: Span, rng: np.random.Generator) -> Array:
    after_s = np.arange(len(audio)) / RATE_HZ - rng.uniform(span_s[0], span_s[1] - 0.03)
    return np.where((after_s > 0) & (after_s < 0.03), 0, audio)


def _buzzing(audio: Array, span_s: Span, rng: np.random.Generator) -> Array:
    """A sawtooth of 120 Hz, 10 dB below the vowel."""
    level = audio[slice(*(round(time_s * RATE_HZ) for time_s in span_s))].std()
    padded = np.pad(audio, RATE_HZ // 2)
    buzz = np.arange(len(padded)) * 120 / RATE_HZ % 1 - 0.5
    return np.asarray(padded + buzz * level / buzz.std() / 10**0.5, np.float32)


ALTERATIONS: dict[str, Alteration] = {
    "held 0.6 to 1.3 s": _held,
    "sing-song": _sung,
    "clipped by 12 dB": _clipped,
    "creak at 60 Hz": _creaky,
    "fast gain control": _levelled,
    "a dropout of 30 ms": _dropped,
    "buzz at 10 dB": _buzzing,
}
