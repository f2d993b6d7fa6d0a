"""From text, a sound or a motor track to speech."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from pathlib import Path

from numpy.typing import ArrayLike

from lallo.api.arguments import (
    Sound,
    blocks_of,
    checked_robot,
    checked_track,
    positive,
    seen_lips,
    voice_of,
    whole,
)
from lallo.arrays import Array
from lallo.errors import LalloError
from lallo.files.audio import write_wav
from lallo.hearing.endpoints import utterances
from lallo.learning import saying_back, spoken_text
from lallo.learning.robot import Robot
from lallo.learning.track import MotorTrack
from lallo.vision.lips import LipTrack
from lallo.voice import maeda, reference_phonemes, syllables
from lallo.voice.trajectory import Trajectory, concatenate
from lallo.voice.voices import MAN, Voice, VoiceName

MAX_CHARACTERS = 10 * syllables.MAX_GESTURES
MAX_IMITATION_S = 600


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


@dataclass(frozen=True, eq=False)
class Tract:
    """Each array has the leading axes of the positions, and then 29 points, glottis first."""

    tongue_cm: Array
    """The inner contour's x and y, of the man's tract."""
    wall_cm: Array
    areas_cm2: Array
    lengths_cm: Array


def tract(positions: ArrayLike, voice: Voice | VoiceName = "man") -> Tract:
    """The contours and the area function for (..., 6) positions."""
    return Tract(*maeda.contours(positions), *maeda.area_function(positions, voice_of(voice)))


def say_track(track: MotorTrack, *, voice: Voice | VoiceName = "man", seed: int = 0) -> Speech:
    """The sound of any track, at the track's own pitch."""
    return Speech(checked_track(track).trajectory(), voice_of(voice), whole("seed", seed))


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
    speaker = _chosen_voice(None if robot is None else checked_robot(robot), voice)
    if pitch_hz is not None:
        speaker = replace(speaker, f0_hz=positive("pitch_hz", pitch_hz))
    if robot is None:
        trajectory = syllables.plan(reference_phonemes.gestures(text), speaker)
    else:
        trajectory = spoken_text.plan_text(robot, text, speaker)
    return Speech(trajectory, speaker, whole("seed", seed))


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
    seed, speaker = whole("seed", seed), _chosen_voice(checked_robot(robot), voice)
    parts = _imitation(robot, sound, blocks_of(sound, rate_hz, MAX_IMITATION_S), speaker, lips)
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
    speaker = _chosen_voice(checked_robot(robot), voice)
    return _imitation(robot, sound, blocks_of(sound, rate_hz), speaker, lips)


def _chosen_voice(robot: Robot | None, voice: Voice | VoiceName | None) -> Voice:
    if voice is not None:
        return voice_of(voice)
    return MAN if robot is None else robot.voice


def _imitation(
    robot: Robot, sound: Sound, blocks: Iterator[Array], voice: Voice, lips: bool | LipTrack
) -> Iterator[Trajectory]:
    seen = seen_lips(robot, sound, lips)
    phrases = utterances(blocks, saying_back.PHRASE_PAUSE)
    parts = saying_back.say_back_all(robot, phrases, voice, seen)
    if (first := next(parts, None)) is None:
        name = sound if isinstance(sound, str | PathLike) else "the array"
        raise LalloError(f"{name} has no speech to imitate. Check the recording.")
    yield first
    yield from parts
