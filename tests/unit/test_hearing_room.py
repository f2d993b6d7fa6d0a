"""The near voice among crowds and machines, and in noise that changes."""

import numpy as np
import pytest

from lallo import api
from lallo.arrays import RATE_HZ
from lallo.experiments.imitation.free_play import trimmed
from lallo.experiments.play import hearing, scenes
from lallo.hearing.endpoints import utterances
from lallo.hearing.machines import is_machine
from lallo.sim.people import people, person
from lallo.sim.speech import chatter, speak


def said(text, duration_s=None, who="woman1"):
    return trimmed(speak(person(who), text, np.random.default_rng(0), duration_s).audio)


def in_quiet(sound):
    audio = np.pad(sound, RATE_HZ)
    return (audio + np.random.default_rng(0).normal(0, 0.001, len(audio))).astype(np.float32)


@pytest.fixture(scope="module")
def crowd():
    rng = np.random.default_rng(0)
    talk = [np.concatenate([speak(p, chatter(rng), rng).audio for _ in "ab"]) for p in people(8)]
    mixed = sum(np.resize(one, 30 * RATE_HZ) for one in talk)
    return mixed / mixed.std()


def test_a_near_voice_is_found_in_a_crowd_that_comes_and_a_faint_one_after_it_goes(crowd):
    vowel = said("a")
    audio = np.random.default_rng(0).normal(0, 3e-4, 30 * RATE_HZ)
    audio[5 * RATE_HZ : 22 * RATE_HZ] += 0.01 * crowd[: 17 * RATE_HZ]
    for at_s, rms in (14, 0.056), (17, 0.056), (20, 0.056), (27, 0.005):
        audio[at_s * RATE_HZ :][: len(vowel)] += rms * vowel / vowel.std()
    found = [u for u in utterances([audio.astype(np.float32)]) if u.end_s > 13]
    np.testing.assert_allclose([u.start_s for u in found], [14, 17, 20, 27], atol=0.2)
    assert max(u.duration_s for u in found) < 0.8


def test_real_words_are_found_in_a_real_crowd(data):
    words = scenes.words("reporting", 20)
    percent, false = hearing.found(api.load_robot(), words, scenes.crowd("reporting"), 15)
    assert percent >= 85
    assert false <= 2


@pytest.mark.parametrize("padded", [True, False])
def test_a_vowel_held_for_five_seconds_is_speech(padded):
    vowel = said("a", 5.0)
    (heard,) = hearing.speech_in(api.load_robot(), in_quiet(vowel) if padded else vowel[800:])
    assert heard.duration_s > 4.7


@pytest.mark.parametrize(
    ("f0_hz", "partials", "duration_s"),
    [((240, 242), 3, 1.0), ((150, 260), 5, 1.2), ((110, 110), 30, 2.0), ((440, 440), 1, 0.3)],
    ids=["motor", "whine", "buzz", "beep"],
)
def test_a_machine_is_not_said_back(f0_hz, partials, duration_s):
    phase = 2 * np.pi * np.linspace(*f0_hz, round(duration_s * RATE_HZ)).cumsum() / RATE_HZ
    audio = in_quiet(0.05 * sum(np.sin(k * phase) / k for k in range(1, partials + 1)))
    assert [is_machine(sound) for sound in utterances([audio])] == [True]
    with pytest.raises(api.LalloError, match="no speech"):
        api.imitate(api.load_robot(), audio, RATE_HZ)


def test_a_comma_does_not_end_a_sentence_but_as_long_a_pause_ends_a_word():
    def count(first):
        sound = np.concatenate([first, np.zeros(round(0.32 * RATE_HZ)), said("bada")])
        return len(list(utterances([in_quiet(sound)])))

    assert (count(said("mamananimumanama")), count(said("ba"))) == (1, 2)
