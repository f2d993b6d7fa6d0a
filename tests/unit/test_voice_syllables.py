"""The planner closes the tract at the right place, for any position and between any vowels."""

from itertools import product

import numpy as np
import pytest

from lallo.errors import LalloError
from lallo.voice import maeda, static
from lallo.voice.coarticulation import place_of
from lallo.voice.reference_phonemes import PHONEMES, gestures
from lallo.voice.spelling import spell
from lallo.voice.syllables import MAX_GESTURES, Gesture, plan

SECTIONS = {"lips": {27, 28}, "tip": set(range(20, 26)), "body": set(range(2, 23))}
PAIRS = list(product("aiu", repeat=2))


def closure(trajectory):
    """The steps at which the tract is shut, and the sections that shut it."""
    steps, sections = np.nonzero(maeda.area_function(trajectory.positions)[0] < 1e-3)
    return np.unique(steps), set(sections.tolist())


@pytest.mark.parametrize(("consonant", "place"), [("b", "lips"), ("d", "tip"), ("g", "body")])
@pytest.mark.parametrize(("before", "after"), PAIRS)
def test_stops_close_once_at_their_place(consonant, place, before, after):
    trajectory = plan(gestures(before + consonant + after))
    steps, sections = closure(trajectory)
    assert 12 <= len(steps) == steps[-1] - steps[0] + 1 <= 24
    assert sections <= SECTIONS[place]
    assert trajectory.positions[0] == pytest.approx(PHONEMES[before].position)
    assert trajectory.positions[-1] == pytest.approx(PHONEMES[after].position)


def test_any_position_makes_a_stop_at_its_own_place():
    rng = np.random.default_rng(0)
    places = set()
    for position in rng.uniform(-3, 3, (300, 6)):
        before, after = (PHONEMES[vowel] for vowel in PAIRS[rng.integers(len(PAIRS))])
        steps, sections = closure(plan([[before, Gesture(position, "stop"), after]]))
        assert 12 <= len(steps) == steps[-1] - steps[0] + 1
        assert sections <= SECTIONS[place_of(position)]
        places.add(place_of(position))
    assert places == set(SECTIONS)


def test_velars_move_forward_before_a_front_vowel():
    front, back = (closure(plan(gestures(text)))[1] for text in ("gi", "gu"))
    assert min(front) > max(back)


@pytest.mark.parametrize("syllable", [c + v for c in "fsx" for v in "aiu"])
def test_fricatives_leave_a_narrow_channel(syllable):
    areas = static.min_area_cm2(plan(gestures(syllable)).positions)
    assert areas[5:20] == pytest.approx(0.11, abs=0.03)


def test_the_velum_is_open_for_a_nasal_and_shut_for_the_stop_after_it():
    trajectory = plan(gestures("amba"))
    steps, _ = closure(trajectory)
    assert trajectory.velum[steps[0]] > 0.9
    assert trajectory.velum[steps[-1]] < 0.1


@pytest.mark.parametrize("text", [*PHONEMES, "ab", "stɛŋks", "aha", "pʊt tu"])
def test_every_word_starts_and_ends_in_silence(text):
    loudness = plan(gestures(text)).loudness
    assert loudness[0] == loudness[-1] == 0
    assert loudness.max() > 0.7


def test_spelling_follows_ipa():
    assert spell("/ˈɡa.ba/  aːb", ["a", "b", "g"]) == [list("gaba"), list("aab")]
    assert spell("aːa #12", ["a", "aː", "#1", "#12"]) == [["aː", "a"], ["#12"]]
    assert spell("ba:ba: 'a", ["b", "a", "aː"]) == [["b", "aː", "b", "aː"], ["a"]]
    assert spell("a\u0303", ["a", "ã"]) == [["ã"]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("ba qa", "cannot say 'q' in 'qa'"),
        (" . ", "nothing to say"),
        ("a" * (MAX_GESTURES + 1), "limit"),
    ],
    ids=["unknown", "empty", "long"],
)
def test_what_cannot_be_said_is_named(text, message):
    with pytest.raises(LalloError, match=message):
        plan(gestures(text))
