"""The forward map: what would the robot sound like, moving so?"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from lallo.arrays import Array
from lallo.learning.convnet import ConvNet
from lallo.learning.track import LOUDNESS, POSITION, VELUM, VOICING, MotorTrack
from lallo.voice import maeda

_GAPS_CM, _GAP_WEIGHTS = (part.astype(np.float32) for part in maeda.gap_model())
_REGIONS = ((2, 13), (13, 19), (19, 24), (24, 25), (2, 25))
"""The pharynx, the tongue's body, its tip, the lips, and the whole tract."""
_SHUT_CM = 0.02

BANDS = 40
ENVELOPE_CENTRE = -3.5
"""The network gives the bands less this, then a logit of voicing, then any teacher's embedding."""
INPUTS = POSITION.stop + len(_GAPS_CM) + 2 * len(_REGIONS) + 6


def gaps_cm(controls: Any, xp: Any = np) -> Any:
    """(frames, 26): the tract's width, pharynx first. It is negative where tissue is pressed."""
    return xp.asarray(_GAPS_CM) + controls[:, POSITION] @ xp.asarray(_GAP_WEIGHTS)


def motor_features(controls: Any, xp: Any = np) -> Any:
    """(frames, INPUTS). `xp` is NumPy or torch.

    Sound follows the log of the tract's width, so a closure is too sharp to learn from positions.
    """
    gaps = gaps_cm(controls, xp)
    widths = (gaps + xp.sqrt(gaps * gaps + _SHUT_CM**2)) / 2
    # A section closes only when both of its grid lines do.
    sections = xp.concatenate([(widths[:, :-2] + widths[:, 1:-1]) / 2, widths[:, -1:]], 1)
    least = xp.stack([xp.amin(sections[:, first:stop], 1) for first, stop in _REGIONS], 1)
    loudness, voicing, velum = (controls[:, n : n + 1] for n in (LOUDNESS, VOICING, VELUM))
    parts = [
        controls[:, POSITION] / 2,
        xp.log(widths + _SHUT_CM) / 2,
        xp.log(least + _SHUT_CM / 4) / 2 + 0.5,
        2 * xp.exp(-least / 0.1),
        2 * loudness - 1,
        xp.log(loudness + 0.01) + 1.5,
        4 * voicing - 2,
        xp.log(voicing + 0.05) + 1,
        3 * velum - 0.5,
        xp.log(velum + 0.01) / 2 + 1,
    ]
    return xp.concatenate(parts, 1)


@dataclass(frozen=True, eq=False)
class ForwardMap:
    network: ConvNet = field(default_factory=ConvNet)

    def envelopes(self, track: MotorTrack) -> Array:
        """(frames, BANDS): log10 power in mel bands, as the man's voice would say the track."""
        return self.network(motor_features(track.controls))[:, :BANDS] + ENVELOPE_CENTRE

    def sounds(self, controls: Array) -> Array:
        """A unit vector for each frame. Those of postures that sound alike lie close together."""
        hidden = self.network.hidden(motor_features(controls))
        embedding = self.network.output(hidden)[:, BANDS + 1 :]
        outputs = embedding if embedding.size else hidden  # with no teacher there is none
        sounds: Array = outputs / np.linalg.norm(outputs, axis=1, keepdims=True)
        return sounds
