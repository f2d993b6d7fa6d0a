"""Recognition frame by frame, as the paper scores it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from lallo.arrays import Array
from lallo.hearing.background import NoiseFloor
from lallo.hearing.bands import smoothed
from lallo.hearing.frames import Frames
from lallo.hearing.frontend import FrontEnd
from lallo.learning.cues import HISTORY, LOOK_AHEAD
from lallo.learning.perception import phoneme_chances
from lallo.learning.robot import Robot

_AUDIBLE_DB = 4.0


@dataclass(frozen=True)
class FrameLabels:
    time_s: Array
    labels: tuple[str, ...]
    """Empty for a frame without a voice."""
    confidence: Array


class FrameListener:
    """Labels each frame once it has heard 45 ms past the frame's centre."""

    def __init__(self, robot: Robot) -> None:
        self._robot = robot
        self._floor = NoiseFloor()
        self._frames = Frames.empty()
        self._spoken = np.zeros(0, bool)
        self._answered = 0

    def push(self, frames: Frames) -> FrameLabels:
        spoken = (self._floor.push(frames) > _AUDIBLE_DB) & frames.voiced
        self._frames = Frames.joined([self._frames, frames])
        self._spoken = np.append(self._spoken, spoken)
        return self._answer(len(self._frames) - LOOK_AHEAD)

    def flush(self) -> FrameLabels:
        return self._answer(len(self._frames))

    def _answer(self, stop: int) -> FrameLabels:
        rows = slice(self._answered, max(stop, self._answered))
        time_s = self._frames.time_s[rows]
        spoken = smoothed(self._spoken.astype(float))[rows] > 0
        labels, confidence = np.full(len(time_s), "", object), np.zeros(len(time_s))
        if spoken.any():
            robot = self._robot
            positions, weights = robot.sound_motor.each_frame(self._frames, robot.cluster)
            chances = phoneme_chances(robot, positions[rows][spoken], weights[rows][spoken])
            labels[spoken] = [robot.phonemes[index].label for index in chances.argmax(axis=1)]
            confidence[spoken] = chances.max(axis=1)
        old = max(0, rows.stop - HISTORY)
        self._frames, self._spoken = self._frames[old:], self._spoken[old:]
        self._answered = rows.stop - old
        return FrameLabels(time_s, tuple(labels), confidence)


def label_frames(robot: Robot, blocks: Iterable[Array]) -> Iterator[FrameLabels]:
    """Every frame of a stream of audio, in bounded memory."""
    front_end, listener = FrontEnd(), FrameListener(robot)
    for block in blocks:
        yield listener.push(front_end.push(block))
    yield listener.flush()
