"""lallo for programs: babble, hear, say, imitate and track lips. docs/api.md has examples.

A sound is the path of an audio or video file, or an array of samples with its `rate_hz`.
Bad input raises `LalloError`. numba, SciPy, OpenCV and PyTorch are imported only when needed.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Integral, Real
from os import PathLike
from pathlib import Path
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from lallo.arrays import RATE_HZ, Array
from lallo.errors import LalloError
from lallo.files.audio import MAX_STREAM_S, stream_audio, stream_samples, write_wav
from lallo.hearing.endpoints import utterances
from lallo.learning import fusion, saying_back, spoken_text, training
from lallo.learning.frame_labels import FrameLabels, label_frames
from lallo.learning.percept import Percept
from lallo.learning.robot import Robot
from lallo.learning.settings import PRESETS, Preset
from lallo.learning.vision_motor import SeenLips
from lallo.records import robots
from lallo.vision.lips import LipTrack
from lallo.voice import reference_phonemes, syllables
from lallo.voice.trajectory import Trajectory, concatenate
from lallo.voice.voices import MAN, VOICES, Voice, VoiceName

__all__ = [
    "RATE_HZ",
    "FrameLabels",
    "Heard",
    "LalloError",
    "LipTrack",
    "Percept",
    "Robot",
    "Speech",
    "Trajectory",
    "Voice",
    "VoiceName",
    "babble",
    "hear",
    "hear_each",
    "hear_frames",
    "imitate",
    "imitate_each",
    "load_robot",
    "save_robot",
    "say",
    "track_lips",
]

Sound = str | PathLike[str] | ArrayLike
Choice = TypeVar("Choice")

MAX_BABBLES = 100_000
MAX_CHARACTERS = 10 * syllables.MAX_GESTURES
MAX_IMITATION_S = 600


@dataclass(frozen=True)
class Heard:
    """One utterance of a longer sound."""

    start_s: float
    end_s: float
    percept: Percept


@dataclass(frozen=True, eq=False)
class Speech:
    """What the robot says: the movements of its tract, and their sound."""

    trajectory: Trajectory
    voice: Voice
    seed: int = 0

    @cached_property
    def audio(self) -> Array:
        """Mono float32 at RATE_HZ, synthesized when it is first asked for."""
        from lallo.voice.synthesizer import synthesize

        return synthesize(self.trajectory, self.voice, self.seed)

    def write_wav(self, path: Path | str) -> None:
        write_wav(path, self.audio)


def babble(
    count: int = training.BABBLES,
    *,
    preset: Preset = "default",
    voice: Voice | VoiceName = "man",
    seed: int = 0,
    progress: Callable[[float], None] | None = None,
) -> Robot:
    """A newborn that has babbled `count` times. `progress` is told the share that is done."""
    count, seed = _whole("count", count, MAX_BABBLES), _whole("seed", seed)
    newborn = training.newborn(_named("preset", preset, PRESETS), seed, _voice(voice))
    return training.babble(newborn, count, seed, progress)


def load_robot(folder: Path | str | None = None) -> Robot:
    """With no folder, the starting robot, which says anything back and knows no names."""
    return training.newborn() if folder is None else robots.load_robot(folder)


def save_robot(robot: Robot, folder: Path | str) -> None:
    """Replace the robot in the folder, in one step."""
    robots.save_robot(_robot(robot), folder)


def hear(
    robot: Robot, sound: Sound, rate_hz: float | None = None, *, lips: bool | LipTrack = True
) -> Percept:
    """Name the most prominent speech. The label is empty if there is none.

    A robot that was taught with video watches a video's lips, or a track on the sound's clock.
    """
    blocks, seen = _blocks(sound, rate_hz), _seen(_robot(robot), sound, lips)
    track = saying_back.strongest_track(robot, utterances(blocks, saying_back.PHRASE_PAUSE))
    if seen and not len(track):
        return fusion.seen_alone(seen, robot.phonemes)
    return robot.recogniser.recognise(saying_back.with_lips(robot, track, seen))


def hear_each(
    robot: Robot, sound: Sound, rate_hz: float | None = None, *, lips: bool | LipTrack = True
) -> Iterator[Heard]:
    """Name each utterance, or the taught words within it. Coughs and clatter are passed over."""
    blocks, seen = _blocks(sound, rate_hz), _seen(_robot(robot), sound, lips)
    for utterance in utterances(blocks):
        track = saying_back.with_lips(robot, saying_back.hear_track(robot, utterance), seen)
        for part, percept in robot.recogniser.each(track):
            if part is track:
                yield Heard(utterance.start_s, utterance.end_s, percept)
            else:
                yield Heard(part.start_s, float(part.time_s[-1]), percept)


def hear_frames(robot: Robot, sound: Sound, rate_hz: float | None = None) -> Iterator[FrameLabels]:
    """Label each 30 ms frame, in runs of several seconds."""
    return label_frames(_robot(robot), _blocks(sound, rate_hz))


def say(
    text: str,
    robot: Robot | None = None,
    *,
    voice: Voice | VoiceName | None = None,
    pitch_hz: float | None = None,
    seed: int = 0,
) -> Speech:
    """Speak the robot's words, and IPA in its phonemes, or with no robot by a reference table."""
    if not isinstance(text, str):
        raise LalloError(f"the text is a {type(text).__name__}. Give IPA, as in say('ba', robot).")
    if len(text) > MAX_CHARACTERS:
        raise LalloError(f"the text is over the limit of {MAX_CHARACTERS:,} characters. Split it.")
    own = MAN if robot is None else _robot(robot).voice
    speaker = own if voice is None else _voice(voice)
    if pitch_hz is not None:
        speaker = replace(speaker, f0_hz=_positive("pitch_hz", pitch_hz))
    if robot is None:
        trajectory = syllables.plan(reference_phonemes.gestures(text), speaker)
    else:
        trajectory = spoken_text.plan_text(robot, text, speaker)
    return Speech(trajectory, speaker, _whole("seed", seed))


def imitate(
    robot: Robot,
    sound: Sound,
    rate_hz: float | None = None,
    *,
    voice: Voice | VoiceName | None = None,
    lips: bool | LipTrack = True,
    seed: int = 0,
) -> Speech:
    """Say the sound back in the robot's own voice, each phrase at the time when it was heard."""
    seed, speaker = _whole("seed", seed), _robot(robot).voice if voice is None else _voice(voice)
    parts = _imitation(robot, sound, _blocks(sound, rate_hz, MAX_IMITATION_S), speaker, lips)
    return Speech(concatenate(list(parts)), speaker, seed)


def imitate_each(
    robot: Robot,
    sound: Sound,
    rate_hz: float | None = None,
    *,
    voice: Voice | VoiceName | None = None,
    lips: bool | LipTrack = True,
) -> Iterator[Trajectory]:
    """The trajectory of `imitate` in consecutive parts, in bounded memory."""
    speaker = _robot(robot).voice if voice is None else _voice(voice)
    return _imitation(robot, sound, _blocks(sound, rate_hz), speaker, lips)


def _imitation(
    robot: Robot, sound: Sound, blocks: Iterator[Array], voice: Voice, lips: bool | LipTrack
) -> Iterator[Trajectory]:
    seen = _seen(_robot(robot), sound, lips)
    phrases = utterances(blocks, saying_back.PHRASE_PAUSE)
    parts = saying_back.say_back_all(robot, phrases, voice, seen)
    if (first := next(parts, None)) is None:
        name = sound if isinstance(sound, str | PathLike) else "the array"
        raise LalloError(f"{name} has no speech to imitate. Check the recording.")
    yield first
    yield from parts


def track_lips(
    video: str | PathLike[str] | Iterable[Array],
    fps: float | None = None,
    *,
    preset: Preset = "default",
) -> LipTrack:
    """Measure the lips in a video file, or in (rows, columns, 3) uint8 RGB images at `fps`."""
    _named("preset", preset, PRESETS)
    if isinstance(video, str | PathLike):
        if fps is not None:
            raise LalloError(f"{video} has its own frame times. Leave out fps.")
        from lallo.files.video import track_video

        return track_video(Path(video), preset)
    if not isinstance(video, Iterable):
        raise LalloError(f"the video is a {type(video).__name__}. Give a path, or RGB images.")
    fps = _positive("fps", fps)
    from lallo.vision.tracker import LipTracker

    return LipTracker(preset).track((n / fps, np.asarray(rgb)) for n, rgb in enumerate(video))


def _blocks(sound: Sound, rate_hz: float | None, max_s: float = MAX_STREAM_S) -> Iterator[Array]:
    if not isinstance(sound, str | PathLike):
        return stream_samples(sound, round(_positive("an array's rate_hz", rate_hz)), max_s)
    if rate_hz is not None:
        raise LalloError(f"{sound} has its own sample rate. Leave out rate_hz.")
    return stream_audio(Path(sound), max_s)


def _seen(robot: Robot, sound: Sound, lips: bool | LipTrack) -> SeenLips | None:
    if not isinstance(lips, bool | LipTrack):
        raise LalloError(f"lips is a {type(lips).__name__}. Give True, False or a LipTrack.")
    if not robot.vision_motor.lessons:
        return None
    if isinstance(lips, LipTrack):
        return robot.vision_motor.estimate(lips)
    if lips and isinstance(sound, str | PathLike):
        from lallo.files.media import has_pictures

        if has_pictures(Path(sound)):
            return robot.vision_motor.estimate(track_lips(Path(sound), preset=robot.preset))
    return None


def _robot(robot: object) -> Robot:
    if not isinstance(robot, Robot):
        raise LalloError(
            f"the robot is a {type(robot).__name__}. Give what load_robot or babble returns."
        )
    return robot


def _voice(voice: Voice | VoiceName) -> Voice:
    return voice if isinstance(voice, Voice) else _named("voice", voice, VOICES)


def _named(
    what: str, name: object, choices: Mapping[Preset, Choice] | Mapping[str, Choice]
) -> Choice:
    for known, choice in choices.items():
        if name == known:
            return choice
    raise LalloError(f"there is no {what} {name!r}. Choose from: {', '.join(choices)}.")


def _whole(what: str, value: object, most: int = 2**63 - 1) -> int:
    if not (isinstance(value, Integral) and 0 <= int(value) <= most):
        raise LalloError(f"{what} is {value!r}. Give a whole number from 0 to {most:,}.")
    return int(value)


def _positive(what: str, value: object) -> float:
    if not (isinstance(value, Real) and 0 < float(value) < math.inf):
        raise LalloError(f"{what} is {value!r}. Give a number above 0.")
    return float(value)
