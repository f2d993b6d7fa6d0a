"""Data augmentation: other speakers, pitches, durations, rooms, noises and microphones.

The sound changes, and the target motor track does not.
"""

import numpy as np
import soxr
from scipy import ndimage, signal

from lallo.arrays import RATE_HZ, Array
from lallo.hearing import surroundings
from lallo.hearing.features import features
from lallo.hearing.frames import BIN_HZ, HOP
from lallo.hearing.frontend import frames_of
from lallo.learning.forward_map import gaps_cm
from lallo.learning.track import LOUDNESS, VELUM, VOICING, resampled
from lallo.pretraining import backgrounds
from lallo.pretraining.clips import Clips, Columns
from lallo.pretraining.overheard import samples_of
from lallo.pretraining.own_voice import random_voice, said
from lallo.pretraining.psola import respoken

Example = tuple[Array, Columns]

PITCH_RANGE_HZ = (50.0, 800.0)

_LONGEST = 170
_SHORTEST_VOWEL = 7
_MACHINES = (backgrounds.fan, backgrounds.motor, backgrounds.beeps, backgrounds.clatter)


class Augmenter:
    """Draws examples from `speech`, which has the `controls` that should be found in it."""

    def __init__(self, speech: Clips, rng: np.random.Generator, variety: int) -> None:
        self._speech, self._rng = speech, rng
        self._noises = [make(rng) for make in (backgrounds.hiss, backgrounds.fan) * variety]
        self._machines = [make(rng) for make in (backgrounds.motor, *_MACHINES) * variety]
        self._crowds = [
            backgrounds.crowd(rng, speech, int(rng.integers(5, 12))) for _ in range(variety)
        ]
        self._talk = [
            backgrounds.crowd(rng, speech, int(rng.integers(1, 4))) for _ in range(variety)
        ]

    def example(self) -> Columns:
        """A phrase's target columns, and the `features` of its augmented sound.

        `natural` is 0 in frames whose target envelope and embedding no longer fit the sound.
        """
        rng = self._rng
        kind = rng.choice(6, p=[0.47, 0.12, 0.1, 0.19, 0.04, 0.08])
        # Single words are a quarter of the frames, and most of what the robot will hear.
        speech = self._speech
        phrase = speech[int(rng.integers(len(speech)))] if rng.random() < 0.6 else None
        if phrase is None or len(phrase["audio"]) > _LONGEST:
            phrase = speech.draw(rng, int(rng.integers(40, _LONGEST)))
        audio = samples_of(phrase.pop("audio"))
        phrase["natural"] = np.ones(len(phrase["voiced"]), np.float32)
        change = (
            _resized,
            self._sung,
            self._held,
            self._bare_vowel,
            _in_own_voice,
            self._non_speech,
        )
        audio, phrase = change[kind](audio, phrase, rng)
        if rng.random() < (0.45 if change[kind] == self._bare_vowel else 0.1):
            audio = _bass_boosted(audio, rng)
        if kind != 3 and rng.random() < 0.3:  # cut as tightly as an editor or an endpointer might
            first, last = rng.integers(0, min(10, len(audio) // HOP // 3), 2)
            audio = audio[first * HOP : len(audio) - last * HOP]
            phrase = {name: rows[first : len(rows) - last] for name, rows in phrase.items()}
        elif change[kind] != self._non_speech and rng.random() < 0.45:
            audio, phrase = _between_pauses(audio, phrase, rng)
        return phrase | {"features": features(frames_of(self._recorded(audio)))}

    def _sung(self, audio: Array, phrase: Columns, rng: np.random.Generator) -> Example:
        return self._respoken(audio, phrase, np.arange(len(phrase["voiced"]), dtype=float), 1.0)

    def _held(self, audio: Array, phrase: Columns, rng: np.random.Generator) -> Example:
        """With its vowels drawn out."""
        vowel = ndimage.uniform_filter1d(ndimage.binary_erosion(_is_vowel(phrase)) * 1.0, 3)
        ends = np.cumsum(1 + vowel * np.exp(rng.uniform(-0.5, 1.9)))
        places = np.interp(np.arange(ends[-1])[:_LONGEST], ends - ends[0], np.arange(len(ends)))
        return self._respoken(audio, phrase, places, 0.3)

    def _bare_vowel(self, audio: Array, phrase: Columns, rng: np.random.Generator) -> Example:
        """A piece of its longest vowel, held, with or without silence around it."""
        runs = ndimage.find_objects(ndimage.label(_is_vowel(phrase))[0])
        (run,) = max(runs, key=lambda r: r[0].stop - r[0].start, default=(slice(0, 0),))
        if run.stop - run.start < _SHORTEST_VOWEL:
            return _resized(audio, phrase, rng)
        first, last = np.sort(rng.uniform(run.start + 1, run.stop - 2, 2))
        places = np.linspace(first, first + (last - first) * rng.random(), rng.integers(18, 80))
        pauses = rng.integers(0, 12, 2) * (rng.random(2) < 0.8)
        fades = np.minimum(*(np.arange(len(places))[::n] / rng.uniform(1, 6) for n in (1, -1)))
        gain = np.pad(fades.clip(0, 1) if pauses.any() else np.ones(len(places)), pauses)
        audio, phrase = self._respoken(audio, phrase, np.pad(places, pauses, "edge"), 0.35)
        audio *= np.interp(np.arange(len(audio)) / HOP - 1, np.arange(len(gain)), gain)
        loudness = phrase["controls"][:, LOUDNESS]
        loudness *= gain * max(0.8 / loudness.max(), 1)
        return audio, phrase | {"voiced": gain > 0.3, "pause": gain == 0}

    def _respoken(
        self, audio: Array, phrase: Columns, places: Array, chance_of_new_pitch: float
    ) -> Example:
        """Resynthesised by PSOLA, with frame k taken from frame `places[k]`."""
        rng, f0_hz = self._rng, phrase["f0_hz"] * phrase["voiced"]
        is_stretched = len(places) != len(f0_hz) or np.abs(np.diff(places) - 1).max() > 0.01
        phrase = {name: resampled(rows, places) for name, rows in phrase.items()}
        phrase["recording"] = np.rint(phrase["recording"])
        phrase["natural"] *= not is_stretched
        count = len(places)
        vibrato = rng.uniform(0, 0.03) * np.sin(np.arange(count) * rng.uniform(0.35, 0.7))
        new_hz, jitter = phrase["f0_hz"] * np.exp(vibrato), rng.uniform(0, 0.012)
        if rng.random() < chance_of_new_pitch:
            knots = rng.normal(0, rng.uniform(0, 0.35), 2 + count // 25)
            contour = np.interp(np.linspace(0, len(knots) - 1, count), np.arange(len(knots)), knots)
            if rng.random() < 0.3:  # creak
                new_hz, jitter = (
                    rng.uniform(50, 100) * np.exp(contour / 2),
                    rng.uniform(0, 0.4) ** 2,
                )
            else:
                new_hz = np.median(new_hz) * np.exp(rng.uniform(-0.3, 0.85) + contour + vibrato)
        phrase["f0_hz"] = new_hz = new_hz.clip(*PITCH_RANGE_HZ)
        return respoken(audio, f0_hz, places, new_hz, jitter, rng), phrase

    def _non_speech(self, audio: Array, phrase: Columns, rng: np.random.Generator) -> Example:
        """A sound that the robot should not say back."""
        phrase = {name: rows[: rng.integers(25, 70)] for name, rows in phrase.items()}
        phrase = {name: rows[: min(map(len, phrase.values()))] for name, rows in phrase.items()}
        count = len(phrase["voiced"])
        sounds = (self._machines, self._machines, self._crowds, self._noises)[rng.integers(4)]
        audio = self._piece(sounds, (count + 1) * HOP)
        if sounds is not self._crowds and rng.random() < 0.5:  # it starts and stops, like a word
            edge = np.minimum(np.arange(len(audio)), np.arange(len(audio))[::-1]) / HOP
            audio = audio * np.clip((edge - rng.uniform(2, 9)) / rng.uniform(0.2, 4), 0, 1)
        controls = np.zeros_like(phrase["controls"])
        none = np.zeros(count, np.float32)
        return audio, phrase | {
            "controls": controls,
            "voiced": none,
            "pause": 1 + none,
            "natural": none,
        }

    def _recorded(self, audio: Array) -> Array:
        """In a room, among other sounds, and through a microphone that may be poor."""
        rng = self._rng
        harshness = rng.choice([0.15, 1.0, 1.5], p=[0.35, 0.45, 0.2])

        def happens(chance: float) -> bool:
            return bool(rng.random() < chance * harshness)

        if happens(0.45):
            response = surroundings.room_response(rng, rng.uniform(0.12, 0.75), rng.uniform(-6, 12))
            audio = surroundings.in_room(audio, response)[: len(audio)]
        powers = np.mean(audio.reshape(-1, HOP) ** 2, axis=1) + 1e-12
        audio = audio / np.sqrt(powers[powers > powers.max() / 300].mean())
        for sounds, chance, snr_range_db in (
            (self._noises, 0.4, (3, 24)),
            (self._crowds, 0.28, (5, 22)),
            (self._machines, 0.18, (5, 22)),
            (self._talk, 0.08, (14, 30)),
            (self._noises, 5.0, (30, 65)),
        ):
            if happens(chance):
                audio += 10 ** (-rng.uniform(*snr_range_db) / 20) * self._piece(sounds, len(audio))
        gain = backgrounds.random_gain(rng, rng.uniform(0.5, 4.5))
        if happens(0.25):  # a small microphone has no bass
            gain /= np.hypot(1, (rng.uniform(90, 450) / (BIN_HZ + 1)) ** int(rng.integers(1, 4)))
        if happens(0.15):
            gain /= np.hypot(1, (BIN_HZ / rng.uniform(3300, 7500)) ** rng.integers(4, 30))
        audio = backgrounds.filtered(audio, gain)
        if happens(0.08):  # automatic gain control
            keep = np.exp(-1 / (RATE_HZ * np.exp(rng.uniform(np.log(0.01), np.log(0.3)))))
            power = signal.lfilter([1 - keep], [1, -keep], audio**2) + 1e-12
            audio = audio * (power + power.max() * 10 ** rng.uniform(-3.5, -1)) ** -rng.uniform(
                0.2, 0.5
            )
        audio = audio / (np.abs(audio).max() + 1e-9)
        if happens(0.14):
            audio = (audio * 10 ** (rng.uniform(2, 18) / 20)).clip(-1, 1)
        if happens(0.06):
            for start in rng.integers(len(audio), size=1 + len(audio) // RATE_HZ):
                audio[start : start + rng.integers(80, 640)] = 0
        recorded: Array = audio * 10 ** rng.uniform(-1.5, 0)
        return recorded

    def _piece(self, sounds: list[Array], samples: int) -> Array:
        sound = sounds[self._rng.integers(len(sounds))]
        return sound[(start := self._rng.integers(len(sound) - samples)) : start + samples]


def _bass_boosted(audio: Array, rng: np.random.Generator) -> Array:
    """In a breathy voice, or close to a headset: a shelf lifts the lowest harmonics 5 to 22 dB."""
    corner_hz, lift = rng.uniform(150, 450), 10 ** (rng.uniform(5, 22) / 20)
    bass = lift / np.hypot(1, (BIN_HZ / corner_hz) ** rng.uniform(1, 3))
    return backgrounds.filtered(audio, np.hypot(1, bass) / lift)


def _between_pauses(audio: Array, phrase: Columns, rng: np.random.Generator) -> Example:
    """Add up to 25 frames of silence on each side, in which the target loudness is 0."""
    before, after = rng.integers(0, 26, 2).tolist()
    padded = {
        name: np.pad(rows, [(before, after)] + [(0, 0)] * (rows.ndim - 1), "edge")
        for name, rows in phrase.items()
    }
    margins = np.r_[:before, len(padded["pause"]) - after : len(padded["pause"])]
    padded["voiced"][margins] = padded["natural"][margins] = 0
    padded["pause"][margins], padded["controls"][margins, LOUDNESS] = 1, 0
    return np.pad(audio, (before * HOP, after * HOP)), padded


def _is_vowel(phrase: Columns) -> Array:
    controls = phrase["controls"].astype(np.float32)
    is_open = gaps_cm(controls)[:, 2:].min(axis=1) > 0.12
    is_loud = phrase["envelope"].max(axis=1) > phrase["envelope"].max() - 1.3
    oral = (controls[:, VOICING] > 0.6) & (controls[:, VELUM] < 0.5)
    vowel: Array = is_open & is_loud & oral & (phrase["voiced"] > 0)
    return vowel


def _resized(audio: Array, phrase: Columns, rng: np.random.Generator) -> Example:
    """Played faster or slower, which is a smaller or a larger speaker."""
    # Most of the training voices are high, so those are more often lowered.
    speed = np.exp(rng.normal(-0.07 * np.log2(np.median(phrase["f0_hz"]) / 170), 0.06))
    audio = soxr.resample(audio, round(speed * 100), 100, "LQ" if speed > 1 else "QQ")
    speed = round(speed * 100) / 100
    count = len(audio) // HOP - 1
    places = (np.arange(count) + 1) * speed - 1
    phrase = {name: resampled(rows, places.clip(0)) for name, rows in phrase.items()}
    changed = {"f0_hz": phrase["f0_hz"] * speed, "recording": np.rint(phrase["recording"])}
    return audio[: (count + 1) * HOP], phrase | changed


def _in_own_voice(audio: Array, phrase: Columns, rng: np.random.Generator) -> Example:
    voice = random_voice(rng)
    f0_hz = (phrase["f0_hz"] * voice.f0_hz / np.median(phrase["f0_hz"])).clip(*PITCH_RANGE_HZ)
    return said(phrase["controls"].astype(np.float32), f0_hz, rng, voice), phrase | {"f0_hz": f0_hz}
