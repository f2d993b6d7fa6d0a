"""Gestures to a trajectory. The rules know where the tract constricts, and no language."""

from bisect import bisect_left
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

MAX_GESTURES = 10_000
"""About half an hour of speech."""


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
    """By place: lips release fastest, and voice onset time grows towards the back of the mouth."""

    release_s: tuple[float, ...]
    """How long each of the six parameters takes to go from the consonant to the vowel."""
    voice_lag_s: float
    """How long the glottis stays spread after a voiceless stop's release."""


_TIMING: dict[Place, _Timing] = {
    "lips": _Timing((0.08, 0.08, 0.08, 0.08, 0.06, 0.08), 0.04),
    "tip": _Timing((0.10, 0.14, 0.16, 0.11, 0.10, 0.10), 0.055),
    "body": _Timing((0.12, 0.14, 0.12, 0.12, 0.10, 0.10), 0.07),
}
_HOLD_S: dict[Kind, float] = {"vowel": 0.06, "stop": 0.075, "nasal": 0.11, "fricative": 0.14}
_LAST_VOWEL_S = 0.12
"""A word's last vowel is longer by this much."""
_CLOSING_S, _GLIDE_S, _PAUSE_S = 0.07, 0.1, 0.12
_ONSET_S, _OFFSET_S, _RING_S = 0.025, 0.07, 0.02
_GLOTTIS_S, _VELUM_S = 0.02, 0.1
_BREATH_S = 0.03
"""A voiceless vowel, which is [h], is held for this long."""
_NASAL_LAG_S, _SEAL_S = 0.03, 0.02
_PITCH_START, _PITCH_END, _LOUDNESS_END = 1.1, 0.86, 0.75
_RAISED_PITCH, _RAISED_PITCH_S = 0.1, 0.08
"""The voice starts higher after a voiceless sound."""

_Position = tuple[float, ...]
_Key = tuple[_Position, Kind, bool]
_NEUTRAL: _Key = ((0.0,) * len(maeda.PARAMETERS), "vowel", False)


def plan(words: Sequence[Sequence[Gesture]], voice: Voice = MAN) -> Trajectory:
    """Say each word on a falling pitch, with a short pause between words."""
    if (count := sum(map(len, words))) > MAX_GESTURES:
        raise LalloError(
            f"{count:,} sounds are more than the limit of {MAX_GESTURES:,}. Say fewer."
        )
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
    fading_s = max(end_s - _OFFSET_S, _ONSET_S)
    loudness = np.interp(time_s, [0, _ONSET_S, fading_s, end_s], [0, 1, _LOUDNESS_END, 0])
    spread, raised, lowered, sealed = np.zeros((4, len(time_s)))
    for hold in held:
        if hold.kind == "nasal":
            _raise(lowered, hold.start_s, hold.end_s + _NASAL_LAG_S, _VELUM_S)
        elif hold.kind != "vowel":
            _raise(sealed, hold.start_s + _SEAL_S, hold.end_s, _SEAL_S)
        if not hold.voiced:
            lag_s = _TIMING[hold.place].voice_lag_s if hold.kind == "stop" else 0.0
            _raise(spread, hold.start_s, hold.end_s + lag_s, _GLOTTIS_S)
            _raise(raised, hold.end_s + lag_s, hold.end_s + lag_s, _RAISED_PITCH_S)
    pitch = np.interp(time_s, [0, end_s], [_PITCH_START, _PITCH_END]) + _RAISED_PITCH * raised
    return np.column_stack([positions, pitch, loudness, 1 - spread, lowered * (1 - sealed)])


def _articulate(gestures: tuple[_Key, ...]) -> tuple[Array, list[_Held]]:
    vowels = [
        index for index, (_, kind, voiced) in enumerate(gestures) if kind == "vowel" and voiced
    ]
    blocks: list[Array] = []
    held: list[_Held] = []
    steps = 0
    for index, (position, kind, voiced) in enumerate(gestures):
        nearest = bisect_left(vowels, index)
        context = [gestures[vowel][0] for vowel in vowels[max(nearest - 1, 0) : nearest + 1]]
        hold_s = _HOLD_S[kind]
        place: Place = "body"
        if kind != "vowel":
            context = context or [_NEUTRAL[0]]
            place, first, last = _constrict(position, context[0], context[-1], kind != "fricative")
        elif voiced:
            first = last = np.array(position)
            hold_s += _LAST_VOWEL_S if index == vowels[-1] else 0
        else:  # [h] has the shape of the vowel beside it
            first = last = np.array(context[-1] if context else position)
            hold_s = _BREATH_S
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
    consonant: _Position, before: _Position, after: _Position, closed: bool
) -> tuple[Place, Array, Array]:
    first, last = coarticulation.between(consonant, before, after, closed=closed)
    return coarticulation.place_of(consonant), first, last


def _transition(before: _Held, kind: Kind) -> Array:
    if before.kind == "vowel":
        return _ease(_GLIDE_S) if kind == "vowel" else _closing()
    return _release(before.place) if kind == "vowel" else _ease(_CLOSING_S / 2)


def _move(start: Array, end: Array, progress: Array) -> Array:
    steps: Array = start + (end - start) * progress
    return steps


def _raise(track: Array, start_s: float, end_s: float, ramp_s: float) -> None:
    """Bring the track up to 1 between those times, with a ramp on each side."""
    knots = [time_s / STEP_S for time_s in (start_s - ramp_s, start_s, end_s, end_s + ramp_s)]
    steps = np.arange(max(int(knots[0]), 0), min(int(knots[-1]) + 1, len(track)))
    track[steps] = np.maximum(track[steps], np.interp(steps, knots, [0, 1, 1, 0]))


def _elapsed_s(duration_s: float) -> Array:
    return (np.arange(round(duration_s / STEP_S))[:, None] + 1) * STEP_S


@cache
def _ease(duration_s: float) -> Array:
    part = np.minimum(_elapsed_s(duration_s) / duration_s, 1)
    progress: Array = part * part * (3 - 2 * part)
    return progress


@cache
def _closing() -> Array:
    """Progress from 0 to 1 into a closure, as t²: articulators are still moving at contact."""
    return (_elapsed_s(_CLOSING_S) / _CLOSING_S) ** 2


@cache
def _release(place: Place) -> Array:
    """Each parameter's progress from 0 to 1 out of a closure, as 1 - (1 - t)²: (steps, 6)."""
    durations_s = np.array(_TIMING[place].release_s)
    progress: Array = 1 - np.maximum(1 - _elapsed_s(durations_s.max()) / durations_s, 0) ** 2
    return progress
