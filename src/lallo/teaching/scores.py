"""Scores with an interval over speakers, since one speaker's answers are not independent."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from lallo.arrays import Array

_RESAMPLINGS = 2000
_FEWEST_SPEAKERS = 5


@dataclass(frozen=True)
class Score:
    value: float
    low: float = np.nan
    """With `high`, the 95% interval from resampling the speakers. NaN for fewer than five."""
    high: float = np.nan


@dataclass(frozen=True)
class Answer:
    speaker: str
    right: bool
    confidence: float


def percent_right(given: Iterable[Answer]) -> Score:
    tallies: dict[str, list[int]] = defaultdict(lambda: [0, 0])
    for answer in given:
        tallies[answer.speaker][0] += 100 * answer.right
        tallies[answer.speaker][1] += 1
    return ratio(np.array(list(tallies.values())))


def ratio(sums: Array) -> Score:
    """From (speakers, 2): a numerator and a denominator for each."""
    value = float(sums[:, 0].sum() / sums[:, 1].sum())
    if len(sums) < _FEWEST_SPEAKERS:
        return Score(value)
    totals = np.random.default_rng(0).choice(sums, (_RESAMPLINGS, len(sums))).sum(axis=1)
    low, high = np.percentile(totals[:, 0] / totals[:, 1], [2.5, 97.5])
    return Score(value, float(low), float(high))
