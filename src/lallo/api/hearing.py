"""From a sound to its features, its motor tracks and its labels."""

from collections.abc import Iterator
from dataclasses import dataclass

from lallo.api.arguments import (
    Sound,
    blocks_of,
    checked_robot,
    checked_track,
    seen_lips,
)
from lallo.hearing.endpoints import utterances
from lallo.hearing.frames import Frames
from lallo.hearing.frontend import FrontEnd
from lallo.learning import fusion, saying_back
from lallo.learning.frame_labels import FrameLabels, label_frames
from lallo.learning.percept import Percept
from lallo.learning.recogniser import Probabilities
from lallo.learning.robot import Robot
from lallo.learning.track import MotorTrack
from lallo.vision.lips import LipTrack

MAX_FEATURES_S = 600


@dataclass(frozen=True)
class Heard:
    """One utterance of a longer sound."""

    start_s: float
    end_s: float
    percept: Percept


def hear(
    robot: Robot, sound: Sound, rate_hz: float | None = None, *, lips: bool | LipTrack = True
) -> Percept:
    """Name the most prominent speech. The label is empty if there is none.

    A robot that was taught with video watches a video's lips, or a track on the sound's clock.
    """
    blocks, seen = blocks_of(sound, rate_hz), seen_lips(checked_robot(robot), sound, lips)
    track = saying_back.strongest_track(robot, utterances(blocks, saying_back.PHRASE_PAUSE))
    if seen and not len(track):
        return fusion.seen_alone(seen, robot.phonemes)
    return robot.recogniser.recognise(saying_back.with_lips(robot, track, seen))


def hear_each(
    robot: Robot, sound: Sound, rate_hz: float | None = None, *, lips: bool | LipTrack = True
) -> Iterator[Heard]:
    """Name each utterance, or the taught words within it. Coughs and clatter are passed over."""
    blocks, seen = blocks_of(sound, rate_hz), seen_lips(checked_robot(robot), sound, lips)
    for utterance in utterances(blocks):
        track = saying_back.with_lips(robot, saying_back.hear_track(robot, utterance), seen)
        for part, percept in robot.recogniser.each(track):
            if part is track:
                yield Heard(utterance.start_s, utterance.end_s, percept)
            else:
                yield Heard(part.start_s, float(part.time_s[-1]), percept)


def hear_frames(robot: Robot, sound: Sound, rate_hz: float | None = None) -> Iterator[FrameLabels]:
    """Label each 30 ms frame, in runs of several seconds."""
    return label_frames(checked_robot(robot), blocks_of(sound, rate_hz))


def features(sound: Sound, rate_hz: float | None = None) -> Frames:
    """What every map is given: spectrum, MFCCs, level and pitch, every 15 ms."""
    front_end = FrontEnd()
    return Frames.joined([front_end.push(one) for one in blocks_of(sound, rate_hz, MAX_FEATURES_S)])


def motor_tracks(
    robot: Robot, sound: Sound, rate_hz: float | None = None, *, lips: bool | LipTrack = True
) -> Iterator[MotorTrack]:
    """How the robot would say each phrase, with its uncertainty, on the sound's clock."""
    blocks, seen = blocks_of(sound, rate_hz), seen_lips(checked_robot(robot), sound, lips)
    for phrase in utterances(blocks, saying_back.PHRASE_PAUSE):
        if len(track := saying_back.hear_track(robot, phrase)):
            yield saying_back.with_lips(robot, track, seen)


def probabilities(robot: Robot, track: MotorTrack) -> list[Probabilities]:
    """Of every word for the whole track, and of every phoneme for each of its syllables."""
    return list(checked_robot(robot).recogniser.probabilities(checked_track(track)))
