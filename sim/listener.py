"""What a simulated person hears in the robot's audio. They know nothing else about the robot."""

from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import compress, groupby, pairwise

import numpy as np
import parselmouth
import soxr

from lallo.arrays import RATE_HZ, Array
from lallo.hearing.formants import praat_formants
from lallo.sim.onsets import CLASSES, consonants
from lallo.sim.people import VOWEL_FORMANTS_HZ, formant_scale_at

STEP_S = 0.01
TOLERANCE_BARK = 0.8
"""A vowel this far from the nearest native one is only just acceptable."""

_F2_WEIGHT = 0.7  # listeners notice a change in F1 sooner than one in F2
_SHORTEST_FRAMES = 5
_AUDIBLE_DB = 18
_GLIDE_BARK = 1.0
_DRIFT_BARK = 2.2
_TIE_BARK = 0.15  # on the border of two vowels, a listener hears the one they expect
_UNDERSHOOT_BARK = 1.3
_TRANSITION_S, _CLOSURE_S = 0.03, 0.11
_SURE = 0.5
_WIDEST_FORMANT_HZ = 700


@dataclass(frozen=True)
class Transcription:
    phonemes: tuple[str, ...] = ()
    """Empty if nothing was voiced. Vowels next to each other are a glide."""
    distance_bark: float = np.inf
    """From the worst vowel to the native vowel that it was taken for."""
    duration_s: float = 0.0
    readings: tuple[frozenset[str], ...] = ()
    """For each phoneme, the intended phonemes that it would be accepted as."""
    held: frozenset[str] = frozenset()
    """The single vowels that the whole sound would be accepted as, judged by its middle third."""

    def passes_for(self, phonemes: Sequence[str]) -> bool:
        if len(phonemes) == 1:
            return phonemes[0] in self.held
        pairs = zip(phonemes, self.readings, strict=False)
        return 0 < len(phonemes) == len(self.readings) and all(p in good for p, good in pairs)


@dataclass(frozen=True)
class _Sound:
    name: str
    readings: frozenset[str]
    distance_bark: float = 0.0


class Listener:
    """Transcribes one talker, whose formants it normalises by the median of their recent pitch."""

    def __init__(self, vowels_hz: Mapping[str, Sequence[float]] = VOWEL_FORMANTS_HZ) -> None:
        self._names = tuple(vowels_hz)
        self._native = vowel_space(np.array([hz[:2] for hz in vowels_hz.values()]))
        self._pitches_hz: deque[float] = deque(maxlen=25)

    def hear(self, audio: Array) -> Transcription:
        times_s, formants_hz = self._track(audio)
        if len(times_s) < _SHORTEST_FRAMES:
            return Transcription()
        onsets = consonants(audio, self._scale)
        edges_s = [-np.inf, *(onset.time_s for onset in onsets), np.inf]
        sounds: list[_Sound] = []
        for onset, (start_s, end_s) in zip([None, *onsets], pairwise(edges_s), strict=True):
            within = (times_s > start_s + _TRANSITION_S) & (times_s < end_s - _CLOSURE_S)
            if onset is not None and within.any():
                sure = onset.probability >= _SURE
                sounds.append(_Sound(onset.consonant, frozenset([onset.consonant] if sure else [])))
                sounds.append(self._syllable_vowel(formants_hz[within]))
            elif within.sum() >= _SHORTEST_FRAMES:
                sounds += (
                    [self._syllable_vowel(formants_hz[within])]
                    if onsets
                    else self._vowels(formants_hz)
                )
        sounds = sounds or self._vowels(formants_hz)
        return Transcription(
            phonemes=tuple(sound.name for sound in sounds),
            distance_bark=max(sound.distance_bark for sound in sounds),
            duration_s=float(times_s[-1] - times_s[0]) + 3 * STEP_S,
            readings=tuple(sound.readings for sound in sounds),
            held=frozenset()
            if any(sound.name in CLASSES for sound in sounds)
            else self._held(formants_hz),
        )

    def formants_hz(self, audio: Array) -> Array:
        """A held vowel's F1 and F2 at the size of the average man, or NaN if it is not voiced."""
        _, formants_hz = self._track(audio)
        if len(formants_hz) < _SHORTEST_FRAMES:
            return np.full(2, np.nan)
        return np.asarray(np.median(formants_hz, axis=0))

    def identify(self, formants_hz: Array) -> tuple[str, float]:
        """The nearest native vowel, and its distance in Bark."""
        distances = np.linalg.norm(self._native - vowel_space(formants_hz), axis=1)
        return self._names[distances.argmin()], float(distances.min())

    def unlike(self, vowel: str, by_bark: float) -> list[str]:
        """The native vowels at least this far from `vowel`."""
        distances = np.linalg.norm(self._native - self._native[self._names.index(vowel)], axis=1)
        return [name for name, far in zip(self._names, distances >= by_bark, strict=True) if far]

    @property
    def _scale(self) -> float:
        return formant_scale_at(float(np.median(self._pitches_hz)))

    def _held(self, formants_hz: Array) -> frozenset[str]:
        third = len(formants_hz) // 3
        middle = vowel_space(np.median(formants_hz[third:-third], axis=0))
        drift = np.linalg.norm(vowel_space(np.array(_targets_hz(formants_hz))) - middle, axis=1)
        distances = np.linalg.norm(self._native - middle, axis=1)
        good = distances <= min(TOLERANCE_BARK, distances.min() + _TIE_BARK)
        return frozenset(
            compress(self._names, good & (drift.min() < _GLIDE_BARK) & (drift.max() < _DRIFT_BARK))
        )

    def _vowels(self, formants_hz: Array) -> list[_Sound]:
        """Each target of a glide must be nearer to the intended vowel than to any other."""
        identified = map(self.identify, _targets_hz(formants_hz))
        return [
            _Sound(name, frozenset([name] if distance <= TOLERANCE_BARK else []), distance)
            for _, run in groupby(identified, key=lambda vowel: vowel[0])
            for name, distance in [min(run)]
        ]

    def _syllable_vowel(self, formants_hz: Array) -> _Sound:
        """Beside a consonant, listeners expect a vowel to fall short of its target."""
        target_hz = np.median(formants_hz[len(formants_hz) // 3 :], axis=0)
        near = np.linalg.norm(self._native - vowel_space(target_hz), axis=1) <= _UNDERSHOOT_BARK
        name, distance = self.identify(target_hz)
        return _Sound(name, frozenset(compress(self._names, near)), distance)

    def _track(self, audio: Array) -> tuple[Array, Array]:
        """Praat's F1 and F2 in the voiced, audible frames."""
        nothing = np.zeros(0), np.zeros((0, 2))
        if len(audio) < 0.07 * RATE_HZ:
            return nothing
        pitch = parselmouth.Sound(audio, RATE_HZ).to_pitch_ac(STEP_S, 70, pitch_ceiling=600)
        f0_hz, times_s = pitch.selected_array["frequency"], pitch.xs()
        windows = np.rint(times_s * RATE_HZ).astype(int)[:, None] + np.arange(-240, 240)
        power = (audio[windows] ** 2).mean(axis=1)
        voiced = (f0_hz > 0) & (power > power.max() * 10 ** (-_AUDIBLE_DB / 10))
        if voiced.sum() < _SHORTEST_FRAMES:
            return nothing
        self._pitches_hz.append(float(np.median(f0_hz[voiced])))
        scale = self._scale
        # Played slower by `scale`, any voice has a man's five formants below 5 kHz.
        slowed = soxr.resample(audio, RATE_HZ / scale, 10_000)
        poles = praat_formants(slowed, step_s=STEP_S * scale, rate_hz=10_000, count=5)
        rows = np.abs(poles.time_s - scale * times_s[voiced, None]).argmin(axis=1)
        formants_hz = np.array(list(map(_lowest_two, poles.hz[rows], poles.bandwidths_hz[rows])))
        found = np.isfinite(formants_hz).all(axis=1)
        return times_s[voiced][found], formants_hz[found]


def vowel_space(formants_hz: Array) -> Array:
    """F1 and F2 in Bark (Traunmüller 1990), weighted so that distances are perceptual."""
    hz = formants_hz[..., :2]
    return np.asarray((26.81 * hz / (1960 + hz) - 0.53) * [1, _F2_WEIGHT])


def _lowest_two(poles_hz: Array, bandwidths_hz: Array) -> list[float]:
    """F1 and F2 in Hz, skipping Burg's spurious poles: very wide ones, and shoulders of a peak."""
    poles = zip(poles_hz.tolist(), bandwidths_hz.tolist(), strict=True)
    peaks_hz = [
        hz
        for (hz, width_hz), (next_hz, next_width_hz) in pairwise(poles)
        if width_hz < _WIDEST_FORMANT_HZ
        and not (hz > 1500 and next_hz - hz < 450 and width_hz > max(200, 1.6 * next_width_hz))
    ]
    return [*peaks_hz, np.nan, np.nan][:2]


def _targets_hz(formants_hz: Array) -> list[Array]:
    """One target for a held vowel; for a glide, its ends and the places where it turns."""
    padded = np.pad(formants_hz, ((2, 2), (0, 0)), "reflect")
    smooth = np.median(np.lib.stride_tricks.sliding_window_view(padded, 5, axis=0), axis=-1)
    path = vowel_space(smooth)
    inset = len(path) // 12
    first, last = inset, len(path) - 1 - inset
    corners = [first, *_turns(path, first, last), last]
    if len(corners) == 2 and np.linalg.norm(path[first] - path[last]) < _GLIDE_BARK:
        return [np.median(formants_hz, axis=0)]
    return list(smooth[corners])


def _turns(path: Array, first: int, last: int) -> list[int]:
    """Douglas and Peucker's simplification of the path between two frames."""
    chord, offsets = path[last] - path[first], path[first : last + 1] - path[first]
    along = np.clip(offsets @ chord / max(chord @ chord, 1e-9), 0, 1)
    away = np.linalg.norm(offsets - along[:, None] * chord, axis=1)
    if away.max() < 1.3 * _GLIDE_BARK:
        return []
    turn = first + int(away.argmax())
    return [*_turns(path, first, turn), turn, *_turns(path, turn, last)]
