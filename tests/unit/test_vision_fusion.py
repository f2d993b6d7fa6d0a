from dataclasses import replace

import numpy as np
import pytest

from lallo.learning.fusion import by_reliability, by_weight, seen_alone
from lallo.learning.lexicon import Lexicon
from lallo.learning.presets import parts_of
from lallo.learning.saying_back import with_lips
from lallo.learning.syllables import steady
from lallo.learning.track import MotorTrack
from lallo.learning.training import newborn
from lallo.learning.vision_motor import LIP_HEIGHT, VisionMotorMap
from lallo.msgs.lips import SeenLips
from lallo.vision.lips import LipTrack
from lallo.voice.coarticulation import place_of
from lallo.voice.maeda import area_function, lip_opening_cm
from lallo.voice.reference_phonemes import PHONEMES

TIMES_S = 0.04 * np.arange(10)
VOWELS = np.array([[0.5, -2, 1, 0, 0.2, -1], [-1.5, 1, 0, 0, 1.2, 0], [0.5, 1, 1.5, 0, -0.8, 1.5]])


def held(position):
    return np.tile(position, (len(TIMES_S), 1)).astype(float)


def lips_of(position, size=1.0, quality=1.0):
    """A caregiver whose lips open and round exactly as the robot's do."""
    ones = np.ones(len(TIMES_S))
    width = 0.27 - 0.03 * position[5]
    opening = size * width * 0.06 * lip_opening_cm(position)
    return LipTrack(TIMES_S, ones > 0, opening * ones, width * ones, 0 * ones, quality * ones)


def taught(preset="default", scatter=0.05):
    rng = np.random.default_rng(0)
    vision = parts_of(preset).vision_motor()
    for position in np.tile(VOWELS, (10, 1)):
        vision = vision.learn(lips_of(position, rng.lognormal(0, scatter)), TIMES_S, held(position))
    return vision


def heard(position, variance, frames=25):
    controls = np.tile(np.r_[position, 1, 1, 0], (frames, 1)).astype(float)
    scales = np.sqrt(np.broadcast_to(np.reshape(variance, (-1, 1)), controls.shape) / 2)
    return MotorTrack(0.0, controls, np.ones(frames), scales)


def vowels():
    lexicon = Lexicon()
    for name, track in zip("iau", map(steady, VOWELS), strict=True):
        lexicon = lexicon.stored("vowel", name, track, track)
    return lexicon.vowels


def seen_at(height, variance):
    ones = np.ones(len(TIMES_S))
    return SeenLips(TIMES_S, height * ones, variance * ones, ones)


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_the_map_recovers_lip_height(preset):
    for position in VOWELS:
        seen = taught(preset).estimate(lips_of(position))
        fused = parts_of(preset).fuse(heard(position * [1, 1, 1, 1, 0, 1], 1), seen, 1.0)
        assert np.abs(fused.positions - position).max() < 0.25


def test_vowels_alone_teach_it_to_see_a_closure():
    seen = taught().estimate(lips_of(np.array([0, 0, 0, 0, -2, 0.0])))
    fused = by_reliability(heard(VOWELS[1], 0.5), seen).positions
    assert lip_opening_cm(fused).max() < 0.05


def test_unreliable_lips_get_a_larger_variance():
    def variance(vision, quality=1.0):
        return vision.estimate(lips_of(VOWELS[1], quality=quality)).variance[0]

    assert variance(taught(scatter=0.5)) > 4 * variance(taught())
    assert variance(taught(), quality=0.3) > 4 * variance(taught())


def test_nothing_is_seen_or_learned_without_lessons_or_a_face():
    lost = replace(lips_of(VOWELS[0]), found=np.zeros(len(TIMES_S), bool))
    assert not len(VisionMotorMap().estimate(lips_of(VOWELS[0])))
    for track in (lost, LipTrack(), lips_of(VOWELS[0]).shifted(5)):
        assert VisionMotorMap().learn(track, TIMES_S, held(VOWELS[0])).lessons == 0
        fused = with_lips(newborn(), heard(VOWELS[1], 1), taught().estimate(track), 1.0)
        assert (fused.positions == VOWELS[1]).all()


@pytest.mark.parametrize(("weight", "expected"), [(None, 1.5), (0.0, 0.0), (0.25, 0.5), (1.0, 2.0)])
def test_the_weights_are_inverse_variances_unless_set(weight, expected):
    fused = by_reliability(heard(np.zeros(6), 3), seen_at(2, 1), weight)
    assert np.abs(fused.positions - expected * np.eye(6)[LIP_HEIGHT]).max() < 1e-6


def test_the_senses_meet_on_capture_time():
    seen = replace(seen_at(0, 1), lip_height=TIMES_S * 5)
    fused = by_weight(replace(heard(np.zeros(6), 1, 81), start_s=-0.3), seen, 1.0)
    assert fused.positions[[0, 30, 40, 80], LIP_HEIGHT] == pytest.approx([0, 0.75, 1.5, 0])


def test_lips_alone_name_the_vowel_but_never_surely():
    during = (TIMES_S > 0.1) & (TIMES_S < 0.3)
    for name, position in zip("iau", VOWELS, strict=True):
        sharp, blurred = (
            seen_alone(taught().estimate(replace(lips, opening=lips.opening * during)), vowels())
            for lips in (lips_of(position, quality=quality) for quality in (1, 0.1))
        )
        assert sharp.label == name
        assert blurred.confidence < sharp.confidence <= 0.5
    for nothing in (taught().estimate(lips_of(np.array([0, 0, 0, 0, -2, 0.0]))), SeenLips()):
        assert seen_alone(nothing, vowels()).label == ""


def test_the_lips_count_most_where_the_sound_is_least_sure():
    fused = by_reliability(heard(VOWELS[1], np.geomspace(0.05, 5, 25)), seen_at(-1, 0.3))
    heights = fused.positions[:, LIP_HEIGHT]
    assert (np.diff(heights) < 0).all()
    assert heights[0] > 0.5
    assert heights[-1] < -0.7


def test_a_closure_that_is_heard_at_the_lips_and_not_seen_moves_to_the_tongue():
    track = heard(np.asarray(PHONEMES["b"].position)[:6], 0.3)
    fused = by_reliability(track, seen_at(1, 0.01)).positions[5]
    assert place_of(track.positions[5]) == "lips" != place_of(fused)
    assert area_function(fused)[0].min() < 0.1


def test_one_image_at_a_time_gives_the_same_as_a_whole_track():
    vision, track = taught(), replace(lips_of(VOWELS[0]), opening=TIMES_S / 20, found=TIMES_S > 0.1)
    whole = vision.estimate(track)
    joined = SeenLips.joined([vision.estimate(track.where(t == TIMES_S)) for t in TIMES_S])
    for name, value in vars(whole).items():
        assert getattr(joined, name) == pytest.approx(value)
    assert not len(SeenLips.joined([]))
