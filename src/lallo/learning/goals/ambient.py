"""Ambient speech: the labelled vowels that a learner hears around it, on its own tract's scale."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lallo.arrays import RATE_HZ, Array
from lallo.learning.goals import features
from lallo.learning.token import Token

_PLACES = np.linspace(0.25, 0.65, 5)  # shares of the vowel's duration, before its final glide
_WARP_RANGE = (0.75, 1.6)
_OUTLIER_SD = 3.0


@dataclass(frozen=True)
class Ambient:
    sounds: Array
    """(n, EXCERPT) samples. A row of zeros is an example that was left out."""
    labels: Array
    foreign: bool = False
    """Whether people spoke them, and not the learner's own tract."""


def excerpt(token: Token, warp: float = 1.0) -> Array:
    """The vowel's steady part, with every frequency divided by `warp`."""
    times_s = _PLACES * len(token.vowel) / RATE_HZ
    return features.typical(features.excerpts(token.vowel, times_s, warp))


def from_people(tokens: Sequence[Token], rest_sound: Array) -> Ambient:
    """Each speaker is slowed or sped up until their tract seems as long as the learner's.

    Tract length is read from the mean log formant (Nearey): the learner's from its resting sound,
    and a speaker's from their vowels, allowing for which vowels they happened to say.
    """
    own = np.log(features.formants_hz(rest_sound[None])).mean()
    _, speaker = np.unique([token.speaker for token in tokens], return_inverse=True)
    names, vowel = np.unique([token.label for token in tokens], return_inverse=True)
    pitch_hz = _medians(np.array([token.f0_hz for token in tokens]), speaker)
    # A first guess from pitch keeps five formants under Praat's ceiling.
    warps = np.clip((pitch_hz / 130) ** 0.3, *_WARP_RANGE)
    for _ in range(2):
        sizes = _excerpts_and_log_formants(tokens, warps[speaker])[1].mean(axis=1)
        by_vowel = _medians(sizes, vowel)
        excess = _medians(sizes - (by_vowel - by_vowel.mean())[vowel], speaker) - own
        warps = np.clip(warps * np.exp(excess), *_WARP_RANGE)
    sounds, log_formants = _excerpts_and_log_formants(tokens, warps[speaker])
    # Praat now and then skips or invents a formant. Leave out tokens more than 3 robust SDs from
    # their vowel's median, but never more than a third of a vowel's tokens.
    deviation = np.abs(log_formants - _medians(log_formants, vowel)[vowel])
    spread = np.maximum(1.48 * np.median(deviation, axis=0), 0.05)
    z_scores = (deviation / spread).max(axis=1)
    two_thirds = [
        np.quantile(z_scores[vowel == v], 0.66, method="nearest") for v in np.unique(vowel)
    ]
    usual = z_scores <= np.maximum(two_thirds, _OUTLIER_SD)[vowel]
    return Ambient(sounds * usual[:, None], names[vowel], foreign=True)


def _excerpts_and_log_formants(tokens: Sequence[Token], warps: Array) -> tuple[Array, Array]:
    sounds = np.array([excerpt(token, warp) for token, warp in zip(tokens, warps, strict=True)])
    return sounds, np.log(np.maximum(features.formants_hz(sounds), 1))


def _medians(values: Array, groups: Array) -> Array:
    return np.array([np.median(values[groups == g], axis=0) for g in range(groups.max() + 1)])
