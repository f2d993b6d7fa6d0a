"""Several microphones never cancel each other, in a file or live."""

import numpy as np
import pytest
import soundfile

from lallo.arrays import RATE_HZ
from lallo.devices.capture import Capture
from lallo.files.audio import read_audio
from lallo.hearing.beamformer import HOP, Beamformer
from lallo.msgs.body import MicrophoneSound

SIDE = 0.14 * np.sin(np.radians(60)) / 343 * RATE_HZ
"""5.66 samples. The average of two such channels has a notch at 1414 Hz."""


def vowel(length=RATE_HZ // 2, rate_hz=RATE_HZ, late_s=0.0):
    """Harmonics of 141.4 Hz, so that one lies in the notch."""
    time_s = np.arange(length) / rate_hz - late_s
    numbers = np.arange(1, 41)[:, None]
    phases = np.random.default_rng(0).uniform(0, 2 * np.pi, numbers.shape)
    tones = np.sin(2 * np.pi * 141.4 * numbers * time_s + phases).sum(axis=0)
    return 0.02 * tones * np.sin(np.pi * time_s * rate_hz / length) ** 2


def delayed(sound, samples):
    turn = np.exp(-2j * np.pi * np.fft.rfftfreq(len(sound)) * samples)
    return np.fft.irfft(np.fft.rfft(sound) * turn, len(sound))


def steered(channels, block=10**9):
    channels = np.array(channels, np.float32)
    beamformer = Beamformer(len(channels))
    starts = range(0, channels.shape[1], block)
    parts = [beamformer.push(channels[:, start : start + block]) for start in starts]
    return np.concatenate([*parts, beamformer.finish()])


def error_db(sound, clean):
    return 20 * np.log10((sound - clean).std() / clean.std())


@pytest.mark.parametrize(
    "others",
    [
        pytest.param(lambda x: [delayed(x, SIDE)], id="to the left"),
        pytest.param(lambda x: [delayed(x, -SIDE)], id="to the right"),
        pytest.param(lambda x: [-delayed(x, SIDE)], id="inverted"),
        pytest.param(lambda x: [0.1 * delayed(x, SIDE)], id="weak"),
        pytest.param(lambda x: [0 * x + 0.4], id="stuck"),
        pytest.param(lambda x: [delayed(x, 2.5), 0 * x, -delayed(x, -SIDE)], id="four"),
    ],
)
def test_the_talker_comes_out_as_at_one_microphone(others):
    clean = vowel()
    assert error_db(steered([clean, *others(clean)]), clean) < -25


@pytest.mark.parametrize("length", [1, 127, 128, 300, 9001])
def test_copies_of_one_channel_come_out_unchanged(length):
    noise = np.random.default_rng(0).normal(0.2, 0.1, length)
    assert steered([noise, noise]) == pytest.approx(noise, abs=1e-6)


def test_a_microphone_may_die_and_come_back():
    clean = np.random.default_rng(0).normal(0, 0.1, 3 * 4000)
    first, second = (clean * np.repeat(on, 4000) for on in ([0, 1, 1], [1, 1, 0]))
    mixed = steered([first, second])
    assert error_db(mixed[:3800], clean[:3800]) < -30
    assert np.abs(20 * np.log10(mixed.reshape(-1, 500).std(axis=1) / 0.1)).max() < 6
    assert error_db(mixed[-1000:], clean[-1000:]) < -20


def test_a_change_to_a_microphone_with_another_dc_offset_makes_no_click():
    clean = vowel()
    hiss = np.random.default_rng(0).normal(0.3, 1e-3, len(clean))
    offsets = steered([hiss, clean]).reshape(-1, 125).mean(axis=1)
    assert (offsets[0], offsets[-1]) == pytest.approx((0.3, 0), abs=0.005)
    assert np.abs(np.diff(offsets)).max() < 0.05


def test_it_turns_from_a_loud_talker_to_a_soft_one_on_the_other_side():
    loud, soft = (np.pad(gain * vowel(), pad) for gain, pad in ((5, (0, 8000)), (0.5, (8000, 0))))
    mixed = steered([loud + soft, delayed(loud, SIDE) + delayed(soft, -SIDE)])
    assert error_db(mixed[8000:], soft[8000:]) < -15


def test_two_ears_hear_better_than_one_in_diffuse_noise():
    rng, clean = np.random.default_rng(0), vowel(RATE_HZ)
    ears = np.array([clean, delayed(clean, SIDE)])
    for sine in np.linspace(-1, 1, 24):
        noise = rng.normal(0, 0.004, len(clean))
        ears += [noise, delayed(noise, 6.5 * sine)]
    assert error_db(steered(ears), clean) < error_db(ears[0], clean) - 1


@pytest.mark.parametrize("block", [37, 320, 5000])
def test_the_size_of_the_blocks_does_not_matter(block):
    rng = np.random.default_rng(0)
    channels = rng.normal(0, 0.1, (3, 12_000)) * rng.choice([0.01, 1], (3, 6)).repeat(2000, axis=1)
    assert steered(channels, block) == pytest.approx(steered(channels), abs=1e-5)


def test_no_sample_is_held_for_more_than_16_ms():
    beamformer, block = Beamformer(2), np.ones((2, 50), np.float32)
    held = np.cumsum([50 - len(beamformer.push(block)) for _ in range(40)])
    assert held.max() < 2 * HOP == 0.016 * RATE_HZ


@pytest.mark.parametrize(("samples", "gain"), [(SIDE, 1), (-2.3, 1), (0, 1), (SIDE, -1), (3.5, 9)])
def test_the_delay_between_the_ears(samples, gain):
    beamformer, clean = Beamformer(2), vowel()
    ears = np.array([clean, gain * delayed(clean, samples)])[:, :4000]
    beamformer.push(np.float32(ears + np.random.default_rng(0).normal(0, 0.003, ears.shape)))
    assert beamformer.delay_s * RATE_HZ == pytest.approx(samples, abs=0.13)


@pytest.mark.parametrize("gains", [[1], [0, 0], [1, 0], [1, 1]])
def test_there_is_no_delay_without_a_common_sound(gains):
    beamformer, rng = Beamformer(len(gains)), np.random.default_rng(0)
    for _ in range(20):
        beamformer.push(np.float32(rng.normal(0, 0.1, (len(gains), 800)) * np.c_[gains]))
        assert beamformer.delay_s is None


def test_a_file_and_the_live_microphone_both_keep_a_talker_at_60_degrees(tmp_path):
    ears = [vowel(24_000, 48_000, late_s) for late_s in (0, SIDE / RATE_HZ)]
    pcm = np.rint(np.array(ears) * 32768).astype(np.int16)
    assert error_db(np.mean(ears, axis=0), ears[0]) > -5
    soundfile.write(tmp_path / "a.wav", pcm.T, 48_000)
    assert error_db(read_audio(tmp_path / "a.wav"), vowel()) < -25

    capture = Capture()
    heard = [
        capture.push(MicrophoneSound(0.02 * count, 48_000, block, count), 7 + 0.02 * (count + 1))
        for count, block in enumerate(np.split(pcm, 25, axis=1))
    ]
    live = np.concatenate([audio.samples for audio in heard])
    assert error_db(live, vowel()[: len(live)]) < -25
    assert heard[-1].time_s == pytest.approx(7 + (len(live) - len(heard[-1].samples)) / RATE_HZ)
    assert capture.delay_s * RATE_HZ == pytest.approx(SIDE, abs=0.25)
