"""Gestures to a trajectory. The rules know where the tract constricts, and no language."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Literal, get_args

import numpy as np

from lallo.arrays import Array
from lallo.errors import LalloError
from lallo.voice import coarticulation, maeda
from lallo.voice.coarticulation import Place
from lallo.voice.trajectory import STEP_S, Trajectory
from lallo.voice.voices import F0_RANGE_HZ, MAN, Voice

Kind = Literal["vowel", "stop", "nasal", "fricative"]


@dataclass(frozen=True)
class Gesture:
    position: Array
    """For a consonant, any position whose tightest constriction is at the right place."""
    kind: Kind = "vowel"
    voiced: bool = True

    def __post_init__(self) -> None:
        if self.kind not in get_args(Kind):
            raise LalloError(f"there is no gesture {self.kind!r}. Use {', '.join(get_args(Kind))}.")
        if maeda.checked(self.position).ndim != 1:
            raise LalloError("a gesture has several positions. Give it one.")


@dataclass(frozen=True)
class _Timing:
    """Light articulators move fast; the further back a closure, the longer voice waits after it."""

    release_s: tuple[float, ...]
    """How long each of the six parameters takes to go from the consonant to the vowel."""
    voiced_lag_s: float
    voiceless_lag_s: float


_TIMING: dict[Place, _Timing] = {
    "lips": _Timing((0.08, 0.08, 0.08, 0.08, 0.06, 0.08), 0.0, 0.05),
    "tip": _Timing((0.10, 0.12, 0.12, 0.07, 0.10, 0.10), 0.005, 0.065),
    "body": _Timing((0.12, 0.14, 0.12, 0.12, 0.10, 0.10), 0.015, 0.08),
}
_HOLD_S: dict[Kind, float] = {"vowel": 0.06, "stop": 0.075, "nasal": 0.11, "fricative": 0.14}
_LAST_VOWEL_S = 0.12
"""A word's last vowel is longer by this much."""
_CLOSING_S, _GLIDE_S, _PAUSE_S = 0.07, 0.1, 0.12
_ONSET_S, _OFFSET_S, _RING_S = 0.025, 0.07, 0.02
_GLOTTIS_S, _VELUM_S = 0.02, 0.1
_BREATH_S = 0.03
"""A voiceless vowel, which is [h], is held for this long."""
_PITCH_START, _PITCH_END, _PITCH_AFTER_VOICELESS = 1.1, 0.86, 0.1

_Key = tuple[tuple[float, ...], Kind, bool]
_NEUTRAL: _Key = ((0.0,) * len(maeda.PARAMETERS), "vowel", False)


def plan(words: Sequence[Sequence[Gesture]], voice: Voice = MAN) -> Trajectory:
    """Say each word on a falling pitch, with a short pause between words."""
    blocks: list[Array] = []
    for word in words:
        if not word:
            continue
        block = _word(tuple(_key(gesture) for gesture in word))
        if blocks:
            blocks.append(_move(blocks[-1][-1], block[0], _ease(_PAUSE_S)))
        blocks.append(block)
    if not blocks:
        raise LalloError("there is nothing to say. Give at least one sound.")
    steps = np.concatenate(blocks)
    pitch, loudness, voicing, velum = np.ascontiguousarray(steps[:, -4:].T)
    f0_hz = np.clip(voice.f0_hz * pitch, *F0_RANGE_HZ)
    return Trajectory(np.ascontiguousarray(steps[:, :-4]), f0_hz, loudness, voicing, velum)


@dataclass(frozen=True)
class _Held:
    """When a gesture's position is reached and left."""

    kind: Kind
    voiced: bool
    place: Place
    start_s: float
    end_s: float


def _key(gesture: Gesture) -> _Key:
    position = np.asarray(gesture.position, dtype=float)[: len(maeda.PARAMETERS)]
    return tuple(position.tolist()), gesture.kind, gesture.voiced


@lru_cache(maxsize=1024)
def _word(gestures: tuple[_Key, ...]) -> Array:
    """A row for each step: the position, then relative pitch, loudness, voicing and velum."""
    if gestures[-1][1] == "stop":
        gestures = (*gestures, _NEUTRAL)  # a stop that is never released cannot be heard
    positions, held = _articulate(gestures)
    time_s = np.arange(len(positions)) * STEP_S
    end_s = time_s[-1] - _RING_S
    fade_s = min(_OFFSET_S, end_s - _ONSET_S)
    loudness = np.interp(
        time_s,
        [0, _ONSET_S, max(end_s / 2 - fade_s, _ONSET_S), end_s - fade_s, end_s],
        [0, 1, 1, 0.75, 0],
    )
    pitch = np.interp(time_s, [0, end_s], [_PITCH_START, _PITCH_END])
    spread, velum = np.zeros((2, len(time_s)))
    for hold in held:
        timing = _TIMING[hold.place]
        if hold.kind == "nasal":
            velum = np.maximum(velum, _plateau(time_s, hold.start_s, hold.end_s + 0.03, _VELUM_S))
        if not hold.voiced:
            lag_s = timing.voiceless_lag_s - _GLOTTIS_S / 2 if hold.kind == "stop" else 0.0
            voice_s = hold.end_s + lag_s
            spread = np.maximum(spread, _plateau(time_s, hold.start_s, voice_s, _GLOTTIS_S))
            pitch += _PITCH_AFTER_VOICELESS * _plateau(time_s, voice_s, voice_s, 0.08)
    for hold in held:
        if hold.kind in ("stop", "fricative"):
            velum *= 1 - _plateau(time_s, hold.start_s + 0.02, hold.end_s, 0.02)
    return np.column_stack([positions, pitch, loudness, 1 - spread, velum])


def _articulate(gestures: tuple[_Key, ...]) -> tuple[Array, list[_Held]]:
    vowels = [index for index, (_, kind, _) in enumerate(gestures) if kind == "vowel"]
    last_voiced = max((index for index in vowels if gestures[index][2]), default=-1)
    blocks: list[Array] = []
    held: list[_Held] = []
    steps = 0
    for index, (position, kind, voiced) in enumerate(gestures):
        ahead = [gestures[vowel][0] for vowel in vowels if vowel >= index][:1]
        behind = [gestures[vowel][0] for vowel in vowels if vowel < index][-1:]
        context = [*behind, *ahead] or [_NEUTRAL[0]]
        if kind == "vowel":
            first = last = np.array(position)
            hold_s = _HOLD_S[kind] + _LAST_VOWEL_S * (index == last_voiced) if voiced else _BREATH_S
            place: Place = "body"
        else:
            # The tongue travels from one vowel to the next behind the closure.
            place, first = _constrict(position, context[0], kind != "fricative")
            _, last = _constrict(position, context[-1], kind != "fricative")
            hold_s = _HOLD_S[kind]
        if held:
            blocks.append(_move(blocks[-1][-1], first, _transition(held[-1], kind)))
            steps += len(blocks[-1])
        elif kind == "vowel":
            hold_s += _GLIDE_S / 2
        if index == len(gestures) - 1:
            hold_s += _RING_S + (_OFFSET_S / 2 if voiced else 0)
        blocks.append(_move(first, last, _ease(hold_s)))
        start_s, steps = steps * STEP_S, steps + len(blocks[-1])
        held.append(_Held(kind, voiced, place, start_s, steps * STEP_S))
    return np.concatenate(blocks), held


@lru_cache(maxsize=4096)
def _constrict(
    consonant: tuple[float, ...], vowel: tuple[float, ...], closed: bool
) -> tuple[Place, Array]:
    place = coarticulation.place_of(consonant)
    return place, coarticulation.beside(consonant, vowel, closed=closed)


def _transition(before: _Held, kind: Kind) -> Array:
    if before.kind == "vowel":
        return _ease(_GLIDE_S) if kind == "vowel" else _closing()
    return _release(before.place) if kind == "vowel" else _ease(_CLOSING_S / 2)


def _move(start: Array, end: Array, progress: Array) -> Array:
    steps: Array = start + (end - start) * progress
    return steps


def _plateau(time_s: Array, start_s: float, end_s: float, ramp_s: float) -> Array:
    plateau: Array = np.interp(
        time_s, [start_s - ramp_s, start_s, end_s, end_s + ramp_s], [0, 1, 1, 0]
    )
    return plateau


def _elapsed_s(duration_s: float) -> Array:
    return (np.arange(round(duration_s / STEP_S))[:, None] + 1) * STEP_S


@cache
def _ease(duration_s: float) -> Array:
    part = np.minimum(_elapsed_s(duration_s) / duration_s, 1)
    progress: Array = part * part * (3 - 2 * part)
    return progress


@cache
def _closing() -> Array:
    """Articulators do not brake before a closure: they collide."""
    return (_elapsed_s(_CLOSING_S) / _CLOSING_S) ** 2


@cache
def _release(place: Place) -> Array:
    """They are already moving when the contact breaks, and slow down into the vowel."""
    durations_s = np.array(_TIMING[place].release_s)
    progress: Array = 1 - np.maximum(1 - _elapsed_s(durations_s.max()) / durations_s, 0) ** 2
    return progress
