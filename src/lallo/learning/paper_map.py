"""The paper's sound-motor map: 12 MFCCs, 20 hidden units, 6 parameters, least squares."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from lallo.arrays import Array
from lallo.hearing.endpoints import Utterance
from lallo.hearing.frames import CEPSTRA, Frames
from lallo.hearing.frontend import frames_of
from lallo.hearing.nucleus import nucleus
from lallo.learning.alignment import Alignment, sounding
from lallo.learning.lesson import Lesson
from lallo.learning.motor_cluster import MotorCluster
from lallo.learning.network import Network, Progress
from lallo.voice.trajectory import Trajectory
from lallo.voice.voices import Voice

_HIDDEN = 20
_MFCC_SCALE = 4.0
_MOST_FRAMES = 8000
_STEPS_PER_LESSON = 40


@dataclass(frozen=True)
class PaperMap:
    network: Network
    pairs: Array = field(default_factory=lambda: np.zeros((0, CEPSTRA + 6), np.float32))
    """The lessons' frames with their positions, on all of which each new lesson trains."""

    @staticmethod
    def newborn(rng: np.random.Generator) -> "PaperMap":
        return PaperMap(Network.untrained((CEPSTRA, _HIDDEN, 6), True, rng))

    def babbled(
        self,
        trajectories: Sequence[Trajectory],
        voice: Voice,
        rng: np.random.Generator,
        progress: Progress,
    ) -> "PaperMap":
        from lallo.voice.synthesizer import synthesize

        pairs = []
        for count, trajectory in enumerate(trajectories):
            rows, positions = sounding(trajectory)
            mfcc = frames_of(synthesize(trajectory, voice, count)).mfcc
            pairs.append(np.hstack([mfcc[rows], positions]))
            progress(count / len(trajectories))
        return PaperMap(self._trained(np.vstack(pairs), 1500, rng), self.pairs)

    def taught(self, lessons: Sequence[tuple[Lesson, Alignment]]) -> "PaperMap":
        if not lessons:
            return self
        rng = lessons[-1][0].rng()
        fresh = [np.hstack([one.utterance.frames.mfcc[a.rows], a.positions]) for one, a in lessons]
        pairs = rng.permutation(np.vstack([self.pairs, *fresh], dtype=np.float32))[:_MOST_FRAMES]
        steps = min(100 + _STEPS_PER_LESSON * len(lessons), 1500)
        return PaperMap(self._trained(pairs, steps, rng), pairs)

    def path(self, utterance: Utterance) -> Array:
        return self._positions(utterance.frames)

    def vowel(
        self, utterance: Utterance, cluster: MotorCluster, speaker: str
    ) -> tuple[Array, Array]:
        """Each frame is an equal vote."""
        positions = self.path(utterance)[nucleus(utterance).rows]
        return positions, np.full(len(positions), 1 / len(positions))

    def each_frame(self, frames: Frames, cluster: MotorCluster) -> tuple[Array, Array]:
        return self._positions(frames)[:, None], np.ones((len(frames), 1))

    def _positions(self, frames: Frames) -> Array:
        return self.network(frames.mfcc / _MFCC_SCALE).astype(float).clip(-3, 3)

    def _trained(self, pairs: Array, steps: int, rng: np.random.Generator) -> Network:
        def batch() -> tuple[Array, Array]:
            chosen = pairs[rng.integers(len(pairs), size=128)]
            return chosen[:, :CEPSTRA] / _MFCC_SCALE, chosen[:, CEPSTRA:]

        return self.network.trained(batch, lambda a, b: (a - b).square().mean(), steps, 0.01)
