"""Pitch-synchronous overlap-add (Moulines and Charpentier 1990): the same vowel, longer or sung."""

import numpy as np

from lallo.arrays import RATE_HZ, Array
from lallo.compiled import compiled
from lallo.hearing.frames import HOP

_UNVOICED_SAMPLES = 120


def respoken(
    audio: Array,
    f0_hz: Array,
    places: Array,
    new_f0_hz: Array,
    jitter: float,
    rng: np.random.Generator,
) -> Array:
    """Frame k of the result is frame `places[k]` of the audio, at `new_f0_hz[k]`.

    `f0_hz` is 0 for a voiceless frame. `jitter` is the relative spread of each period.
    """
    draws = rng.standard_normal((len(places) + 1) * HOP // 4)
    return _overlap_add(audio, _pulses(audio, f0_hz), f0_hz, places, new_f0_hz, jitter, draws)


@compiled
def _pulses(audio: Array, f0_hz: Array) -> Array:
    """One sample in each period, each where the waveform best repeats the one before."""
    pulses, count, now, was_voiced = np.empty(len(audio), np.int64), 0, 0, False
    while now < len(audio):
        pitch_hz = f0_hz[min(max(round(now / HOP) - 1, 0), len(f0_hz) - 1)]
        period = int(RATE_HZ / pitch_hz) if pitch_hz else _UNVOICED_SAMPLES
        if pitch_hz and 2 * period <= now < len(audio) - 2 * period:
            if was_voiced:
                half, last, best, first = period // 2, pulses[count - 1], -1e9, now - period // 6
                for candidate in range(first, first + period // 3 + 1):
                    fit = 0.0
                    for offset in range(-half, half):
                        fit += audio[last + offset] * audio[candidate + offset]
                    # The pull towards energy keeps the mark on the glottal pulse.
                    fit += 0.05 * half * (audio[candidate] ** 2 - audio[candidate - half // 2] ** 2)
                    if fit > best:
                        best, now = fit, candidate
            else:
                now += int(np.abs(audio[now : now + period]).argmax())
            was_voiced = True
        else:
            was_voiced = False
        pulses[count] = now
        count, now = count + 1, now + period
    return pulses[:count]


@compiled
def _overlap_add(
    audio: Array,
    pulses: Array,
    f0_hz: Array,
    places: Array,
    new_f0_hz: Array,
    jitter: float,
    draws: Array,
) -> Array:
    result = np.zeros((len(places) + 1) * HOP, np.float32)
    now, count = 0.0, 0
    while now < len(result):
        frame = min(max(now / HOP - 1, 0.0), len(places) - 1.001)
        whole, part = int(frame), frame % 1
        place = places[whole] * (1 - part) + places[whole + 1] * part
        pitch_hz, source = f0_hz[round(place)], round((place + 1) * HOP)
        if pitch_hz:
            period = RATE_HZ / (new_f0_hz[whole] * (1 - part) + new_f0_hz[whole + 1] * part)
            source, reach = pulses[np.abs(pulses - source).argmin()], int(RATE_HZ / pitch_hz)
            gain = np.sqrt(period / reach) * (1 + min(0.03 + 2 * jitter, 0.3) * draws[count])
            period *= np.exp(jitter * draws[count + 1])
        else:
            period = reach = _UNVOICED_SAMPLES
            source, gain = source + int(20 * draws[count]), 1.0
        centre, late = int(now), now % 1
        for offset in range(max(-reach, 1 - source, -centre), reach):
            if source + offset < len(audio) and centre + offset < len(result):
                sample = audio[source + offset] * (1 - late) + audio[source + offset - 1] * late
                result[centre + offset] += gain * sample * np.cos(np.pi / 2 * offset / reach) ** 2
        now, count = now + period, count + 2
    return result
