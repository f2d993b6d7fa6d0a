import numpy as np
import pytest

from lallo.devices.capture import Capture
from lallo.devices.playback import Playback
from lallo.msgs.body import MicrophoneSound
from lallo.msgs.speech import Speaking
from lallo.nodes.mouth import MouthNode, MouthSettings
from lallo.voice.synthesizer import synthesize
from lallo.voice.trajectory import through


@pytest.mark.parametrize(
    ("rate_hz", "channels"), [(8000, 1), (16_000, 2), (44_100, 2), (48_000, 4)]
)
def test_a_beep_keeps_its_pitch_and_its_time_through_late_stamps(rate_hz, channels):
    rng, capture, block = np.random.default_rng(0), Capture(), rate_hz // 11
    time_s = np.arange(3 * rate_hz) / rate_hz
    beep = 8000 * np.sin(2 * np.pi * 1000 * time_s) * (time_s > 2)
    samples = np.tile(beep.astype(np.int16), (channels, 1))
    blocks = []
    for count, first in enumerate(range(0, len(time_s) - block, block)):
        stamp_s = 100 + (first + block) / rate_hz + rng.uniform(0, 0.03)
        sound = MicrophoneSound(stamp_s - 37, rate_hz, samples[:, first:][:, :block], count)
        blocks.append(capture.push(sound, stamp_s + rng.exponential(0.01)))
    loud = next(audio for audio in blocks if (abs(audio.samples) > 0.1).any())
    assert loud.time_s + (abs(loud.samples) > 0.1).argmax() / 16_000 == pytest.approx(
        102, abs=0.025
    )
    tail = np.concatenate([audio.samples for audio in blocks])[-8000:]
    assert abs(np.fft.rfft(tail)).argmax() * 2 == 1000
    assert capture.lost_blocks == 0


def test_a_lost_block_is_counted_and_the_clock_jumps_with_it():
    capture, silence = Capture(), np.zeros((1, 1600), np.int16)
    heard = [
        capture.push(MicrophoneSound(count / 10, 16_000, silence, count), count / 10)
        for count in (1, 2, 4)
    ]
    assert [audio.time_s for audio in heard] == pytest.approx([0, 0.1, 0.3])
    assert capture.lost_blocks == 1


def test_a_recording_that_comes_all_at_once_can_keep_its_stamps():
    capture, silence = Capture(keep_stamps=True), np.zeros((1, 1600), np.int16)
    heard = [capture.push(MicrophoneSound(n / 10, 16_000, silence, n), 99.0) for n in (1, 2, 3)]
    assert [audio.time_s for audio in heard] == pytest.approx([0, 0.1, 0.2])


def test_a_long_utterance_is_paced_for_the_stock_player():
    playback = Playback(16_000, 1, 1.0)
    audio = np.random.default_rng(0).uniform(-0.5, 0.5, 50_000)
    playback.add(audio, 0.0)
    sent = [sound for tick in range(400) for sound in playback.due(tick / 100)]
    times_s = np.array([sound.time_s for sound in sent])
    ends_s = np.cumsum([sound.samples.shape[1] for sound in sent]) / 16_000
    assert np.diff(times_s).min() > 0.02
    assert (ends_s - times_s).max() < 1
    assert (times_s[1:] < ends_s[:-1]).all()
    assert np.hstack([sound.samples for sound in sent])[0] == pytest.approx(audio * 32767, abs=0.51)


def test_a_block_that_was_slow_to_leave_is_not_followed_at_once():
    playback = Playback(48_000, 2, 1.0)
    playback.add(np.zeros(16_000), 0.0)
    assert [len(playback.due(now_s)) for now_s in (0.0, 0.15, 0.2, 0.25)] == [1, 0, 0, 1]


@pytest.mark.parametrize(
    ("board", "closed", "opened"), [("classic", "M08", "M16"), ("rfe", "M00", "M03")]
)
def test_the_mouth_shuts_where_the_lips_do(board, closed, opened):
    wide, shut = [0, 0, 0, 0, 1, 0], [0, 0, 0, 0, -2.5, 0]
    mouth = MouthNode(MouthSettings(board=board))
    said = through([wide, shut, wide], [0.2, 0.5, 0.8])
    mouth.receive(Speaking(1, 10.1, said, synthesize(said)), 10.0)
    shown = [(tick / 50, led.code) for tick in range(60) for led in mouth.tick(10 + tick / 50)]
    assert [code for _, code in shown] == [closed, opened, closed, opened, closed]
    assert shown[2][0] < 0.65 < shown[3][0]
