"""The starting robot says real words and sentences back. Praat and PocketSphinx are the judges."""

import subprocess
import sys
import tracemalloc
from dataclasses import replace

import numpy as np
import parselmouth
import pytest
import soundfile
from PIL import Image

from lallo import api
from lallo.arrays import RATE_HZ
from lallo.experiments.imitation import free_play, material, phonetics
from lallo.experiments.imitation.intelligibility import edit_distance, percent_right
from lallo.experiments.recognisers import PocketSphinx
from lallo.files.audio import read_audio, write_wav
from lallo.hearing.endpoints import LONGEST_S, Endpointer, utterances
from lallo.hearing.frontend import frames_of
from lallo.learning.saying_back import hear_track, with_lips
from lallo.learning.starting_maps import STARTING_MAPS
from lallo.learning.vision_motor import JAW_SHARE, SHUT
from lallo.msgs.lips import SeenLips
from lallo.pretraining.envelopes import envelopes
from lallo.pretraining.own_voice import OWN_LEVEL_DB, said
from lallo.sim.people import person
from lallo.sim.speech import speak
from lallo.voice import maeda
from lallo.voice.syllable_beats import open_steps


@pytest.fixture(scope="module")
def robot():
    return api.load_robot()


@pytest.fixture(scope="module")
def rhymes(data):
    return material.rhymes("reporting", 5)


@pytest.fixture(scope="module")
def sentence(data):
    return read_audio(material.recordings("articulators")[0].file)


def quiet(seconds, seed=0):
    return np.random.default_rng(seed).normal(0, 1e-4, round(seconds * RATE_HZ)).astype("f")


def simulated(phonemes):
    spoken = speak(person("woman2"), phonemes, np.random.default_rng(0))
    return np.concatenate([quiet(0.3), spoken.audio, quiet(0.5)])


def lallo(*words):
    command = [sys.executable, "-m", "lallo", *map(str, words)]
    return subprocess.run(command, capture_output=True, text=True)


def test_the_starting_maps_are_at_most_15_mb():
    assert STARTING_MAPS.stat().st_size <= 15e6


def test_rhymes_said_back_are_intelligible(robot, rhymes):
    assert percent_right(PocketSphinx(), rhymes, robot) >= 62  # chance is 17


def test_commands_in_noise_are_intelligible(robot, data):
    words = material.in_noise(material.commands("reporting", 4), 10, np.random.default_rng(0))
    assert percent_right(PocketSphinx(), words, robot) >= 65  # chance is 10


def test_it_sounds_like_a_voice(robot, rhymes, sentence):
    sounds = [word.audio for word in rhymes[::2]]
    sounds.append(np.concatenate([sentence, quiet(0.4), sentence]))
    voiced, tune, noisy_pauses, flutter = (v for _, v, _ in phonetics.voice_quality(robot, sounds))
    assert voiced >= 90
    assert tune >= 0.9
    assert noisy_pauses <= 1
    assert flutter <= 2


def test_the_lips_shut_for_labials_and_not_for_others(robot, data):
    labial, other = (
        v for _, v, _ in phonetics.lip_closures(robot, material.rhymes("reporting", 2))
    )
    assert labial >= 80
    assert other <= 20


def test_imitated_vowels_have_the_speakers_formants(robot, data):
    f1, f2 = (value for _, value, _ in phonetics.vowel_formants(robot, "reporting", every=8))
    assert f1 >= 0.9
    assert f2 >= 0.94


@pytest.mark.parametrize(("low_hz", "high_hz"), [(52, 70), (100, 200), (300, 600), (560, 780)])
def test_the_tune_follows_from_50_to_800_hz(robot, low_hz, high_hz):
    vowel = api.say("a").trajectory
    rows = np.linspace(0.3 * len(vowel), 0.6 * len(vowel), 160).astype(int)
    tune_hz = low_hz * (high_hz / low_hz) ** np.sin(np.linspace(0, np.pi, len(rows)))
    sung = api.Trajectory(vowel.positions[rows], tune_hz, *np.ones((2, 160)), np.zeros(160))
    voice = api.Voice(0.89, 0.8, 210) if low_hz > 200 else api.Voice()
    audio = np.concatenate([quiet(0.3), api.Speech(sung, voice).audio, quiet(0.3)])
    track = hear_track(robot, next(utterances([audio])))
    heard_hz = np.interp(0.3 + sung.times_s[15:-15], track.time_s, track.f0_hz)
    assert np.abs(np.log2(heard_hz / tune_hz[15:-15])).mean() < 1 / 12


def test_fans_and_most_gears_are_not_said_back(robot, data):
    paths = (data / "speech/robot-noise/audio").iterdir()
    said = {path.name for path in paths if material.imitation(robot, read_audio(path))}
    assert {name for name in said if name.startswith("rapp")} == {"rapp_nao_wav_d05_a1.flac"}
    assert len(said) <= 6  # that one has speech in it, and ten others are of gears


def test_the_forward_map_predicts_the_robots_own_sound(robot, sentence):
    track = hear_track(robot, next(utterances([sentence], 30)))
    f0_hz = np.full(len(track), 120.0)
    frames = frames_of(said(track.controls, f0_hz, np.random.default_rng(0)))
    real = envelopes(frames, f0_hz, 120, OWN_LEVEL_DB)
    assert 10 * np.abs(robot.forward.predict(track.controls)[0] - real).mean() < 2  # dB


def test_lips_seen_shut_close_the_track_and_unseen_ones_leave_it(robot):
    track = hear_track(robot, next(utterances([simulated(tuple("dada"))])))
    times_s, ones = track.time_s[: len(track) // 2], np.ones(len(track) // 2)
    shut = SeenLips(times_s, SHUT * ones, 0.01 * ones, ones, jaw_share=JAW_SHARE)
    before, after = (
        maeda.lip_opening_cm(one.positions) for one in (track, with_lips(robot, track, shut))
    )
    assert after[: len(ones)].mean() < 0.3 * before[: len(ones)].mean()
    assert np.array_equal(after[len(ones) + 5 :], before[len(ones) + 5 :])


@pytest.mark.parametrize(("word", "syllables"), [("a", 1), ("baba", 2), ("dadada", 3), ("gigi", 2)])
def test_the_led_mouth_opens_once_for_each_syllable(robot, word, syllables):
    for speech in (api.say(word), api.imitate(robot, simulated(tuple(word)), RATE_HZ)):
        is_open = open_steps(speech.trajectory, speech.audio, 0.1)
        assert np.count_nonzero(np.diff(is_open.astype(int), prepend=0) > 0) == syllables


def test_long_speech_is_cut_in_its_pauses_and_all_said_back(robot):
    once = free_play.trimmed(simulated(tuple("mamadadibumanadagi")))
    audio = np.concatenate([quiet(0.3), *[np.append(once, quiet(0.12))] * 12, quiet(0.6)])
    phrases = list(utterances([audio], 30))
    assert len(phrases) > 1
    assert max(phrase.duration_s for phrase in phrases) <= LONGEST_S
    frames = frames_of(audio)
    at_cuts_db = np.interp([p.end_s for p in phrases[:-1]], frames.time_s, frames.level_db)
    assert (at_cuts_db < frames.level_db.max() - 30).all()
    answer = frames_of(api.imitate(robot, audio, RATE_HZ).audio).level_db
    theirs = frames.level_db[: len(answer)]
    assert np.corrcoef(theirs.clip(theirs.max() - 40), answer.clip(answer.max() - 40))[0, 1] > 0.8


def test_live_a_word_lasts_through_a_faint_last_fricative():
    vowel = free_play.trimmed(simulated(("a",)))
    hiss = np.diff(np.random.default_rng(0).normal(size=4002), 2)
    hiss *= vowel.std() / hiss.std() * 10 ** (-26 / 20)
    audio = np.pad(np.append(vowel, hiss), 8000)
    (word,) = Endpointer().push(frames_of(audio + quiet(len(audio) / RATE_HZ)))
    assert word.end_s == pytest.approx(len(audio) / RATE_HZ - 0.5, abs=0.03)


def test_memory_does_not_grow_with_the_recording(robot, tmp_path):
    from lallo.cli.imitate import main

    peaks = []
    for repeats in (1, 20, 60):
        write_wav(
            tmp_path / "long.wav", np.tile(np.append(simulated(("b", "a")), quiet(9)), repeats)
        )
        tracemalloc.start()
        main([tmp_path / "long.wav"], tmp_path / "said")
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert soundfile.info(tmp_path / "said" / "long.wav").duration > 590
    assert peaks[2] < 1.2 * peaks[1]


def test_the_command_needs_no_robot_and_speaks_and_draws_in_any_voice(robot, tmp_path):
    write_wav(heard := tmp_path / "word.wav", simulated(tuple("mama")))
    result = lallo(
        "imitate",
        heard,
        "--out",
        tmp_path / "o",
        "--voice",
        "child",
        "--picture",
        tmp_path / "p.png",
    )
    assert result.returncode == 0, result.stderr
    audio = soundfile.read(tmp_path / "o" / "word.wav")[0]
    assert audio == pytest.approx(api.imitate(robot, heard, voice="child").audio, abs=1e-3)
    f0_hz = parselmouth.Sound(audio, RATE_HZ).to_pitch().selected_array["frequency"]
    assert np.median(f0_hz[f0_hz > 0]) == pytest.approx(270, rel=0.1)
    table = np.genfromtxt(tmp_path / "o" / "word.csv", delimiter=",", names=True)
    assert table.dtype.names[-4:] == ("f0_hz", "loudness", "voicing", "velum")
    assert np.diff(table["time_s"]) == pytest.approx(0.005)
    assert table["velum"][table["loudness"] > 0.2].max() > 0.1
    assert Image.open(tmp_path / "p.png").width > 800


def test_free_play_answers_real_words_intelligibly(robot, rhymes):
    words = {word.text: word for word in rhymes}
    answers = free_play.answers(robot, {t: w.audio for t, w in words.items()}, 12, yarp=False)
    timely = [one for one in answers if one.audio is not None and 0 < one.latency_s < 0.35]
    assert len(timely) >= 10
    heard = [replace(words[one.name], audio=one.audio) for one in timely]
    assert percent_right(PocketSphinx(), heard, None) >= 50


def test_edit_distance_counts_words():
    assert edit_distance(["a", "b", "c"], ["a", "x", "c", "d"]) == 2
    assert edit_distance(["a", "b"], []) == 2
