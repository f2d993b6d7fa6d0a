"""Finite values that no sense can give, in the two streams whose readers would not recover."""

import numpy as np

from lallo.msgs.lips import Lips
from lallo.msgs.senses import Features
from lallo.wire.bottles import MalformedError

_WIDEST_DB = 300
"""Beyond this a power overflows float32, or a peak takes so long to fade that the robot is deaf."""
_LARGEST_LIPS = 4
"""The measures are shares of the face or of 1. The robot keeps their sums, where outliers stay."""


def check_range(message: object) -> None:
    if isinstance(message, Features):
        levels_db = np.concatenate([message.frames.spectrum, message.frames.level_db], axis=None)
        if np.abs(levels_db).max(initial=0) > _WIDEST_DB:
            raise MalformedError(f"frames: expected levels within {_WIDEST_DB} dB of full scale")
    elif isinstance(message, Lips):
        measures = message.opening, message.width, message.rounding, message.quality
        if max(map(abs, measures)) > _LARGEST_LIPS:
            raise MalformedError("expected measures of the lips from 0 to 1, and not in pixels")
