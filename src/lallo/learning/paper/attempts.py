"""What the paper's robot says back. Its map is poor at first, so it explores after each refusal."""

from dataclasses import replace

import numpy as np

from lallo.arrays import Array
from lallo.learning.lexicon import CORNERS, Lexicon
from lallo.learning.syllables import ONSET, syllables, vowel_position
from lallo.learning.track import POSITION, MotorTrack
from lallo.voice import maeda
from lallo.voice.syllables import Gesture, plan

_SMOOTHING_S = 0.02
_VOWEL_STRIDE = 0.07
"""The scale of exploration, as a part of the way from one corner vowel to another."""
_CLOSURE_STRIDE = 0.3
_LONGEST_FIRST_WORD = 3
"""In syllables."""
_FIRST_ORAL_GAP = 13
_PRESSED_CM = 0.02
_TRIES = 64


def attempt(
    lexicon: Lexicon, track: MotorTrack, refusals: int, rng: np.random.Generator
) -> MotorTrack:
    found, known = syllables(track), lexicon.of_kind("consonant")
    if 1 < len(found) <= _LONGEST_FIRST_WORD and (known or refusals):
        heard = [one.positions[one.loudness[:ONSET].argmin()] for one in found]
        if known and not refusals:
            apart = np.linalg.norm(np.array(heard)[:, None] - [c.position for c in known], axis=2)
            closures = [known[index].gesture for index in apart.argmin(axis=1)]
        else:
            spread = min(_CLOSURE_STRIDE * np.sqrt(1 + refusals), 1.0)
            closures = [Gesture(_closure_near(heard[1], spread, rng), "stop")] * len(found)
        vowels = [Gesture(vowel_position(one)) for one in found]
        word = [gesture for pair in zip(closures, vowels, strict=True) for gesture in pair]
        said = replace(MotorTrack.of(plan([word])), start_s=track.start_s)
        return said.transposed(track.usual_f0_hz / said.usual_f0_hz)
    # Gaussian smoothing over time, weighted by loudness² since faint frames are mapped badly.
    apart = (track.time_s[:, None] - track.time_s) / _SMOOTHING_S
    weights = np.exp(-0.5 * np.minimum(apart**2, 100)) * track.loudness**2
    path = weights @ track.positions / weights.sum(axis=1, keepdims=True)
    if refusals:
        sides = (CORNERS - CORNERS.mean(axis=0)) * _VOWEL_STRIDE * np.sqrt(refusals - 0.75)
        path += rng.standard_normal(len(sides)) @ sides
    controls = track.controls.copy()
    controls[:, POSITION] = path.clip(-maeda.LIMIT, maeda.LIMIT)
    return replace(track, controls=controls)


def _closure_near(start: Array, spread: float, rng: np.random.Generator) -> Array:
    """From near `start`, move in a random direction until the mouth first closes."""
    rest_cm, slopes = maeda.gap_model()
    while True:
        starts = start + rng.normal(0, spread, (_TRIES, 6))
        directions = rng.standard_normal((_TRIES, 6))
        gaps_cm, speeds = rest_cm + starts @ slopes, -directions @ slopes
        lengths = np.where(speeds > 0, (gaps_cm + _PRESSED_CM) / np.maximum(speeds, 1e-9), np.inf)
        ends = starts + np.clip(lengths.min(axis=1, keepdims=True), 0, 1e3) * directions
        # Closures in the pharynx are rejected.
        is_oral = ((rest_cm + ends @ slopes)[:, 2:_FIRST_ORAL_GAP] > 0).all(axis=1)
        if len(kept := ends[is_oral & (np.abs(ends).max(axis=1) < maeda.LIMIT)]):
            return np.asarray(kept[0])
        start, spread = 0.8 * start, min(1.2 * spread, 1.0)
