"""The front end and the endpointer, against librosa, Praat and sounds made to measure."""

import numpy as np
import pytest
from scipy.fft import dct
from scipy.signal import lfilter

from lallo.arrays import RATE_HZ
from lallo.files.audio import read_audio
from lallo.hearing import surroundings
from lallo.hearing.endpoints import LONGEST_S, Endpointer, utterances
from lallo.hearing.features import features
from lallo.hearing.frames import Frames
from lallo.hearing.frontend import FrontEnd, frames_of
from lallo.hearing.harmonics import usual_pitch_hz
from lallo.hearing.nucleus import has_vowel, most_prominent, nucleus


def vowel(f0_hz=130.0, duration_s=0.3, formants_hz=(600, 1200, 2500)):
    time_s = np.arange(int(duration_s * RATE_HZ)) / RATE_HZ
    sound = sum(np.cos(2 * np.pi * k * f0_hz * time_s) / k for k in range(1, int(5000 / f0_hz)))
    for hz in formants_hz:
        pole = np.exp((-np.pi * 90 + 2j * np.pi * hz) / RATE_HZ)
        sound = lfilter([1], np.poly([pole, pole.conjugate()]).real, sound)
    return (0.1 * sound / sound.std()).astype(np.float32)


def scene(*sounds, seconds=2.0, noise=0.002):
    audio = np.random.default_rng(0).normal(0, noise, int(seconds * RATE_HZ))
    for at_s, sound in sounds:
        audio[int(at_s * RATE_HZ) :][: len(sound)] += sound
    return audio.astype(np.float32)


def cut(audio, seed, pieces=60):
    return np.split(audio, np.sort(np.random.default_rng(seed).integers(len(audio), size=pieces)))


@pytest.mark.parametrize("seed", range(3))
def test_blocks_change_neither_frames_nor_endpoints(seed):
    audio = scene((0.4, vowel()), (1.2, vowel(220)))
    front_end, whole = FrontEnd(), frames_of(audio)
    pieces = Frames.joined([front_end.push(block) for block in cut(audio, seed)])
    for name in ("time_s", "mfcc", "level_db", "f0_hz", "voicing", "spectrum"):
        np.testing.assert_allclose(getattr(pieces, name), getattr(whole, name), 1e-4, 1e-4)
    spans = [[(u.start_s, u.end_s) for u in utterances(b)] for b in ([audio], cut(audio, seed))]
    assert spans[0] == spans[1]
    np.testing.assert_allclose(spans[0], [(0.4, 0.7), (1.2, 1.5)], atol=0.03)


def test_mfcc_agrees_with_librosa_filters():
    from librosa.filters import mel

    audio = scene((0.0, vowel()), seconds=0.3)
    windows = np.array([audio[at : at + 480] for at in range(0, len(audio) - 479, 240)])
    power = np.abs(np.fft.rfft((windows - windows.mean(1, keepdims=True)) * np.hamming(480), 512))
    bank = mel(sr=RATE_HZ, n_fft=512, n_mels=26, htk=True, norm=None)
    expected = dct(np.log(power**2 @ bank.T), norm="ortho")[:, 1:13]
    np.testing.assert_allclose(frames_of(audio).mfcc, expected, atol=0.01)


@pytest.mark.parametrize("f0_hz", [80, 120, 205, 310, 440])
def test_pitch_and_level_of_a_known_voice(f0_hz):
    frames = frames_of(vowel(f0_hz))[3:]
    assert frames.voiced.all()
    np.testing.assert_allclose(frames.f0_hz, f0_hz, rtol=0.01)
    np.testing.assert_allclose(frames.level_db, -20, atol=1.5)


def test_pitch_agrees_with_praat_on_real_voices(data):
    import parselmouth

    errors = []
    for file in sorted((data / "speech/hillenbrand/audio").iterdir())[::23]:
        audio = read_audio(file)
        utterance = most_prominent([audio])
        frames = utterance.frames[nucleus(utterance).rows]
        praat = parselmouth.Sound(audio.astype(float), RATE_HZ).to_pitch_ac(0.005, 70)
        errors += list(frames.f0_hz / [praat.get_value_at_time(t) for t in frames.time_s] - 1)
    errors = np.abs(errors)[~np.isnan(errors)]
    assert np.median(errors) < 0.01
    assert np.mean(errors > 0.2) < 0.03


def test_the_end_is_decided_within_200_ms():
    audio, front_end, endpointer = scene((0.5, vowel())), FrontEnd(), Endpointer()
    decided_s = [
        (at + 80) / RATE_HZ
        for at in range(0, len(audio), 80)
        if endpointer.push(front_end.push(audio[at : at + 80]))
    ]
    assert len(decided_s) == 1
    assert 0.8 < decided_s[0] <= 1.0


def test_a_surging_fan_is_not_speech_but_speech_on_top_of_it_is():
    rng, time_s = np.random.default_rng(1), np.arange(8 * RATE_HZ) / RATE_HZ
    fan = lfilter([1], [1, -0.9], rng.normal(0, 5e-4, len(time_s)))
    fan *= 10 ** (12 / 20 * np.sin(np.pi * time_s / 4) ** 2)
    found = filter(has_vowel, utterances([scene((0, fan), (5.8, vowel()), seconds=8, noise=0)]))
    (spoken,) = found
    np.testing.assert_allclose([spoken.start_s, spoken.end_s], [5.8, 6.1], atol=0.06)


def test_a_cough_is_reported_but_has_no_vowel():
    cough = np.random.default_rng(2).normal(0, 0.1, 3000)
    (heard,) = utterances([scene((0.5, cough))])
    assert not has_vowel(heard)


@pytest.mark.parametrize(
    "audio",
    [
        np.zeros(0, np.float32),
        np.zeros(RATE_HZ, np.float32),
        scene(noise=0.2),
        scene((0.5, 0.3 * np.sin(np.arange(5000) * 2 * np.pi * 440 / RATE_HZ))),
        vowel(100, 5.0, (200,)),
    ],
    ids=["nothing", "silence", "hiss", "beep", "hum"],
)
def test_no_speech(audio):
    assert most_prominent([audio]) is None


def test_a_file_trimmed_to_its_vowel_is_speech():
    assert most_prominent([vowel()]).duration_s > 0.25


@pytest.mark.parametrize(("zeros", "offset"), [(4001, 0), (128_000, 3e-5)])
def test_digital_silence_moves_no_frame_and_hides_no_background(zeros, offset):
    audio = scene((0.15, vowel()), seconds=0.6, noise=0.02)
    plain = most_prominent([audio])
    padded = most_prominent(cut(np.pad(audio, zeros) + offset, 0))
    first, second = nucleus(plain), nucleus(padded)
    np.testing.assert_allclose(
        padded.frames.time_s[second.rows] - zeros / RATE_HZ, plain.frames.time_s[first.rows]
    )
    assert second.noise.sum() == pytest.approx(0.02**2, rel=0.2)


def test_an_endless_sound_is_cut():
    syllable = np.pad(vowel(duration_s=0.2), (0, 1600))
    durations_s = [u.duration_s for u in utterances([scene(), np.tile(syllable, 80)])]
    assert max(durations_s) <= LONGEST_S + 0.02
    assert sum(durations_s) > 23


def test_an_imagined_room_decays_at_its_rate():
    tail = surroundings.room_response(np.random.default_rng(0), 0.5, 0.0)[1:]
    early, late = (np.mean(tail[at : at + 1600] ** 2) for at in (400, 400 + RATE_HZ // 4))
    assert 10 * np.log10(early / late) == pytest.approx(30, abs=1.5)
    assert np.sum(tail**2) == pytest.approx(1, abs=0.01)


def test_a_clip_cut_at_the_vowels_onset_keeps_the_whole_vowel():
    sound = vowel(duration_s=0.4)
    noise = 0.2 * np.random.default_rng(0).standard_normal(300).astype(np.float32)
    sound[:300] = noise  # an onset that has no pitch yet
    assert most_prominent([sound]).duration_s > 0.3


@pytest.mark.parametrize("f0_hz", [150, 220, 300])
def test_harmonicity_tells_the_bands_of_a_voice_from_those_of_noise(f0_hz):
    time_s, rng = np.arange(RATE_HZ) / RATE_HZ, np.random.default_rng(0)
    below_1200_hz = np.cos(2 * np.pi * np.outer(time_s, np.arange(f0_hz, 1200, f0_hz))).sum(axis=1)
    frames = frames_of(0.05 * below_1200_hz + rng.normal(0, 0.01, RATE_HZ))
    harmonicity = features(frames)[:, 64:71].mean(axis=0) / 2
    assert harmonicity[1:4].min() > 0.5
    assert np.abs(harmonicity[-2:]).max() < 0.1


def test_a_fainter_voice_an_octave_below_does_not_halve_the_pitch():
    frames = frames_of(vowel(220) + 0.35 * vowel(110, formants_hz=(400, 2000, 2700)))
    assert np.median(frames.f0_hz) == pytest.approx(110, rel=0.02)
    assert usual_pitch_hz(frames) == pytest.approx(220, rel=0.02)
    assert usual_pitch_hz(frames_of(vowel(110))) == pytest.approx(110, rel=0.02)
