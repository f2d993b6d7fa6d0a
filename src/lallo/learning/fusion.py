"""Joining what was heard with what was seen. Both must be on the clock of their capture."""

from dataclasses import replace

import numpy as np

from lallo.arrays import Array
from lallo.learning.estimates import MotorEstimate
from lallo.learning.vision_motor import JAW, LIP_HEIGHT, SHUT, SeenLips, within_sight

_HEARD_SPREAD, _UNHEARD_SPREAD = 0.3, 1.5
"""The doubt on lip height in an utterance's loudest frame, and what silence adds to it."""

_PARTED = 0.15
"""Lips that never open by this much lip height have said nothing."""

_DEGREES_OF_FREEDOM = 5
"""Of Student's t. With its heavy tails, an odd face cannot overrule a clear sound."""


def fuse(
    times_s: Array,
    positions: Array,
    variances: Array,
    seen: SeenLips,
    vision_weight: float | None = None,
) -> Array:
    """The heard positions (n, 6), with lip height averaged with the one seen at each time.

    The weights are the inverse variances, unless `vision_weight` (0 to 1) is given. Where no lips
    were seen the sound stands alone, and where its variance is infinite the lips do.
    """
    fused = np.array(positions, float)
    near = within_sight(seen.time_s, times_s)
    if not near.any():
        return fused
    height = np.interp(times_s, seen.time_s, seen.lip_height) - seen.jaw_share * fused[:, JAW]
    heard_variance = np.maximum(variances[..., LIP_HEIGHT], 1e-9)
    weight = 1 / (1 + np.interp(times_s, seen.time_s, seen.variance) / heard_variance)
    share = near * (weight if vision_weight is None else vision_weight)
    fused[:, LIP_HEIGHT] += share * (height - fused[:, LIP_HEIGHT])
    return fused


def fuse_path(
    estimate: MotorEstimate, seen: SeenLips, vision_weight: float | None = None
) -> MotorEstimate:
    """The estimate with the seen lips in its path. The fainter a frame, the more they count."""
    variances = _HEARD_SPREAD**2 + (_UNHEARD_SPREAD * (1 - estimate.loudness[:, None])) ** 2
    path = fuse(estimate.time_s, estimate.path, variances.repeat(6, axis=1), seen, vision_weight)
    return replace(estimate, path=path)


def unheard(seen: SeenLips, positions: Array, f0_hz: float) -> MotorEstimate:
    """The estimate of a vowel that was only seen, for a silent video or one drowned in noise.

    Each of the robot's positions (k, 6) is equally likely, so that the lips alone decide when it is
    recognised. The vowel is taken to lie where the mouth is near its widest.
    """
    opening = seen.lip_height - SHUT
    if opening.max(initial=0) < _PARTED:
        return MotorEstimate.no_speech()
    narrow = np.flatnonzero(np.concatenate([[0], opening, [0]]) < 0.6 * opening.max())
    after = np.searchsorted(narrow, opening.argmax() + 1)
    time_s = seen.time_s[narrow[after - 1] : narrow[after] - 1]
    start_s, end_s = float(time_s[0]), float(time_s[-1])
    likeliest = positions[log_likelihood(seen, positions, start_s, end_s).argmax()]
    return MotorEstimate(
        positions=positions,
        weights=np.full(len(positions), 1 / len(positions)),
        time_s=time_s,
        path=np.tile(likeliest, (len(time_s), 1)),
        f0_hz=np.full(len(time_s), f0_hz),
        loudness=np.ones(len(time_s)),
        vowel_start_s=start_s,
        vowel_end_s=end_s,
    )


def log_likelihood(seen: SeenLips, positions: Array, start_s: float, end_s: float) -> Array:
    """How well each position (k, 6), held from start to end, explains the lips: 0 if none seen.

    Adding this to the log weights of the heard mixture is Bayes' rule. The frames count as one
    observation, because their errors belong to the person and do not average out.
    """
    reach_s = max((end_s - start_s) / 2, 0.06)
    during = np.abs(seen.time_s - (start_s + end_s) / 2) <= reach_s
    if not during.any():
        return np.zeros(len(positions))
    quality = seen.quality[during]
    look = np.average(seen.look[during], axis=0, weights=quality)
    distances = ((look - positions[:, :6] @ seen.loadings) ** 2).sum(axis=1) * quality.mean()
    return np.asarray(
        -(_DEGREES_OF_FREEDOM + len(look)) / 2 * np.log1p(distances / _DEGREES_OF_FREEDOM)
    )
