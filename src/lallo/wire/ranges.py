"""Refuses finite but impossible values in Features and Lips, whose readers would not recover."""

import numpy as np

from lallo.msgs.lips import Lips
from lallo.msgs.senses import Features
from lallo.wire.bottles import MalformedError

_WIDEST_DB = 300
"""Beyond this a power overflows float32, or the endpointer's peak takes too long to decay."""
_LARGEST_LIPS = 4
"""The measures are fractions. An outlier would stay in the vision-motor map's sums for good."""


def check_range(message: object) -> None:
    if isinstance(message, Features):
        levels_db = np.concatenate([message.frames.spectrum, message.frames.level_db], axis=None)
        if np.abs(levels_db).max(initial=0) > _WIDEST_DB:
            raise MalformedError(f"frames: expected levels within {_WIDEST_DB} dB of full scale")
    elif isinstance(message, Lips):
        measures = message.opening, message.width, message.rounding, message.quality
        if max(map(abs, measures)) > _LARGEST_LIPS:
            raise MalformedError("expected measures of the lips from 0 to 1, and not in pixels")
