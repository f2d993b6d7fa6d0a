"""From one robot to the next. Every function here is pure and deterministic."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from lallo import ipa
from lallo.errors import LalloError
from lallo.learning.alignment import align, sounding
from lallo.learning.babbling import babble_trajectory
from lallo.learning.consonants.training import babble_consonants, learn_consonants
from lallo.learning.lesson import Lesson
from lallo.learning.mixture_map import MixtureMap
from lallo.learning.motor_cluster import MotorCluster
from lallo.learning.network import Progress
from lallo.learning.paper_map import PaperMap
from lallo.learning.resonance_ear import ResonanceEar
from lallo.learning.robot import Robot
from lallo.learning.settings import PRESETS, Preset, Settings
from lallo.learning.track import MotorTrack
from lallo.learning.vision_motor import VisionMotorMap
from lallo.voice.trajectory import Trajectory
from lallo.voice.voices import MAN, Voice

BABBLES = 1000
"""As many as in the paper."""


def newborn(preset: Preset | Settings = "default", seed: int = 0, voice: Voice = MAN) -> Robot:
    settings = preset if isinstance(preset, Settings) else PRESETS[preset]
    rng = np.random.default_rng(seed)
    paper = settings.preset == "paper"
    return Robot(
        settings,
        voice,
        PaperMap.newborn(rng) if paper else MixtureMap(settings, ResonanceEar.newborn(rng)),
        VisionMotorMap.newborn(settings.preset),
        MotorCluster(),
    )


def babble(
    robot: Robot,
    trajectories: Sequence[Trajectory] | int = BABBLES,
    seed: int = 0,
    progress: Progress | None = None,
) -> Robot:
    """Say and hear these trajectories, or this many random ones, faster than real time."""
    if robot.lessons:
        raise LalloError("this robot's lessons rest on its babbling. Babble with a newborn.")
    rng = np.random.default_rng(seed)
    if isinstance(trajectories, int):
        trajectories = [babble_trajectory(robot, rng) for _ in range(trajectories)]
    audible = [trajectory for trajectory in trajectories if len(sounding(trajectory)[0])]
    if not audible:
        return robot
    report = progress or (lambda _: None)
    sound_motor = robot.sound_motor.babbled(audible, robot.voice, rng, report)
    robot = replace(robot, consonants=babble_consonants(robot, len(audible), rng))
    report(1.0)
    babbles = robot.babbles + len(audible)
    return replace(robot, sound_motor=sound_motor, version=robot.version + 1, babbles=babbles)


def learn(robot: Robot, lessons: Sequence[Lesson]) -> Robot:
    """A lesson with no sound between its start and its end teaches nothing."""
    for word in (lesson for lesson in lessons if lesson.is_word):
        robot = learn_word(robot, word.name, MotorTrack.of(word.said))
    lessons = [lesson for lesson in lessons if not lesson.is_word]
    robot, on_vowels = learn_consonants(robot, lessons)
    cluster, vision_motor, for_the_map = robot.cluster, robot.vision_motor, []
    for lesson in on_vowels:
        if not (len(lesson.said) and lesson.utterance.inside.any()):
            continue
        alignment = align(lesson, robot.sound_motor.path)
        if lesson.kind == "rewarded":
            name, position = ipa.normalise(lesson.name), alignment.positions[0]
            cluster = cluster.stored(position, name, robot.settings.clustering_rule)
            if not robot.settings.learns_from_rewards:
                continue
        for_the_map.append((lesson, alignment))
        if lesson.kind != "babble":
            times_s = lesson.utterance.frames.time_s[alignment.rows]
            vision_motor = vision_motor.learn(lesson.lips, times_s, alignment.positions)
    return replace(
        robot,
        sound_motor=robot.sound_motor.taught(for_the_map),
        vision_motor=vision_motor,
        cluster=cluster,
        version=robot.version + len(lessons),
        lessons=robot.lessons + len(lessons),
    )


def learn_word(robot: Robot, name: str, said: MotorTrack) -> Robot:
    """The robot's imitation was rewarded, under this name."""
    lexicon = robot.lexicon.stored(ipa.normalise(name), said)
    return replace(robot, lexicon=lexicon, version=robot.version + 1, lessons=robot.lessons + 1)


def rename(robot: Robot, old: str, new: str) -> Robot:
    """`old` is a word, or a phoneme's label: its name, or "#" and its id."""
    old, new, consonants = ipa.normalise(old), ipa.normalise(new), robot.consonants
    robot = replace(robot, version=robot.version + 1)
    if old in robot.lexicon.names:
        return replace(robot, lexicon=robot.lexicon.renamed(old, new))
    if consonant := consonants.cluster.find(old):
        renamed = replace(consonants, cluster=consonants.cluster.renamed(consonant, new))
        return replace(robot, consonants=renamed)
    return replace(robot, cluster=robot.cluster.renamed(old, new))
