"""Checks of what a program passes in."""

import math
from collections.abc import Iterator
from numbers import Integral, Real
from os import PathLike
from pathlib import Path

from numpy.typing import ArrayLike

from lallo.arrays import Array
from lallo.errors import LalloError
from lallo.files.audio import MAX_STREAM_S, stream_audio, stream_samples
from lallo.learning.robot import Robot
from lallo.learning.track import MotorTrack, checked
from lallo.msgs.lips import SeenLips
from lallo.vision.lips import LipTrack
from lallo.voice.voices import VOICES, Voice, VoiceName

Sound = str | PathLike[str] | ArrayLike


def blocks_of(sound: Sound, rate_hz: float | None, max_s: float = MAX_STREAM_S) -> Iterator[Array]:
    if not isinstance(sound, str | PathLike):
        return stream_samples(sound, round(positive("an array's rate_hz", rate_hz)), max_s)
    if rate_hz is not None:
        raise LalloError(f"{sound} has its own sample rate. Leave out rate_hz.")
    return stream_audio(Path(sound), max_s)


def seen_lips(robot: Robot, sound: Sound, lips: bool | LipTrack) -> SeenLips | None:
    if not isinstance(lips, bool | LipTrack):
        raise LalloError(f"lips is a {type(lips).__name__}. Give True, False or a LipTrack.")
    if not robot.vision_motor.lessons:
        return None
    if isinstance(lips, LipTrack):
        return robot.vision_motor.estimate(lips)
    if lips and isinstance(sound, str | PathLike):
        from lallo.files.media import has_pictures

        if has_pictures(Path(sound)):
            from lallo.files.video import track_video

            return robot.vision_motor.estimate(track_video(Path(sound), robot.parts.lip_tracker))
    return None


def checked_robot(robot: object) -> Robot:
    if not isinstance(robot, Robot):
        raise LalloError(
            f"the robot is a {type(robot).__name__}. Give what load_robot or babble returns."
        )
    return robot


def voice_of(voice: Voice | VoiceName) -> Voice:
    if isinstance(voice, Voice):
        return voice
    if not (isinstance(voice, str) and voice in VOICES):
        raise LalloError(f"there is no voice {voice!r}. Choose from: {', '.join(VOICES)}.")
    return VOICES[voice]


def whole(what: str, value: object, most: int = 2**63 - 1) -> int:
    if not (isinstance(value, Integral) and 0 <= int(value) <= most):
        raise LalloError(f"{what} is {value!r}. Give a whole number from 0 to {most:,}.")
    return int(value)


def positive(what: str, value: object) -> float:
    if not (isinstance(value, Real) and 0 < float(value) < math.inf):
        raise LalloError(f"{what} is {value!r}. Give a number above 0.")
    return float(value)


def checked_track(track: object) -> MotorTrack:
    if not len(usable := checked(track)):
        raise LalloError("the track is empty. Give one with at least one frame.")
    return usable
