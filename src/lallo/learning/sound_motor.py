"""The default sound-motor map: from the frames of an utterance to a motor track."""

from dataclasses import dataclass, field

import numpy as np

from lallo.arrays import Array
from lallo.hearing.features import REFERENCE_HZ, features
from lallo.hearing.frames import Frames
from lallo.learning.convnet import ConvNet
from lallo.learning.track import CONTROLS, MotorTrack, controls_of

LOG_SCALES = slice(len(CONTROLS), 2 * len(CONTROLS))
OCTAVES = LOG_SCALES.stop
OUTPUTS = OCTAVES + 1
"""The network gives the controls, the log of each one's scale, and the pitch in octaves."""

_SAME_PITCH_OCTAVES = 0.12


@dataclass(frozen=True, eq=False)
class NetworkMap:
    network: ConvNet = field(default_factory=ConvNet)

    def track(self, frames: Frames) -> MotorTrack:
        outputs = self.network(features(frames))
        f0_hz = _refined(REFERENCE_HZ * 2 ** outputs[:, OCTAVES], frames)
        scales = np.exp(outputs[:, LOG_SCALES])
        return MotorTrack(float(frames.time_s[0]), controls_of(outputs), f0_hz, scales)


def _refined(f0_hz: Array, frames: Frames) -> Array:
    """The network knows the octave, and the autocorrelation is the more exact within it."""
    measured_hz = np.append(
        frames.wide_f0_hz[1:], frames.wide_f0_hz[-1]
    )  # its window lies 10 ms earlier
    octaves = np.log2(measured_hz / f0_hz)
    octaves -= np.rint(octaves)
    trust = frames.wide_voicing**2 * (np.abs(octaves) < _SAME_PITCH_OCTAVES)
    window = np.hanning(9)
    shift = np.convolve(trust * octaves, window) / (np.convolve(trust, window) + 0.1)
    refined: Array = f0_hz * 2 ** shift[4:-4].astype(np.float32)
    return refined
