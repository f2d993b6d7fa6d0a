"""From one robot to the next. Every function here is pure and deterministic."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from lallo import ipa
from lallo.errors import LalloError
from lallo.learning.alignment import closure_pairing, vowel_pairing
from lallo.learning.augmentation import degraded, held
from lallo.learning.lesson import Lesson, Pairing
from lallo.learning.lexicon import StoredTrack
from lallo.learning.motor_cluster import regrouped
from lallo.learning.presets import parts_of
from lallo.learning.robot import Robot
from lallo.learning.saying_back import hear_track, with_lips
from lallo.learning.segments import segments_of
from lallo.learning.settings import RobotSettings
from lallo.learning.sound_motor import Progress
from lallo.learning.syllables import strongest, syllables
from lallo.learning.track import MotorTrack
from lallo.voice.trajectory import Trajectory
from lallo.voice.voices import MAN, Voice

BABBLES = 1000
"""As many as in the paper."""

_PAIRINGS = {"vowel": vowel_pairing, "consonant": closure_pairing}


def newborn(preset: str = "default", seed: int = 0, voice: Voice = MAN) -> Robot:
    parts, rng = parts_of(preset), np.random.default_rng(seed)
    return Robot(RobotSettings(preset), voice, parts.sound_motor(rng), parts.vision_motor())


def babble(
    robot: Robot,
    trajectories: Sequence[Trajectory] | int = BABBLES,
    seed: int = 0,
    progress: Progress | None = None,
) -> Robot:
    """Say and hear these trajectories, or this many random ones, faster than real time."""
    if robot.lessons:
        raise LalloError("this robot's lessons rest on its babbling. Babble with a newborn.")
    rng, report = np.random.default_rng(seed), progress or (lambda _: None)
    if isinstance(trajectories, int):
        trajectories = [robot.babble(rng) for _ in range(trajectories)]
    if not (audible := [one for one in trajectories if one.loudness.any()]):
        return robot
    sound_motor = robot.sound_motor.babbled(audible, robot.voice, rng, report)
    report(1.0)
    if sound_motor is robot.sound_motor:  # the default map is pretrained
        return robot
    babbles = robot.babbles + len(audible)
    return replace(robot, sound_motor=sound_motor, version=robot.version + 1, babbles=babbles)


def learn(robot: Robot, lessons: Sequence[Lesson]) -> Robot:
    """Each lesson adds to the lexicon. The sound-motor map then learns from all at once."""
    pairings: list[Pairing] = []
    for lesson in (lesson for lesson in lessons if len(lesson.said)):
        heard = hear_track(robot, lesson.utterance) if len(lesson.audio) else MotorTrack()
        for segment in segments_of(robot, lesson, heard):
            lexicon, vision_motor = robot.lexicon, robot.vision_motor
            if segment.kind in _PAIRINGS and len(heard):
                pairing = _PAIRINGS[segment.kind](lesson, segment.said, segment.heard)
                pairings.append(pairing)
                vision_motor = vision_motor.learn(lesson.lips, pairing.time_s, pairing.positions)
            if segment.label is not None:
                said = segment.said if lesson.kind == "rewarded" else None
                lexicon = lexicon.stored(segment.kind, segment.label, said, segment.heard)
            robot = replace(robot, lexicon=lexicon, vision_motor=vision_motor)
            if segment.is_augmented and len(heard):
                robot = _with_augmented_takes(robot, lesson, heard, segment.heard)
        if lesson.kind == "rewarded":
            robot = replace(robot, lexicon=regrouped(robot.lexicon, robot.parts.clustering_rule))
    return replace(
        robot,
        sound_motor=robot.sound_motor.taught(pairings),
        version=robot.version + len(lessons),
        lessons=robot.lessons + len(lessons),
    )


def _with_augmented_takes(
    robot: Robot, lesson: Lesson, heard: MotorTrack, syllable: MotorTrack
) -> Robot:
    """Adds takes of the vowel that was just stored: held, clipped, noisy and reverberant.

    If lips were seen, all but the held one are also stored after fusion, which changes a track.
    """
    tracks = [hear_track(robot, sound) for sound in degraded(lesson, syllable)]
    if seen := robot.vision_motor.estimate(lesson.lips):
        tracks += [with_lips(robot, track, seen) for track in (heard, *tracks)]
    tracks.insert(0, hear_track(robot, held(lesson, syllable)))
    key, name = robot.lexicon.ids[-1], robot.lexicon.names[-1]
    vowels = (strongest(syllables(track)) for track in tracks if len(track))
    takes = [StoredTrack(key, name, "vowel", "augmented", vowel) for vowel in vowels]
    return replace(robot, lexicon=robot.lexicon.with_takes(takes))


def learn_word(robot: Robot, name: str, track: MotorTrack) -> Robot:
    """The robot's first imitation of this track was rewarded, under this name."""
    lexicon = robot.lexicon.stored("word", ipa.normalise(name), track, track)
    return replace(robot, lexicon=lexicon, version=robot.version + 1, lessons=robot.lessons + 1)


def rename(robot: Robot, old: str, new: str) -> Robot:
    """`old` is an entry's label: its name, or "#" and its id."""
    lexicon = robot.lexicon.renamed(ipa.normalise(old), ipa.normalise(new))
    return replace(robot, lexicon=lexicon, version=robot.version + 1)
