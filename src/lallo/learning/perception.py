"""From an utterance to a distribution over positions, and from that to a phoneme."""

import numpy as np

from lallo.arrays import Array
from lallo.hearing.bands import smoothed
from lallo.hearing.endpoints import Utterance
from lallo.hearing.frames import HOP_S, Frames
from lallo.hearing.nucleus import has_vowel, nucleus, voiced_rows
from lallo.learning import fusion
from lallo.learning.consonants.perception import hear_syllables, recognise_word, with_lips
from lallo.learning.estimates import MotorEstimate, Percept
from lallo.learning.robot import Robot
from lallo.learning.vision_motor import SeenLips

_REACH = 1.2
"""How far a position may lie from a phoneme, and still be likely to mean it."""


def estimate(robot: Robot, utterance: Utterance, speaker: str = "") -> MotorEstimate:
    """Naming a speaker who has given lessons adapts the map to them."""
    if not has_vowel(utterance):
        return MotorEstimate.no_speech()
    vowel, rows = nucleus(utterance), voiced_rows(utterance)
    positions, weights = robot.sound_motor.vowel(utterance, robot.cluster, speaker)
    frames, vowel_s = utterance.frames[rows], utterance.frames.time_s[vowel.rows]
    return MotorEstimate(
        positions=positions,
        weights=weights,
        time_s=frames.time_s,
        path=robot.sound_motor.path(utterance)[rows],
        f0_hz=_intonation(frames, vowel.f0_hz),
        loudness=10 ** ((frames.level_db - frames.level_db.max()) / 20),
        vowel_start_s=float(vowel_s[0] - HOP_S / 2),
        vowel_end_s=float(vowel_s[-1] + HOP_S / 2),
        syllables=hear_syllables(robot, utterance, speaker),
    )


def recognise(
    robot: Robot,
    estimate: MotorEstimate,
    seen: SeenLips | None = None,
    vision_weight: float | None = None,
) -> Percept:
    """Lips count by their reliability, unless the preset or `vision_weight` fixes their weight."""
    if not estimate.is_speech:
        return Percept("", 0.0, np.zeros(6))
    positions, weights = estimate.positions, estimate.weights
    if vision_weight is None:
        vision_weight = robot.settings.vision_weight
    word = with_lips(estimate, seen, vision_weight)
    if percept := recognise_word(robot, word, lambda v: recognise(robot, v, seen, vision_weight)):
        return percept
    start_s, end_s = estimate.vowel_start_s, estimate.vowel_end_s
    if seen and vision_weight is None:
        evidence = fusion.log_likelihood(seen, positions, start_s, end_s)
        weights = weights * np.exp(evidence - evidence.max())
        weights /= weights.sum()
    elif seen:
        times_s = np.full(len(positions), (start_s + end_s) / 2)
        positions = fusion.fuse(times_s, positions, estimate.variance, seen, vision_weight)
    chances = phoneme_chances(robot, positions[None], weights[None])[0]
    phoneme = robot.phonemes[chances.argmax()]
    return Percept(phoneme.label, float(chances.max()), weights @ positions)


def understand(
    robot: Robot, estimate: MotorEstimate, seen: SeenLips | None = None
) -> tuple[MotorEstimate, Percept]:
    """What an imitation should follow, with the seen lips in it, and what was said."""
    percept = recognise(robot, estimate, seen)
    if seen and estimate.is_speech:
        weight = robot.settings.vision_weight
        estimate = fusion.fuse_path(with_lips(estimate, seen, weight), seen, weight)
    return estimate, percept


def phoneme_chances(robot: Robot, positions: Array, weights: Array) -> Array:
    """For each of n mixtures, how much of it lies nearest to each phoneme: (n, phonemes)."""
    mahalanobis = robot.settings.distance == "mahalanobis"
    nearest, distances = robot.cluster.nearest(positions.reshape(-1, 6), mahalanobis)
    shares = weights.ravel() / (1 + (distances / _REACH) ** 2)
    chances = np.zeros((len(weights), len(robot.phonemes)))
    np.add.at(chances, (np.arange(len(weights)).repeat(weights.shape[1]), nearest), shares)
    return chances


def _intonation(frames: Frames, usual_hz: float) -> Array:
    """The pitch, bridged across unvoiced frames and octave errors."""
    trusted = frames.voiced & (np.abs(np.log2(frames.f0_hz / usual_hz)) < 0.6)
    if not trusted.any():
        return np.full(len(frames), usual_hz)
    return smoothed(np.interp(frames.time_s, frames.time_s[trusted], frames.f0_hz[trusted]))
