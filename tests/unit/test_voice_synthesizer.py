"""The time-domain voice: streaming, bounds, and its acoustics as Praat measures them."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import parselmouth
import pytest

from lallo.arrays import RATE_HZ
from lallo.errors import LalloError
from lallo.experiments.voice import acoustics
from lallo.voice import static, synthesizer
from lallo.voice.output_stage import PEAK, OutputStage
from lallo.voice.reference_phonemes import PHONEMES, gestures
from lallo.voice.syllables import plan
from lallo.voice.synthesizer import Synthesizer, synthesize
from lallo.voice.trajectory import Trajectory, through
from lallo.voice.voices import VOICES, Voice

A = PHONEMES["a"].position
ALL_VOICES = [*VOICES.values(), Voice(0.4, 0.4, 500), Voice(1.5, 0.4, 40), Voice(1.5, 1.5, 60)]


def say(text):
    return synthesize(plan(gestures(text)))


def band_db(audio, low_hz, high_hz):
    power = np.abs(np.fft.rfft(audio * np.hanning(len(audio)))) ** 2 / len(audio) ** 2
    frequencies = np.fft.rfftfreq(len(audio), 1 / RATE_HZ)
    return 10 * np.log10(power[(frequencies >= low_hz) & (frequencies < high_hz)].sum())


def wild(rng, steps=600):
    """Jumps between the corners and the inside of the range, each held for up to 20 steps."""

    def track(low, high, *shape):
        values = np.clip(rng.uniform(-0.5, 1.5, (steps, *shape)), 0, 1) * (high - low) + low
        return np.repeat(values, rng.choice([1, 1, 2, 5, 20]), axis=0)[:steps]

    return Trajectory(track(-3, 3, 7), track(40, 1000), track(0, 2), track(0, 1), track(0, 1))


@pytest.mark.parametrize("voice", ALL_VOICES)
def test_every_trajectory_gives_bounded_audio_and_dies_away(voice):
    rng = np.random.default_rng(0)
    silence = through([A], [1.0], loudness=0)
    for seed in range(15):
        stream = Synthesizer(voice, seed)
        audio = stream.render(wild(rng))
        assert audio.dtype == np.float32
        assert 0 < np.abs(audio).max() <= PEAK
        assert np.abs(stream.render(silence)[-1000:]).max() < 1e-4


@pytest.mark.parametrize("voice", ALL_VOICES)
def test_the_ladder_is_stable_without_the_limiter(voice, monkeypatch):
    monkeypatch.setattr(
        synthesizer.OutputStage,
        "run",
        lambda self, sound: sound[: len(sound) // self._oversampling],
    )
    rng = np.random.default_rng(1)
    for _ in range(15):
        assert np.abs(synthesize(wild(rng), voice)).max() < 50


def test_the_limiter_turns_down_rather_than_clips():
    time_s = np.arange(3 * RATE_HZ) / (3 * RATE_HZ)
    tone = np.sin(2 * np.pi * 500 * time_s) * np.where(time_s < 0.5, 0.1, 5)
    audio = OutputStage(3).run(tone.astype(np.float32))
    assert np.abs(audio[1000:7000]).max() == pytest.approx(0.1, rel=0.02)
    assert 0.95 * PEAK < np.abs(audio).max() <= PEAK
    assert band_db(audio[9000:], 700, 8000) < band_db(audio[9000:], 400, 600) - 50


@pytest.mark.parametrize("loudness", [1, 2])
def test_cutting_into_blocks_changes_nothing(loudness):
    trajectory = plan(gestures("spa mugi kaŋ"))
    trajectory = replace(trajectory, loudness=trajectory.loudness * loudness)
    cuts = [0, 0, 1, *sorted(np.random.default_rng(0).integers(1, len(trajectory), 40)), None]
    stream = Synthesizer(seed=3)
    pieces = [stream.render(trajectory[start:end]) for start, end in pairwise(cuts)]
    whole = synthesize(trajectory, seed=3)
    assert len(whole) == round(trajectory.duration_s * RATE_HZ)
    assert np.concatenate(pieces) == pytest.approx(whole, abs=1e-5)


def test_a_glide_has_no_clicks():
    audio = synthesize(through([PHONEMES[vowel].position for vowel in "aiua"], [0, 0.2, 0.4, 0.6]))
    held = [synthesize(through([PHONEMES[vowel].position], [0.3])) for vowel in "aiɛ"]
    assert np.abs(np.diff(audio, 2)).max() < 1.5 * np.abs(np.diff(held, 2)).max()
    assert np.abs(audio[[0, -1]]).max() < 1e-3


@pytest.mark.parametrize("vowel", acoustics.MAEDA_VOWELS)
def test_praat_hears_the_solvers_formants(vowel):
    position = PHONEMES[vowel].position
    solved = static.formants(position)[0, :3]
    assert acoustics.held_formants(position) == pytest.approx(solved, rel=0.03)


@pytest.mark.parametrize("vowel", "aiu")
def test_static_sounds_stand_in_for_the_moving_voice(vowel):
    position = PHONEMES[vowel].position
    moving = synthesize(through([position], [0.4]))[1600:4800]
    held = static.sounds(position, duration_s=0.4)[0, 1600:4800]
    for band in ((50, 700), (700, 2000), (2000, 4000)):
        assert band_db(moving, *band) == pytest.approx(band_db(held, *band), abs=3)


def test_pitch_and_loudness_follow_their_contours():
    audio = synthesize(through([A, A], [0, 1], f0_hz=[100, 200]))
    pitch = parselmouth.Sound(audio.astype(float), RATE_HZ).to_pitch()
    assert [pitch.get_value_at_time(t) for t in (0.2, 0.8)] == pytest.approx([120, 180], rel=0.02)
    full, half = (synthesize(through([A], [0.4], loudness=level)).std() for level in (1, 0.5))
    assert half / full == pytest.approx(0.5, abs=0.02)


@pytest.mark.parametrize("voice", VOICES.values(), ids=VOICES)
@pytest.mark.parametrize("vowel", "aiu")
def test_voice_onset_times_are_in_order(vowel, voice):
    onset_ms = {c: acoustics.stop(c + vowel, voice).voice_onset_ms for c in "bdgptk"}
    assert max(onset_ms[c] for c in "bdg") < -20
    assert 30 < onset_ms["p"] < onset_ms["t"] < onset_ms["k"] < 110


def test_formant_transitions_point_to_the_place():
    stops = {s: acoustics.stop(s) for s in ("ba", "da", "ga", "bi", "du", "gu")}
    rise_hz = {syllable: stop.vowel_hz - stop.onset_hz for syllable, stop in stops.items()}
    assert all(rise_hz[syllable][0] > 100 for syllable in ("ba", "da", "ga"))
    assert rise_hz["ba"][1] > 0 > max(rise_hz["da"][1], rise_hz["ga"][1])
    assert rise_hz["bi"][1] > 100
    assert rise_hz["du"][1] < -400 < rise_hz["gu"][1]


def test_a_closure_is_silent_or_hums_and_a_nasal_is_louder():
    closure = slice(600, 1100)
    voiceless, voiced, nasal = (say(text)[closure] for text in ("pa", "ba", "ma"))
    vowel = say("a")[1500:2000]
    assert voiceless.std() < voiced.std() / 10 < nasal.std() / 20
    assert vowel.std() / 30 < voiced.std() < vowel.std() / 3
    for hum in (voiced, nasal):
        assert band_db(hum, 50, 600) > band_db(hum, 1500, 8000) + 20


def test_bursts_and_hiss_are_shaped_by_their_place():
    def sharpness_db(audio):
        return band_db(audio, 3500, 8000) - band_db(audio, 300, 2500)

    lips, tip, body = (say(text)[1100:1600] for text in ("pa", "ta", "ka"))
    assert sharpness_db(tip) > 0 > sharpness_db(body) > sharpness_db(lips)
    assert band_db(body, 1400, 2500) > band_db(body, 300, 1400)
    assert sharpness_db(say("sa")[800:2000]) > 12


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"positions": np.full((20, 6), np.nan)}, "jaw is nan"),
        ({"positions": np.zeros((20, 5))}, r"shape \(20, 5\)"),
        ({"positions": np.zeros(6)}, r"shape \(6,\)"),
        ({"f0_hz": np.full(20, np.inf)}, "f0_hz is inf"),
        ({"loudness": np.full(20, 30.0)}, "loudness is 30"),
        ({"velum": np.zeros(19)}, r"velum has shape \(19,\)"),
    ],
)
def test_a_bad_trajectory_is_named(change, message):
    with pytest.raises(LalloError, match=message):
        replace(through([A], [0.1]), **change)


def test_a_trajectory_spoiled_in_place_is_refused_and_the_stream_survives():
    good, spoiled = through([A], [0.1]), through([A], [0.1])
    spoiled.f0_hz[5] = np.nan
    stream = Synthesizer()
    with pytest.raises(LalloError, match="f0_hz is nan"):
        stream.render(spoiled)
    assert np.array_equal(stream.render(good), synthesize(good))
