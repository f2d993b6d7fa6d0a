"""The sound-motor map: from an utterance to a motor track. It never sees the lexicon."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Protocol, Self

import numpy as np

from lallo.arrays import Array
from lallo.hearing.endpoints import Utterance
from lallo.hearing.features import REFERENCE_HZ, features
from lallo.hearing.frames import Frames
from lallo.learning.convnet import ConvNet
from lallo.learning.lesson import Pairing
from lallo.learning.starting_maps import starting_network
from lallo.learning.track import CONTROLS, MotorTrack, controls_of
from lallo.voice.trajectory import Trajectory
from lallo.voice.voices import Voice

Progress = Callable[[float], object]
"""Called with the fraction of the work that is done."""

LOG_SCALES = slice(len(CONTROLS), 2 * len(CONTROLS))
OCTAVES = LOG_SCALES.stop
OUTPUTS = OCTAVES + 1
"""The network gives the controls, the log of each one's scale, and the pitch in octaves."""

_SAME_PITCH_OCTAVES = 0.12
_MARGIN_S = 0.3
"""A faint consonant may lie this far outside the endpoints of a sound."""


class SoundMotorMap(Protocol):
    """A frozen dataclass of arrays and plain values, since a robot is saved field by field."""

    def track(self, utterance: Utterance) -> MotorTrack:
        """On the clock of the utterance's frames, with no loudness where there is no speech."""

    def babbled(
        self, said: Sequence[Trajectory], voice: Voice, rng: np.random.Generator, progress: Progress
    ) -> Self:
        """The map after the robot has said and heard these."""

    def taught(self, pairings: Sequence[Pairing]) -> Self:
        """The map after these lessons."""


@dataclass(frozen=True, eq=False)
class NetworkMap:
    """The default. `lallo babble` trains it once, and lessons then change only the lexicon."""

    own: ConvNet = field(default_factory=ConvNet)
    """With no weights, the starting network is used."""

    @property
    def network(self) -> ConvNet:
        return self.own if self.own.weights else starting_network("sound_motor")

    def track(self, utterance: Utterance) -> MotorTrack:
        reach_s = utterance.start_s - _MARGIN_S, utterance.end_s + _MARGIN_S
        frames = utterance.frames[slice(*np.searchsorted(utterance.frames.time_s, reach_s))]
        if not len(frames):
            return MotorTrack()
        outputs = self.network(features(frames))
        f0_hz = _refined(REFERENCE_HZ * 2 ** outputs[:, OCTAVES], frames)
        scales = np.exp(outputs[:, LOG_SCALES])
        return MotorTrack(float(frames.time_s[0]), controls_of(outputs), f0_hz, scales)

    def babbled(
        self, said: Sequence[Trajectory], voice: Voice, rng: np.random.Generator, progress: Progress
    ) -> Self:
        return self

    def taught(self, pairings: Sequence[Pairing]) -> Self:
        return self


def _refined(f0_hz: Array, frames: Frames) -> Array:
    """The network's pitch, fine-tuned by the autocorrelation's where they agree up to octaves."""
    # The pitch window is centred 10 ms before its frame, so the next frame's is nearer.
    measured_hz = np.append(frames.wide_f0_hz[1:], frames.wide_f0_hz[-1])
    octaves = np.log2(measured_hz / f0_hz)
    octaves -= np.rint(octaves)
    trust = frames.wide_voicing**2 * (np.abs(octaves) < _SAME_PITCH_OCTAVES)
    window = np.hanning(9)
    shift = np.convolve(trust * octaves, window) / (np.convolve(trust, window) + 0.1)
    refined: Array = f0_hz * 2 ** shift[4:-4].astype(np.float32)
    return refined
