"""Simulated speech against Praat, and the listener against what the robot's tract really did."""

import numpy as np
import parselmouth
import pytest

from lallo.arrays import RATE_HZ
from lallo.errors import LalloError
from lallo.sim.ears import Ears
from lallo.sim.listener import Listener, vowel_space
from lallo.sim.people import VOWEL_FORMANTS_HZ, VOWELS, people, person
from lallo.sim.room import Acoustics, SimulatedRoom
from lallo.sim.speech import cough, speak
from lallo.voice import reference_phonemes, static, syllables
from lallo.voice.synthesizer import synthesize


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize("who", people(3), ids=lambda who: who.name)
def test_each_kind_speaks_with_its_own_pitch_and_formants(who, rng):
    sound = parselmouth.Sound(speak(who, "a", rng, 0.5).audio, RATE_HZ)
    formant = sound.to_formant_burg(maximum_formant=5000 * who.formant_scale)
    measured_hz = [formant.get_value_at_time(number, 0.25) for number in (1, 2)]
    assert who.name == f"{who.kind}1"
    assert sound.duration == pytest.approx(0.54, abs=0.01)
    assert sound.to_pitch().get_value_at_time(0.25) == pytest.approx(who.f0_hz, rel=0.25)
    assert measured_hz == pytest.approx(
        np.multiply(VOWEL_FORMANTS_HZ["a"][:2], who.formant_scale), rel=0.13
    )


def test_speech_depends_only_on_the_seed():
    takes = [speak(person("P07"), "ba-da", np.random.default_rng(seed)).audio for seed in (1, 2, 1)]
    assert np.array_equal(takes[0], takes[2])
    assert not np.array_equal(takes[0], takes[1])


@pytest.mark.parametrize(
    "word", [*VOWELS, "ia", "au", "iau", "baba", "dada", "ɡaɡa", "mama", "bagi"]
)
def test_a_man_is_understood(word, rng):
    heard = Listener().hear(speak(person("man1"), word, rng).audio)
    assert heard.passes_for(word.replace("ɡ", "g"))
    assert not heard.passes_for("uo")


def test_coughs_and_silence_are_not_vowels(rng):
    for audio in (cough(rng).audio, np.zeros(8000, np.float32), np.zeros(0, np.float32)):
        assert Listener().hear(audio).phonemes == ()


def test_the_listener_hears_the_robots_true_formants(rng):
    positions = rng.uniform(-2, 2, (200, 6))
    positions = positions[static.min_area_cm2(positions) > 0.2][:30]
    listener = Listener()
    heard_hz = np.array([listener.formants_hz(sound) for sound in static.sounds(positions)])
    errors = np.linalg.norm(vowel_space(heard_hz) - vowel_space(static.formants(positions)), axis=1)
    assert np.percentile(errors, 90) < 0.25


def test_lips_shut_for_b_but_not_for_g_and_round_for_u(rng):
    spoken = speak(person("woman1"), "abagu", rng)
    a, b, _, g, u = (spoken.lips_at((s.start_s + s.end_s) / 2) for s in spoken.segments)
    assert b[0] == 0 < g[0] < a[0]
    assert u[1] < 0.2 < a[1]
    assert spoken.lips_at(-1) == spoken.lips_at(9) == (0, 0.5)


@pytest.mark.parametrize("word", ["", "x", "ab", "bda"])
def test_what_cannot_be_said(word, rng):
    with pytest.raises(LalloError, match="cannot say"):
        speak(person("man1"), word, rng)


def test_the_echo_has_the_energy_and_decay_that_were_set(rng):
    room = SimulatedRoom(
        Acoustics(echo_db=-6, reverberation_s=0.6, fan_db=-200), rng, Ears(1, RATE_HZ)
    )
    room.play("caregiver", np.ones(1, np.float32), 0.5)
    power = np.concatenate([room.record(count)[0] for count in (7001, 1999, 15_000)])[8000:] ** 2
    assert power[0] == pytest.approx(1, abs=1e-4)
    assert 10 * np.log10(power[1:].sum()) == pytest.approx(-6, abs=0.1)
    assert 10 * np.log10(power[4800:6400].sum() / power[1600:3200].sum()) == pytest.approx(
        -20, abs=1
    )


def test_the_fan_surges(rng):
    noise = SimulatedRoom(Acoustics(fan_db=-40, surge_db=12), rng, Ears(1, RATE_HZ)).record(
        10 * RATE_HZ
    )
    levels_db = 20 * np.log10(noise.reshape(-1, 4000).std(axis=1))
    assert (np.median(levels_db), levels_db.max()) == pytest.approx((-40, -28), abs=1.5)


def test_a_voice_from_the_right_reaches_the_right_ear_first(rng):
    room = SimulatedRoom(Acoustics(echo_db=-100, fan_db=-200), rng, Ears(2, 48_000))
    room.play("caregiver", np.ones(1, np.float32), 0.1, 48_000, azimuth_deg=60)
    left, right = room.record(9600).argmax(axis=1)
    assert left - right == pytest.approx(0.14 * 0.866 / 343 * 48_000, abs=1)


def test_the_fan_is_diffuse(rng):
    from scipy.signal import coherence

    noise = SimulatedRoom(Acoustics(surge_db=0), rng, Ears(2, RATE_HZ)).record(7 * RATE_HZ)
    hz, alike = coherence(*noise, RATE_HZ)
    assert alike[2:] == pytest.approx(np.sinc(2 * hz[2:] * 0.14 / 343) ** 2, abs=0.2)


def test_a_searched_prototype_has_the_vowels_formants(rng):
    from lallo.experiments.vowels.clusters import find_prototype

    position, _ = find_prototype(Listener(), VOWELS.index("ɛ"), rng)
    assert static.formants(position)[0, :2] == pytest.approx(VOWEL_FORMANTS_HZ["ɛ"][:2], rel=0.06)


@pytest.mark.parametrize("word", ["baba", "dada", "gaga", "mama", "na", "adi", "a", "ia"])
def test_the_listener_hears_where_the_robot_closes_its_tract(word):
    audio = synthesize(syllables.plan(reference_phonemes.gestures(word)))
    heard = Listener().hear(audio)
    assert heard.passes_for(word)
    assert not any(
        heard.passes_for(other) for other in ("baba", "dada", "gaga", "ma") if other != word
    )


def test_a_vowel_may_drift_but_a_long_glide_is_not_the_vowel_it_passes(rng):
    near, far = (Listener().hear(speak(person("man1"), word, rng).audio) for word in ("aaɐ", "ia"))
    assert near.passes_for("a")
    assert not any(far.passes_for(vowel) for vowel in VOWELS)
