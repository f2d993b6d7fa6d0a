"""What the default robot says back, at first and after each refusal."""

from dataclasses import replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from lallo.learning.lexicon import Lexicon
from lallo.learning.track import POSITION, MotorTrack
from lallo.voice import maeda

_STRAY_SHAPE = np.hanning(15) / np.linalg.norm(np.hanning(15))


def attempt(
    lexicon: Lexicon, track: MotorTrack, refusals: int, rng: np.random.Generator
) -> MotorTrack:
    """After a refusal the robot strays from the track, most where it was least sure of it."""
    if not refusals:
        return track
    white = rng.standard_normal((len(track) + len(_STRAY_SHAPE) - 1, POSITION.stop))
    smooth = sliding_window_view(white, len(_STRAY_SHAPE), axis=0) @ _STRAY_SHAPE
    controls = track.controls.copy()
    controls[:, POSITION] += np.sqrt(refusals) * smooth * track.scales[:, POSITION]
    return replace(track, controls=controls.clip(-maeda.LIMIT, maeda.LIMIT))
