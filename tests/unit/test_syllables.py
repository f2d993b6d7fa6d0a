"""Syllables and consonant gestures, as they are read from a motor track."""

from itertools import product

import numpy as np
import pytest

from lallo.arrays import RATE_HZ
from lallo.hearing.endpoints import utterances
from lallo.learning.discriminant import Discriminant
from lallo.learning.gestures import gesture_of, usual_gesture
from lallo.learning.lexicon import CORNERS
from lallo.learning.paper.attempts import _closure_near
from lallo.learning.saying_back import hear_track
from lallo.learning.syllables import ONSET, syllables
from lallo.learning.track import MotorTrack
from lallo.sim.people import people
from lallo.sim.speech import speak
from lallo.teaching.stand_in import seen_consonants
from lallo.voice import maeda
from lallo.voice.coarticulation import place_of
from lallo.voice.reference_phonemes import PHONEMES, gestures
from lallo.voice.syllables import plan
from lallo.voice.trajectory import through


def planned(text):
    return syllables(MotorTrack.of(plan(gestures(text))))


@pytest.mark.parametrize("word", ["a", "ia", "ba", "baba", "gudi", "mama", "dabiga"])
def test_each_nucleus_starts_where_the_speaker_released(word, babbled):
    rng = np.random.default_rng(0)
    for person in people(3):
        spoken = speak(person, word, rng)
        audio = np.pad(spoken.audio, RATE_HZ // 4)
        audio += rng.normal(0, 1e-3, len(audio)).astype(np.float32)
        (utterance,) = utterances([audio])
        found_s = [one.time_s[ONSET] - 0.25 for one in syllables(hear_track(babbled, utterance))]
        releases_s = [one.end_s for one in spoken.segments if one.phoneme in "bdgm"]
        if releases_s:
            assert found_s == pytest.approx(releases_s, abs=0.06)
        else:
            assert len(found_s) == 1


@pytest.mark.parametrize("seed", range(20))
def test_any_track_has_syllables_in_order_within_it(seed):
    rng = np.random.default_rng(seed)
    controls = rng.uniform([-3] * 6 + [0] * 3, [3] * 6 + [1] * 3, (rng.integers(1, 60), 9))
    track = MotorTrack(1.0, controls, np.ones(len(controls)), controls)
    starts_s = [one.time_s[ONSET] for one in syllables(track)]
    assert starts_s == sorted(starts_s)
    assert 1 - 1e-9 <= starts_s[0] <= starts_s[-1] <= track.time_s[-1] + 1e-9


def test_the_robot_feels_the_gestures_that_it_planned():
    for consonant, vowel in product("bdgptkmns", "ai"):
        meant = PHONEMES[consonant]
        for felt in map(gesture_of, planned((consonant + vowel) * 2)):
            assert (felt.kind, felt.voiced) == (meant.kind, meant.voiced), consonant + vowel
            assert place_of(felt.position) == place_of(meant.position), consonant + vowel


def test_one_stray_reward_does_not_move_a_consonant():
    usual = usual_gesture([*planned("babi"), *planned("ka")])
    assert (place_of(usual.position), usual.voiced) == ("lips", True)


def test_the_papers_closures_shut_the_mouth_and_not_the_throat():
    rng = np.random.default_rng(1)
    for _ in range(60):
        inner, outer = maeda.contours(_closure_near(rng.normal(0, 1, 6), 0.5, rng))
        touching = np.flatnonzero(np.linalg.norm(inner - outer, axis=1) < 1e-6)
        assert touching[touching > 3].min() >= maeda.PHARYNX_SECTIONS


def test_the_stand_in_names_the_reference_consonants_and_none_in_a_glide():
    for consonant, vowel in product("bdgptkmns", "ai"):
        assert seen_consonants(plan(gestures(consonant + vowel))) == [consonant]
    assert seen_consonants(through(CORNERS[[2, 1]], [0.2, 0.5])) == []


@pytest.mark.parametrize("examples", [1, 3, 40])
def test_the_discriminant_gives_the_textbooks_mahalanobis_distance(examples):
    rng = np.random.default_rng(examples)
    classes, rows = rng.normal(size=(3, examples, 12)), rng.normal(size=(5, 12))
    errors = (classes - classes.mean(axis=1, keepdims=True)).reshape(-1, 12)
    precision = np.linalg.inv(errors.T @ errors / len(errors) + 0.1 * np.eye(12))
    offsets = rows[:, None] - classes.mean(axis=1)
    expected = np.einsum("nki,ij,nkj->nk", offsets, precision, offsets) / 12
    assert Discriminant(list(classes), 0.1).squares(rows) == pytest.approx(expected)
