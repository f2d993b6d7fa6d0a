"""A sound-motor map and a module of one's own, offered to lallo by pyproject.toml."""

from dataclasses import dataclass, field

import numpy as np

from lallo import api
from lallo.msgs.senses import Understood
from lallo.wire.node import Node


@dataclass(frozen=True)
class LinearMap:
    """Least squares from the MFCCs of the robot's own babble to its positions."""

    weights: np.ndarray = field(default_factory=lambda: np.zeros((13, 6)))

    def track(self, utterance):
        frames = utterance.frames[utterance.inside]
        if not frames.voiced.any():
            return api.MotorTrack()
        positions = (np.insert(frames.mfcc, 0, 1, axis=1) @ self.weights).clip(-3, 3)
        loudness = 10 ** ((frames.level_db - frames.level_db.max()) / 20)
        controls = np.column_stack([positions, loudness, frames.voiced, np.zeros(len(frames))])
        f0_hz = np.full(len(frames), np.median(frames.f0_hz[frames.voiced]))
        return api.MotorTrack(frames.time_s[0], controls, f0_hz, np.full(controls.shape, 0.3))

    def babbled(self, said, voice, rng, progress):
        heard, positions = [], []
        for trajectory in said:
            mfcc = api.features(api.Speech(trajectory, voice).audio, api.RATE_HZ).mfcc[4:20]
            heard.append(np.insert(mfcc, 0, 1, axis=1))
            positions.append(api.MotorTrack.of(trajectory).positions[4:20])
        return LinearMap(np.linalg.lstsq(np.vstack(heard), np.vstack(positions))[0])

    def taught(self, pairings):
        return self


PARTS = api.Parts(sound_motor=lambda rng: LinearMap())


class TallyNode(Node):
    """Prints each label that the robot gives."""

    name = "tally"
    inputs = (Understood,)

    def receive(self, message, now_s):
        print("heard:", message.percept.label, flush=True)
        return ()
