"""Saying anything back: the motor track of what was heard and seen, in the robot's own pitch."""

from collections.abc import Iterable, Iterator

import numpy as np

from lallo.hearing.endpoints import Utterance
from lallo.hearing.frames import HOP_S
from lallo.hearing.machines import is_machine
from lallo.learning.lexicon import CORNERS
from lallo.learning.robot import Robot
from lallo.learning.track import MotorTrack, checked
from lallo.msgs.lips import SeenLips
from lallo.voice.trajectory import STEP_S, Trajectory, through
from lallo.voice.voices import Voice

PHRASE_PAUSE = 30
"""In frames. A recording need not be answered at once, so only a pause of 450 ms ends a phrase."""

_AUDIBLE = 0.05
"""The least loudness of an audible frame."""
_LEAD, _TAIL = 1, 2
"""Frames kept before and after the audible ones, in which the loudness rises and falls."""
_OTHER_SPEAKER_OCTAVES = 0.6
_PAUSE_STEPS = 4000


def hear_track(robot: Robot, utterance: Utterance) -> MotorTrack:
    """From the first to the last audible frame. It is empty for a sound that is not speech."""
    track = checked(robot.sound_motor.track(utterance), "the sound-motor map's track")
    if not track.is_speech or is_machine(utterance):
        return MotorTrack()
    first, last = np.flatnonzero(track.loudness > _AUDIBLE)[[0, -1]]
    return track[max(first - _LEAD, 0) : last + 1 + _TAIL]


def strongest_track(robot: Robot, phrases: Iterable[Utterance]) -> MotorTrack:
    """The track of the phrase with the most voicing, weighted by level. Empty with no speech."""

    def strength(heard: tuple[Utterance, MotorTrack]) -> float:
        phrase, track = heard
        return float(track.loudness @ track.voicing * 10 ** (phrase.frames.level_db.max() / 30))

    heard = ((phrase, hear_track(robot, phrase)) for phrase in phrases)
    return max(heard, key=strength, default=(None, MotorTrack()))[1]


def with_lips(
    robot: Robot, track: MotorTrack, seen: SeenLips | None, vision_weight: float | None = None
) -> MotorTrack:
    """`vision_weight`, from 0 to 1, overrules the preset's way of weighing the two senses."""
    return robot.parts.fuse(track, seen, vision_weight) if seen and len(track) else track


def imitate(
    robot: Robot, track: MotorTrack, refusals: int = 0, rng: np.random.Generator | None = None
) -> Trajectory:
    """In the robot's own pitch. It answers a sound that is not speech with silence."""
    if not len(track):
        return through(CORNERS.mean(axis=0), [2 * HOP_S], loudness=0.0)
    return spoken(_attempt(robot, track, refusals, rng), robot.voice)


def spoken(track: MotorTrack, voice: Voice) -> Trajectory:
    return track.transposed(voice.f0_hz / track.usual_f0_hz).trajectory()


def say_back_all(
    robot: Robot, phrases: Iterable[Utterance], voice: Voice, seen: SeenLips | None = None
) -> Iterator[Trajectory]:
    """Phrases and the pauses before them, which together keep the recording's timing."""
    now_s, usual_hz = 0.0, 0.0
    for phrase in phrases:
        track = with_lips(robot, hear_track(robot, phrase), seen)
        # Its margins may hold the end of the phrase before, which has been said.
        track = track[int(np.searchsorted(track.time_s, now_s + HOP_S / 2)) :]
        if not len(track):
            continue
        track = _attempt(robot, track)
        # One transposition for each speaker keeps the intonation across phrases.
        if not usual_hz or abs(np.log2(track.usual_f0_hz / usual_hz)) > _OTHER_SPEAKER_OCTAVES:
            usual_hz = track.usual_f0_hz
        said = track.transposed(voice.f0_hz / usual_hz).trajectory()
        steps = max(round((track.start_s - HOP_S - now_s) / STEP_S), 0)
        yield from _pause(said, steps)
        yield said
        now_s += steps * STEP_S + said.duration_s


def _attempt(
    robot: Robot, track: MotorTrack, refusals: int = 0, rng: np.random.Generator | None = None
) -> MotorTrack:
    return robot.parts.attempt(
        robot.lexicon, track, refusals, rng or np.random.default_rng(refusals)
    )


def _pause(before: Trajectory, steps: int) -> Iterator[Trajectory]:
    """In pieces, so that memory does not grow with its length."""
    for done in range(0, steps, _PAUSE_STEPS):
        duration_s = min(steps - done, _PAUSE_STEPS) * STEP_S
        yield through(before.positions[0], [duration_s], before.f0_hz[0], loudness=0.0)
