"""Joining what was heard with what was seen. Both must be on the clock of their capture."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from lallo.arrays import Array
from lallo.learning.forward_map import gaps_cm
from lallo.learning.lexicon import Entry
from lallo.learning.percept import Percept
from lallo.learning.track import POSITION, MotorTrack
from lallo.learning.vision_motor import JAW, LIP_HEIGHT, SHUT, within_sight
from lallo.msgs.lips import SeenLips
from lallo.voice import maeda

_PARTED = 0.15
"""The least opening that counts as speech, in standard deviations of lip height."""
_DEGREES_OF_FREEDOM = 5
"""Of Student's t. With its heavy tails, an odd face cannot rule a vowel out."""
_SEEN_ONLY = 0.5
"""The greatest confidence from the lips alone, since they may move without saying a vowel."""
_TONGUE_GAPS = slice(13, 24)
_SHUT_CM, _OPEN_CM = 0.1, 0.3


def by_weight(track: MotorTrack, seen: SeenLips, vision_weight: float | None = None) -> MotorTrack:
    """The paper's fusion: a weighted mean of the lip heights. It does not give its weight."""
    return _with_lip_height(track, seen, 0.5 if vision_weight is None else vision_weight)


def by_reliability(
    track: MotorTrack, seen: SeenLips, vision_weight: float | None = None
) -> MotorTrack:
    """The two lip heights are weighted by their inverse variances, unless a weight is given.

    A closure that was heard at the lips and not seen there is moved to the tongue.
    """
    heard_variance = 2 * track.scales[:, LIP_HEIGHT] ** 2 + 1e-9  # of a Laplace distribution
    weight = 1 / (1 + np.interp(track.time_s, seen.time_s, seen.variance) / heard_variance)
    fused = _with_lip_height(track, seen, weight if vision_weight is None else vision_weight)
    before_cm, after_cm = gaps_cm(track.controls), gaps_cm(fused.controls)
    parted = (before_cm[:, -1] < _SHUT_CM) & (after_cm[:, -1] > _OPEN_CM)
    if parted.any():
        fused.controls[parted, POSITION] += _closing(after_cm[parted], track.scales[parted])
    return fused


def seen_alone(seen: SeenLips, vowels: Sequence[Entry]) -> Percept:
    """The likeliest vowel by the lips alone, for a silent video or one drowned in noise.

    The vowel is taken to lie where the mouth is near its widest. Its frames count as one
    observation, because their errors belong to the person and do not average out.
    """
    opening = seen.lip_height - SHUT
    if opening.max(initial=0) < _PARTED:
        return Percept()
    narrow = np.flatnonzero(np.concatenate([[0], opening, [0]]) < 0.6 * opening.max())
    after = np.searchsorted(narrow, opening.argmax() + 1)
    during = slice(narrow[after - 1], narrow[after] - 1)
    quality, positions = seen.quality[during], np.array([vowel.position for vowel in vowels])
    look = np.average(seen.look[during], axis=0, weights=quality)
    squares = ((look - positions @ seen.loadings) ** 2).sum(axis=1) * quality.mean()
    odds = (1 + squares / _DEGREES_OF_FREEDOM) ** (-(_DEGREES_OF_FREEDOM + len(look)) / 2)
    best = vowels[odds.argmax()]
    return Percept(best.label, _SEEN_ONLY * float(odds.max() / odds.sum()), best.position)


def _with_lip_height(track: MotorTrack, seen: SeenLips, weight: Array | float) -> MotorTrack:
    """Where no lips were seen, the sound stands alone."""
    controls, time_s = track.controls.copy(), track.time_s
    height = np.interp(time_s, seen.time_s, seen.lip_height) - seen.jaw_share * controls[:, JAW]
    share = within_sight(seen.time_s, time_s) * weight
    controls[:, LIP_HEIGHT] += share * (
        height.clip(-maeda.LIMIT, maeda.LIMIT) - controls[:, LIP_HEIGHT]
    )
    return replace(track, controls=controls)


def _closing(widths_cm: Array, scales: Array) -> Array:
    """(frames, 6): the likeliest movement that shuts the tongue, at one place for all the frames.

    A gap g is linear in the position, with slopes w. With S the diagonal matrix of squared scales,
    the closing step of least Mahalanobis length is -S w g / (w' S w).
    """
    slopes = maeda.gap_model()[1][:, _TONGUE_GAPS]
    spreads = (scales[:, POSITION] ** 2).mean(axis=0)[:, None] + 1e-6
    steps = spreads * slopes / (spreads * slopes**2).sum(axis=0)
    widths_cm = widths_cm[:, _TONGUE_GAPS].clip(0)
    place = ((widths_cm**2).sum(axis=0) * (steps**2 / spreads).sum(axis=0)).argmin()
    return -np.outer(widths_cm[:, place], steps[:, place])
