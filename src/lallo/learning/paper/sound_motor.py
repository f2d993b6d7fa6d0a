"""The paper's sound-motor map: 12 MFCCs, 20 hidden units, 6 parameters, least squares."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from lallo.arrays import Array
from lallo.hearing.endpoints import Utterance
from lallo.hearing.frames import CEPSTRA, Frames, smoothed
from lallo.hearing.frontend import frames_of
from lallo.hearing.nucleus import has_vowel, nucleus, voiced_rows
from lallo.learning.lesson import Pairing
from lallo.learning.paper.perceptron import Perceptron
from lallo.learning.sound_motor import Progress
from lallo.learning.track import MotorTrack
from lallo.voice import maeda
from lallo.voice.trajectory import Trajectory
from lallo.voice.voices import Voice

_MFCC_SCALE = 4.0
_MOST_FRAMES = 8000
_STEPS_PER_LESSON, _MOST_STEPS = 40, 1500
_CLOSURE = 0.3
"""A frame with less than this part of the vowel's loudness, between two with more, is a closure."""
_SONORITY_PER_DECADE_DB = 27.0


@dataclass(frozen=True, eq=False)
class PaperMap:
    network: Perceptron
    pairs: Array = field(default_factory=lambda: np.zeros((0, CEPSTRA + 6), np.float32))
    """The lessons' frames with their positions, on all of which each new lesson trains."""

    @staticmethod
    def newborn(rng: np.random.Generator) -> "PaperMap":
        return PaperMap(Perceptron.untrained(rng))

    def track(self, utterance: Utterance) -> MotorTrack:
        """Always voiced and oral, as in the paper. It has no error model: its scales are LIMIT."""
        if not has_vowel(utterance):
            return MotorTrack()
        rows, frames = voiced_rows(utterance), utterance.frames
        positions = self.network(_heard_mfcc(utterance)[rows]).clip(-maeda.LIMIT, maeda.LIMIT)
        source = _loudness(utterance)[rows], np.ones(len(rows)), np.zeros(len(rows))
        controls = np.column_stack([positions, *source]).astype(np.float32)
        f0_hz = _intonation(frames[rows], nucleus(utterance).f0_hz)
        return MotorTrack(
            float(frames.time_s[rows[0]]), controls, f0_hz, np.full_like(controls, maeda.LIMIT)
        )

    def babbled(
        self, said: Sequence[Trajectory], voice: Voice, rng: np.random.Generator, progress: Progress
    ) -> "PaperMap":
        from lallo.voice.synthesizer import synthesize

        pairs = []
        for count, trajectory in enumerate(said):
            mfcc, track = (
                frames_of(synthesize(trajectory, voice, count)).mfcc,
                MotorTrack.of(trajectory),
            )
            rows = np.flatnonzero(track.is_loud[: len(mfcc)])
            pairs.append(np.hstack([mfcc[rows], track.positions[rows]]))
            progress(count / len(said))
        return PaperMap(self._trained(np.vstack(pairs), _MOST_STEPS, rng), self.pairs)

    def taught(self, pairings: Sequence[Pairing]) -> "PaperMap":
        """A reward only stores a position. Being imitated is what trains the map."""
        if not (pairings := [one for one in pairings if one.lesson.kind != "rewarded"]):
            return self
        fresh = []
        for one in pairings:
            utterance = one.lesson.utterance
            rows = np.abs(utterance.frames.time_s - one.time_s[:, None]).argmin(axis=1)
            fresh.append(np.hstack([_heard_mfcc(utterance)[rows] * _MFCC_SCALE, one.positions]))
        rng = pairings[-1].lesson.rng()
        pairs = rng.permutation(np.vstack([self.pairs, *fresh], dtype=np.float32))[:_MOST_FRAMES]
        steps = min(100 + _STEPS_PER_LESSON * len(pairings), _MOST_STEPS)
        return PaperMap(self._trained(pairs, steps, rng), pairs)

    def _trained(self, pairs: Array, steps: int, rng: np.random.Generator) -> Perceptron:
        return self.network.trained(
            pairs[:, :CEPSTRA] / _MFCC_SCALE, pairs[:, CEPSTRA:], steps, rng
        )


def _loudness(utterance: Utterance) -> Array:
    vowel = nucleus(utterance)
    below_db = np.minimum(vowel.sonority_db - vowel.sonority_db[vowel.rows].max(), 0)
    loudness: Array = 10 ** (below_db / _SONORITY_PER_DECADE_DB)
    return loudness


def _heard_mfcc(utterance: Utterance) -> Array:
    """A closure is silent, so the last frame before it stands for it, as in the paper.

    With no vowel before it, the first frame after it does.
    """
    (loud,) = np.nonzero(_loudness(utterance) >= _CLOSURE)
    rows = np.arange(len(utterance.frames))
    rows[loud[0] : loud[-1]] = loud[np.searchsorted(loud, rows[loud[0] : loud[-1]], "right") - 1]
    rows[: loud[0]] = loud[0]
    return utterance.frames.mfcc[rows] / _MFCC_SCALE


def _intonation(frames: Frames, usual_hz: float) -> Array:
    """The pitch, bridged across unvoiced frames and octave errors."""
    trusted = frames.voiced & (np.abs(np.log2(frames.f0_hz / usual_hz)) < 0.6)
    if not trusted.any():
        return np.full(len(frames), usual_hz)
    return smoothed(np.interp(frames.time_s, frames.time_s[trusted], frames.f0_hz[trusted]))
