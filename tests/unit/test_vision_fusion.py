from dataclasses import replace

import numpy as np
import pytest

from lallo.learning.fusion import fuse, fuse_path, log_likelihood, unheard
from lallo.learning.vision_motor import LIP_HEIGHT, SeenLips, VisionMotorMap
from lallo.vision.lips import LipTrack
from lallo.voice.maeda import lip_opening_cm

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
    vision = VisionMotorMap.newborn(preset)
    for position in np.tile(VOWELS, (10, 1)):
        vision = vision.learn(lips_of(position, rng.lognormal(0, scatter)), TIMES_S, held(position))
    return vision


def seen_at(height, variance):
    ones = np.ones(len(TIMES_S))
    return SeenLips(TIMES_S, height * ones, variance * ones, ones)


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_the_map_recovers_lip_height(preset):
    for position in VOWELS:
        seen = taught(preset).estimate(lips_of(position))
        fused = fuse(TIMES_S, held(position * [1, 1, 1, 1, 0, 1]), np.full(6, np.inf), seen)
        assert fused == pytest.approx(held(position), abs=0.25)


def test_vowels_alone_teach_it_to_see_a_closure():
    seen = taught().estimate(lips_of(np.array([0, 0, 0, 0, -2, 0.0])))
    fused = fuse(TIMES_S, held(VOWELS[1]), np.full(6, 0.5), seen)
    assert lip_opening_cm(fused).max() < 0.05


def test_unreliable_lips_get_a_larger_variance():
    def variance(vision, quality=1.0):
        return vision.estimate(lips_of(VOWELS[1], quality=quality)).variance[0]

    assert variance(taught(scatter=0.5)) > 4 * variance(taught())
    assert variance(taught(), quality=0.3) > 4 * variance(taught())


def test_nothing_is_seen_or_learned_without_lessons_or_a_face():
    lost = replace(lips_of(VOWELS[0]), found=np.zeros(len(TIMES_S), bool))
    assert not len(VisionMotorMap.newborn().estimate(lips_of(VOWELS[0])))
    for track in (lost, LipTrack(), lips_of(VOWELS[0]).shifted(5)):
        assert VisionMotorMap.newborn().learn(track, TIMES_S, held(VOWELS[0])).lessons == 0
        seen = taught().estimate(track)
        assert (fuse(TIMES_S, held(VOWELS[1]), np.ones(6), seen, 1.0) == VOWELS[1]).all()
        assert not log_likelihood(seen, VOWELS, 0, 0.3).any()


@pytest.mark.parametrize(("weight", "expected"), [(None, 1.5), (0.0, 0.0), (0.25, 0.5), (1.0, 2.0)])
def test_the_weights_are_inverse_variances_unless_set(weight, expected):
    fused = fuse(TIMES_S, held(np.zeros(6)), np.full(6, 3.0), seen_at(2, 1), weight)
    assert fused == pytest.approx(held(expected * np.eye(6)[LIP_HEIGHT]))


def test_the_senses_meet_on_capture_time():
    seen = replace(seen_at(0, 1), lip_height=TIMES_S * 5)
    fused = fuse(np.array([-0.3, 0.1, 0.25, 0.9]), np.zeros((4, 6)), np.ones(6), seen, 1.0)
    assert fused[:, LIP_HEIGHT] == pytest.approx([0, 0.5, 1.25, 0])


def test_the_lips_favour_the_position_that_made_them():
    for index, position in enumerate(VOWELS):
        sharp, blurred = (
            log_likelihood(taught().estimate(lips_of(position, quality=q)), VOWELS, 0.1, 0.3)
            for q in (1, 0.1)
        )
        assert sharp.argmax() == index
        assert np.ptp(blurred) < np.ptp(sharp)


def test_lips_alone_find_the_vowel_and_its_time():
    shut = lips_of(np.array([0, 0, 0, 0, -2, 0.0]))
    for position in VOWELS:
        during = (TIMES_S > 0.1) & (TIMES_S < 0.3)
        track = replace(lips_of(position), opening=lips_of(position).opening * during)
        estimate = unheard(taught().estimate(track), VOWELS, 120.0)
        assert (estimate.vowel_start_s, estimate.vowel_end_s) == pytest.approx((0.12, 0.28))
        assert (estimate.path == position).all()
    for nothing in (taught().estimate(shut), SeenLips()):
        assert not unheard(nothing, VOWELS, 120.0).is_speech


def test_the_lips_count_most_where_the_sound_is_faintest():
    heard = unheard(taught().estimate(lips_of(VOWELS[1])), VOWELS, 120.0)
    heard = replace(heard, loudness=np.linspace(1, 0, len(TIMES_S)))
    heights = fuse_path(heard, seen_at(-1, 0.3)).path[:, LIP_HEIGHT]
    assert (np.diff(heights) < 0).all()
    assert heights[0] > 0.5
    assert heights[-1] < -0.7


def test_one_image_at_a_time_gives_the_same_as_a_whole_track():
    vision, track = taught(), replace(lips_of(VOWELS[0]), opening=TIMES_S / 20, found=TIMES_S > 0.1)
    whole = vision.estimate(track)
    joined = SeenLips.joined([vision.estimate(track.where(t == TIMES_S)) for t in TIMES_S])
    for name, value in vars(whole).items():
        assert getattr(joined, name) == pytest.approx(value)
    assert not len(SeenLips.joined([]))
