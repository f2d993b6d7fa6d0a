"""What the default robot says back, at first and after each refusal."""

from dataclasses import replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from lallo.learning.lexicon import Lexicon
from lallo.learning.track import POSITION, MotorTrack
from lallo.voice import maeda

_NEUTRAL = np.array([0.3, 0.8, 0.2, 0.5, 0.1, 0.4], np.float32)
"""The mean position in overheard speech, from which clear speech moves further."""
_WIDER, _SLOWER = 1.2, 1.2
"""Clear speech multiplies the distance from _NEUTRAL, and the duration, by these."""
_NOISE_WINDOW = np.hanning(15) / np.linalg.norm(np.hanning(15))


def attempt(
    lexicon: Lexicon, track: MotorTrack, refusals: int, rng: np.random.Generator
) -> MotorTrack:
    """After one refusal it speaks clearly, since the map tends to fall short of each target.

    After more it adds smooth noise, with a standard deviation of sqrt(refusals - 1) * `scales`.
    """
    if not refusals:
        return track
    track = track.stretched(_SLOWER)
    white = rng.standard_normal((len(track) + len(_NOISE_WINDOW) - 1, POSITION.stop))
    smooth = sliding_window_view(white, len(_NOISE_WINDOW), axis=0) @ _NOISE_WINDOW
    noise = np.sqrt(refusals - 1) * smooth * track.scales[:, POSITION]
    controls = track.controls.copy()
    controls[:, POSITION] = _NEUTRAL + _WIDER * (track.positions - _NEUTRAL) + noise
    return replace(track, controls=controls.clip(-maeda.LIMIT, maeda.LIMIT))
