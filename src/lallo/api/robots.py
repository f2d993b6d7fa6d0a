"""Making, keeping, teaching and scoring robots."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from os import PathLike
from pathlib import Path

import numpy as np

from lallo import ipa
from lallo.api.arguments import (
    Sound,
    blocks_of,
    checked_robot,
    voice_of,
    whole,
)
from lallo.arrays import RATE_HZ
from lallo.errors import LalloError
from lallo.files.audio import read_audio
from lallo.files.manifest import Recording, read_manifest
from lallo.hearing.endpoints import LONGEST_S, utterances
from lallo.learning import saying_back, training
from lallo.learning.robot import Robot
from lallo.learning.segments import settled_kind
from lallo.learning.token import Token
from lallo.records import robots
from lallo.teaching.course import Course, kind_to_teach
from lallo.teaching.scores import Answer, Score, percent_right
from lallo.voice.voices import Voice, VoiceName

MAX_BABBLES = 100_000

_MARGIN_S = 0.15

Manifest = str | PathLike[str]


def babble(
    count: int = training.BABBLES,
    *,
    preset: str = "default",
    voice: Voice | VoiceName = "man",
    seed: int = 0,
    progress: Callable[[float], None] | None = None,
) -> Robot:
    """A newborn that has babbled `count` times. `progress` is told the share that is done."""
    count, seed = whole("count", count, MAX_BABBLES), whole("seed", seed)
    newborn = training.newborn(str(preset), seed, voice_of(voice))
    return training.babble(newborn, count, seed, progress)


def load_robot(folder: Path | str | None = None) -> Robot:
    """With no folder, the starting robot, which says anything back and knows no names."""
    return training.newborn() if folder is None else robots.load_robot(folder)


def save_robot(robot: Robot, folder: Path | str) -> None:
    """Replace the robot in the folder, in one step."""
    robots.save_robot(checked_robot(robot), folder)


def teach(
    robot: Robot,
    manifest: Manifest,
    *,
    speakers: Sequence[str] = (),
    labels: Sequence[str] = (),
    seed: int = 0,
) -> Robot:
    """The robot after it has imitated each recording, as in `lallo teach`."""
    recordings = _listed(manifest, speakers, labels)
    course = Course.read(checked_robot(robot), recordings)
    if course.faults:
        raise LalloError("\n".join(course.faults))
    return _knowing(course.teach(robot, whole("seed", seed))[0], {r.label for r in recordings})


def teach_sound(robot: Robot, label: str, sound: Sound, rate_hz: float | None = None) -> Robot:
    """The robot after it has imitated one sound: an IPA vowel or consonant, or else a word."""
    if not isinstance(label, str):
        raise LalloError(f"the label is a {type(label).__name__}. Give text, before the sound.")
    ipa.check_name(label := ipa.normalise(label))
    audio = np.concatenate([np.zeros(0, np.float32), *blocks_of(sound, rate_hz, 3 * LONGEST_S)])
    track = saying_back.strongest_track(
        checked_robot(robot), utterances([audio], saying_back.PHRASE_PAUSE)
    )
    if not len(track):
        raise LalloError(f"the sound for {label} has no speech. Check the recording.")
    if kind_to_teach(robot, label) == "word":
        return Course(words=[(label, track)]).teach(robot, 0)[0]
    token = Token("", label, audio, track.start_s, float(track.time_s[-1]))
    return _knowing(Course([token]).teach(robot, 0)[0], {label})


def score(
    robot: Robot, manifest: Manifest, *, speakers: Sequence[str] = (), labels: Sequence[str] = ()
) -> Score:
    """The percentage of recordings that it names as the manifest does, by ear."""
    robot, audio_of = checked_robot(robot), lru_cache(1)(read_audio)

    def answer(one: Recording) -> Answer:
        audio = audio_of(one.file)
        first = round(max((one.start_s or 0) - _MARGIN_S, 0) * RATE_HZ)
        stop = round((one.end_s + _MARGIN_S) * RATE_HZ) if one.end_s else len(audio)
        if first >= len(audio):
            raise LalloError(f"{one.file} ends before {one.start_s:g} s. Correct its start_s.")
        phrases = utterances(blocks_of(audio[first:stop], RATE_HZ), saying_back.PHRASE_PAUSE)
        track, recogniser = saying_back.strongest_track(robot, phrases), robot.recogniser
        is_onset = settled_kind(robot, one.label) == "consonant"
        percept = recogniser.onset(track) if is_onset else recogniser.recognise(track)
        return Answer(one.speaker, percept.label == one.label, percept.confidence)

    return percent_right(map(answer, _listed(manifest, speakers, labels)))


def _knowing(robot: Robot, labels: set[str]) -> Robot:
    if missed := sorted(labels - robot.lexicon.by_label.keys()):
        raise LalloError(
            f"no imitation of {' '.join(missed)} earned a reward. Check the recordings."
        )
    return robot


def _listed(manifest: Manifest, speakers: Sequence[str], labels: Sequence[str]) -> list[Recording]:
    if not isinstance(manifest, str | PathLike):
        raise LalloError(f"the manifest is a {type(manifest).__name__}. Give a CSV file's path.")
    if isinstance(speakers, str) or isinstance(labels, str):
        raise LalloError("speakers and labels are lists, as in labels=['a', 'i'].")
    return read_manifest(Path(manifest), speakers, labels)
