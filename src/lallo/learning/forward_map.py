"""The forward map: from a motor track to the sound that the robot would make."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from lallo.arrays import Array
from lallo.learning.convnet import ConvNet
from lallo.learning.starting_maps import starting_network
from lallo.learning.track import CONTROLS, LOUDNESS, POSITION, VELUM, VOICING, MotorTrack
from lallo.voice import maeda

_GAPS_CM, _GAP_WEIGHTS = (part.astype(np.float32) for part in maeda.gap_model())
_REGIONS = ((2, 13), (13, 19), (19, 24), (24, 25), (2, 25))
"""The pharynx, the tongue's body, its tip, the lips, and the whole tract."""
_SHUT_CM = 0.02
"""The scale of the smooth floor that keeps a width above 0, for its logarithm."""

BANDS = 40
ENVELOPE_CENTRE = -3.5
"""The outputs are log10 band power minus this, a logit of voicing, and any teacher's embedding."""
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
    own: ConvNet = field(default_factory=ConvNet)
    """With no weights, the starting network is used."""

    @property
    def network(self) -> ConvNet:
        return self.own if self.own.weights else starting_network("forward")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ForwardMap) and self._checksum == other._checksum

    def __hash__(self) -> int:
        return self._checksum

    @cached_property
    def _checksum(self) -> int:
        """Maps with equal weights are equal, so cached results carry over between versions."""
        return zlib.crc32(b"".join(w.tobytes() for _, w in sorted(self.own.weights.items())))

    def predict(self, controls: Array) -> tuple[Array, Array]:
        """For each frame, as the man's voice would say it: the envelope, and the sound.

        The envelope is log10 power in BANDS mel bands. The sound is a unit vector, and those of
        postures that sound alike lie close together.
        """
        hidden = self.network.hidden(motor_features(controls))
        outputs = self.network.output(hidden)
        embedding = outputs[:, BANDS + 1 :]
        sounds = embedding if embedding.size else hidden  # with no teacher there is none
        lengths = np.linalg.norm(sounds, axis=1, keepdims=True)
        return outputs[:, :BANDS] + ENVELOPE_CENTRE, sounds / lengths

    def sounds(self, controls: Array) -> Array:
        return self.predict(controls)[1]


def remembered(
    describe: Callable[[ForwardMap, Array], Array],
) -> Callable[[ForwardMap, MotorTrack], Array]:
    """`describe` with a cache, since each version of a robot has nearly the same takes."""

    @lru_cache(maxsize=8192)
    def of_bytes(forward: ForwardMap, controls: bytes) -> Array:
        return describe(forward, np.frombuffer(controls, np.float32).reshape(-1, len(CONTROLS)))

    return lambda forward, take: of_bytes(forward, take.controls.tobytes())
