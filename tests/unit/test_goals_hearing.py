"""Features, goal spaces and speaker normalisation, on vowels of known formants."""

import numpy as np
import pytest
from scipy.signal import lfilter

from lallo.arrays import RATE_HZ
from lallo.errors import LalloError
from lallo.learning.goals import features
from lallo.learning.goals.ambient import Ambient, from_people
from lallo.learning.goals.space import fit_goal_space
from lallo.learning.token import Token

FORMANTS_HZ = {"i": (350, 2200, 2900), "a": (730, 1250, 2500), "u": (350, 850, 2300)}


def vowel(formants_hz, scale=1.0, f0_hz=110):
    audio = np.zeros(RATE_HZ // 4)
    audio[:: round(RATE_HZ / f0_hz)] = 1
    audio = lfilter([1], [1, -0.9], audio)
    for hz in scale * np.array([*formants_hz, 3500, 4500]):
        pole = np.exp(np.pi * (2j * hz - 90) / RATE_HZ)
        audio = lfilter([1], np.poly([pole, pole.conjugate()]).real, audio)
    audio -= audio.mean()
    return (0.3 * audio / np.abs(audio).max()).astype(np.float32)


def excerpt(formants_hz):
    return features.excerpts(vowel(formants_hz), np.array([0.15]))[0]


def ambient(labels="iau", examples=8, spread=0.03):
    rng, names = np.random.default_rng(0), np.repeat(list(labels), examples)
    sounds = [excerpt(FORMANTS_HZ[name] * rng.normal(1, spread, 3)) for name in names]
    return Ambient(np.array(sounds), names)


def test_a_batch_gives_each_sound_its_own_formants_and_silence_none():
    sounds = np.array([*map(excerpt, FORMANTS_HZ.values()), np.zeros(features.EXCERPT)])
    found = features.formants_hz(sounds[[0, 3, 1, 2]])
    assert found[[0, 2, 3]] == pytest.approx(np.array(list(FORMANTS_HZ.values())), rel=0.07)
    assert not found[1].any()
    assert found[2] == pytest.approx(features.formants_hz(sounds[[1]])[0], abs=0.1)


@pytest.mark.parametrize(("preset", "dimensions"), [("paper", 2), ("default", 3)])
def test_ambient_speech_spans_the_unit_cube_whatever_its_loudness(preset, dimensions):
    speech = ambient()
    space, goals = fit_goal_space(speech, preset)
    points = space.hear(0.1 * speech.sounds).points
    assert points.min(axis=0) == pytest.approx([-1] * dimensions, abs=0.01)
    assert points.max(axis=0) == pytest.approx([1] * dimensions, abs=0.01)
    nearest = np.linalg.norm(points[:, None] - goals.centres, axis=2).argmin(axis=1)
    assert [goals.labels[goal] for goal in nearest] == list(speech.labels)
    silence = space.hear(np.zeros((10, features.EXCERPT)))
    assert np.isfinite(silence.points).all()
    assert not silence.articulated.any()


@pytest.mark.parametrize("preset", ["paper", "default"])
def test_poor_ambient_speech_is_refused(preset):
    with pytest.raises(LalloError, match="2 different labels"):
        fit_goal_space(ambient("ia"), preset)
    with pytest.raises(LalloError, match="too few clear examples of i, a, u"):
        fit_goal_space(ambient(examples=1), preset)
    speech = ambient()
    with pytest.raises(LalloError, match="too few clear examples of u"):
        fit_goal_space(
            Ambient(speech.sounds * (speech.labels != "u")[:, None], speech.labels), preset
        )
    with pytest.raises(LalloError, match=r"alike|copies"):
        fit_goal_space(Ambient(np.tile(speech.sounds[0], (24, 1)), speech.labels), preset)


def test_a_childs_and_a_mans_vowels_become_the_same_goals():
    tokens = [
        Token.whole(speaker, label, np.pad(vowel(FORMANTS_HZ[label], scale, f0_hz), 2000))
        for speaker, scale, f0_hz, labels in (
            ("man", 1, 110, "iau"),
            ("woman", 1.15, 160, "iau"),
            ("child", 1.3, 180, "ia"),
        )
        for label in labels
    ]
    rest_hz = np.exp(np.log(list(FORMANTS_HZ.values())).mean(axis=0))
    speech = from_people(tokens, excerpt(rest_hz))
    wanted = np.array([FORMANTS_HZ[label] for label in speech.labels])
    assert features.formants_hz(speech.sounds)[:, 1:] == pytest.approx(wanted[:, 1:], rel=0.06)
