from itertools import product

import numpy as np
import pytest

from lallo.arrays import RATE_HZ
from lallo.errors import LalloError
from lallo.hearing import onsets
from lallo.hearing.endpoints import utterances
from lallo.learning.consonants.cluster import ConsonantCluster
from lallo.learning.consonants.gestures import (
    MANNERS,
    OPEN,
    PLACES,
    cell_of,
    closure_near,
    passages,
)
from lallo.learning.consonants.network import BANDS, ConsonantNetwork
from lallo.learning.motor_cluster import CORNERS
from lallo.sim.people import people
from lallo.sim.recorded_consonants import seen_consonants
from lallo.sim.speech import speak
from lallo.voice import maeda
from lallo.voice.reference_phonemes import PHONEMES, gestures
from lallo.voice.syllables import Gesture, plan
from lallo.voice.trajectory import through


@pytest.mark.parametrize("word", ["a", "ia", "ba", "baba", "gudi", "mama", "dabiga"])
def test_onsets_are_found_where_the_speaker_released(word):
    rng = np.random.default_rng(0)
    for person in people(3):
        spoken = speak(person, word, rng)
        audio = np.pad(spoken.audio, RATE_HZ // 4)
        audio += rng.normal(0, 1e-3, len(audio)).astype(np.float32)
        (utterance,) = utterances([audio])
        found_s = [utterance.frames.time_s[one.onset] - 0.25 for one in onsets.syllables(utterance)]
        releases_s = [one.end_s for one in spoken.segments if one.phoneme in "bdgm"]
        if releases_s:
            assert found_s == pytest.approx(releases_s, abs=0.045)
        else:
            assert len(found_s) == 1


def test_the_end_of_an_earlier_word_is_no_syllable():
    spoken = speak(people(1)[0], "aba", np.random.default_rng(0))
    cut_s = spoken.segments[1].start_s - 0.08
    (utterance,) = utterances([spoken.audio[round(cut_s * RATE_HZ) :]])
    (syllable,) = onsets.syllables(utterance)
    release_s = spoken.segments[1].end_s - cut_s
    assert utterance.frames.time_s[syllable.onset] == pytest.approx(release_s, abs=0.03)


def test_babbled_closures_shut_the_mouth_and_not_the_throat():
    rng = np.random.default_rng(1)
    for place in PLACES * 20:
        inner, outer = maeda.contours(closure_near(rng.normal(0, 1, 6), rng, 0.5, place))
        touching = np.flatnonzero(np.linalg.norm(inner - outer, axis=1) < 1e-6)
        assert touching[touching > 3].min() >= maeda.PHARYNX_SECTIONS


def test_the_robot_feels_the_gestures_that_it_planned():
    rng = np.random.default_rng(2)
    for place, manner, vowel in product(PLACES, MANNERS, CORNERS[:2]):
        gesture = Gesture(closure_near(CORNERS.mean(axis=0), rng, 0.5, place), *manner)
        felt = passages(plan([[gesture, Gesture(vowel)] * 2]))
        assert [cell_of(one.gesture) for one in felt] == [cell_of(gesture)] * 2


def test_a_glide_from_a_narrow_vowel_is_no_consonant():
    said = through(CORNERS[[2, 1]], [0.2, 0.5])
    assert passages(said) == []
    assert seen_consonants(said) == []


def test_the_stand_in_names_the_reference_consonants():
    for consonant, vowel in product("bdgptkmns", "ai"):
        assert seen_consonants(plan(gestures(consonant + vowel))) == [consonant]


def test_unnamed_closures_join_their_cell_and_can_be_renamed():
    cluster = ConsonantCluster()
    for symbol, name in [("b", "b"), ("b", ""), ("m", ""), ("d", "d"), ("b", "b"), ("g", "b")]:
        cluster = cluster.stored(PHONEMES[symbol], name)
    assert {one.label: one.count for one in cluster.phonemes} == {"b": 4, "#1002": 1, "d": 1}
    assert cluster.find("b").cell == cell_of(PHONEMES["b"]), "one stray reward must not move it"
    assert cluster.renamed(cluster.find("#1002"), "m").find("m").gesture.kind == "nasal"
    with pytest.raises(LalloError, match="cannot be a phoneme's name"):
        cluster.renamed(cluster.find("d"), "#3")


def test_what_torch_trains_is_what_numpy_runs():
    rng = np.random.default_rng(3)

    def batch():
        cells = rng.choice([0, 5, OPEN], 24)
        images = rng.normal(0, 0.3, (24, BANDS, 14)).astype(np.float32)
        images[np.arange(24), 4 + 2 * cells, rng.integers(4, 10, 24)] += 4
        return images, np.eye(OPEN + 1)[cells]

    network = ConsonantNetwork.untrained(rng).trained(batch, 120, 6e-3, rng)
    images, targets = batch()
    assert (network(images).argmax(axis=1) == targets.argmax(axis=1)).all()
