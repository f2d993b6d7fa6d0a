"""Averaging the mouth's patch over time, where sensor noise would hide the lips."""

import cv2
import numpy as np

from lallo.arrays import Array

_MOST_KEPT = 0.6
_HALF_KEPT_AT = 0.1
"""The previous patch's weight is _MOST_KEPT · noise / (noise + _HALF_KEPT_AT · variance), where
noise is the median squared change of grey level, and variance is the patch's."""
_LEAST_KEPT = 0.1
"""With a smaller weight, as in good light, nothing is averaged: it would only delay the lips."""


class Denoiser:
    """A recursive filter that keeps a pixel's past only as far as noise can explain its change.

    Most of the patch is skin at rest, so the median change is the noise, and moving lips stand out.
    """

    def __init__(self) -> None:
        self._before: tuple[Array, Array] | None = None
        self._noise = 0.0

    def __call__(self, patch: Array) -> Array:
        grey = cv2.cvtColor(patch, cv2.COLOR_RGB2GRAY)
        if self._before:
            patch_before, grey_before = self._before
            change = cv2.subtract(grey, grey_before, dtype=cv2.CV_32F)
            power = cv2.blur(change * change, (5, 5))
            ordered = np.sort(power[2::5, 2::5], axis=None)
            # A hand or a cut changes every pixel at once, and noise does not rise so fast.
            self._noise = min(float(ordered[len(ordered) // 2]), 1.5 * self._noise + 2)
            variance = cv2.meanStdDev(grey)[1].item() ** 2 + 1
            kept = _MOST_KEPT * self._noise / (self._noise + _HALF_KEPT_AT * variance)
            if kept > _LEAST_KEPT:
                weights = kept * self._noise / np.maximum(power, self._noise)
                patch = cv2.blendLinear(patch_before, patch, weights, 1 - weights)
                grey = cv2.cvtColor(patch, cv2.COLOR_RGB2GRAY)
        self._before = patch, grey
        return patch
