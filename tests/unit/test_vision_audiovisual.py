import numpy as np
import pytest

from lallo.experiments.audiovisual import (
    MARGIN_S,
    film,
    in_noise,
    taught_face_to_face,
    vision_gain,
)
from lallo.experiments.lips.clips import read_clips
from lallo.experiments.lips.closures import lip_closures
from lallo.learning import training
from lallo.sim.people import person
from lallo.sim.speech import speak


def test_the_filmed_lips_shut_when_the_sound_does():
    rng, speaker = np.random.default_rng(0), person("woman1")
    spoken = speak(speaker, "aba", rng)
    track, closure = film(speaker, spoken, rng).shifted(-MARGIN_S), spoken.segments[1]
    assert track.between(closure.start_s, closure.end_s).opening.max() < 0.001
    assert track.between(closure.end_s + 0.08, spoken.duration_s - 0.05).opening.min() > 0.01


def test_the_noise_has_the_level_asked_for():
    rng = np.random.default_rng(0)
    spoken = speak(person("man1"), "a", rng)
    noise = in_noise(spoken, 6.0, rng)[:6000]
    assert 20 * np.log10(spoken.audio.std() / noise.std()) == pytest.approx(6, abs=0.5)


def test_seeing_the_lips_names_more_vowels_than_hearing_alone(babbled):
    robot = taught_face_to_face(babbled, seed=1, caregivers=3)
    (quiet,) = vision_gain(robot, seed=1, speakers=6, snrs_db=[40])
    assert quiet.heard_and_seen > quiet.heard > 0.7


@pytest.mark.slow
def test_vision_helps_a_vowel_unheard_and_closes_real_lips(data):
    robot = taught_face_to_face(training.newborn(), seed=0)
    quiet, noisy = vision_gain(robot, seed=0, snrs_db=(40, -5))
    assert quiet.heard_and_seen >= quiet.heard > 0.8
    assert noisy.seen_if_unheard > noisy.heard + 0.5
    labial, other = lip_closures(robot, read_clips(data / "faces"))
    assert labial.heard_and_seen >= labial.heard
    assert labial.heard_and_seen > other.heard_and_seen + 0.5
