import numpy as np
import pytest
from scipy.signal import resample_poly

from lallo.msgs.body import EyeImage, MicrophoneSound
from lallo.wire import diagnosis

RATE_HZ = 44100


def room(seconds=3.0, seed=0):
    return np.random.default_rng(seed).normal(40, 100, (2, int(seconds * RATE_HZ)))


def blocks(samples, frames=1764, speed=1.0):
    samples = samples.clip(-32768, 32767).astype(np.int16)
    count = samples.shape[1] // frames
    sent_s = 100 + np.arange(1, count + 1) * frames / RATE_HZ / speed
    jitter_s = np.random.default_rng(1).exponential(0.01, count)
    cut = np.split(samples[:, : count * frames], count, axis=1)
    return [
        (sent_s[n] + jitter_s[n], MicrophoneSound(sent_s[n], RATE_HZ, cut[n], n + 1))
        for n in range(count)
    ]


def failures(findings):
    assert all(finding.cure for finding in findings if finding.result == "FAIL")
    return {finding.check: finding.found for finding in findings if finding.result == "FAIL"}


@pytest.mark.parametrize(
    ("stream", "check", "found"),
    [
        ([], "microphone rate", "no stream"),
        (blocks(room(), speed=3), "microphone rate", "300%"),
        (blocks(room())[:30] + blocks(room())[32:], "microphone rate", "2 blocks lost"),
        (blocks(room(), frames=11250), "microphone blocks", "255 ms"),
        (blocks(room() * [[1], [0]] + 500), "microphone level", "channel 1 is dead"),
        (blocks(room() * [[200], [1]]), "microphone clipping", "channel 0 is clipping"),
    ],
)
def test_each_fault_of_the_microphone_is_named(stream, check, found):
    failed = failures(diagnosis.microphone(stream))
    assert list(failed) == [check]
    assert found in failed[check]


def test_the_robots_usual_microphone_passes():
    assert not failures(diagnosis.microphone(blocks(room(), frames=4000)))


@pytest.mark.parametrize(
    ("colour", "fps", "failed"),
    [
        ((200, 150, 120), 30, []),
        ((200, 150, 120), 5, ["camera rate"]),
        ((2, 2, 2), 30, ["camera light"]),
        ((90, 90, 90), 30, ["camera colour"]),
    ],
)
def test_each_fault_of_the_camera_is_named(colour, fps, failed):
    frame = EyeImage(0.0, np.full((24, 32, 3), colour, np.uint8))
    assert list(failures(diagnosis.camera(np.arange(20) / fps, frame))) == failed


@pytest.mark.parametrize("start_s", [0.5, 1.234])
def test_a_faint_chirp_is_timed_through_noise_and_echo(start_s):
    samples, chirp = room(), 400 * resample_poly(diagnosis.chirp(), 441, 160)
    for gain, after_s in ((1.0, 0.0), (0.5, 0.03), (0.3, 0.08)):
        first = round((start_s + after_s) * RATE_HZ)
        samples[:, first : first + len(chirp)] += gain * chirp
    assert diagnosis.chirp_time_s(blocks(samples)) == pytest.approx(100 + start_s, abs=0.025)


def test_noise_a_click_a_voice_and_silence_are_no_chirp():
    click, voice = room(), room()
    click[:, 50000] = 30000
    voice[:, 40000:60000] += 8000 * (np.arange(20000) % 300 < 5)
    for samples in (room(), click, voice, 0 * room()):
        assert diagnosis.chirp_time_s(blocks(samples)) is None


def test_a_held_or_missing_sound_fails():
    results = [diagnosis.loop_delay(delay_s).result for delay_s in (0.1, 5.04, None)]
    assert results == ["ok", "FAIL", "FAIL"]


def test_a_clocks_offset_is_told_and_is_no_fault():
    finding = diagnosis.clocks({"the microphone": [37.3, 37.001], "the camera": [-0.2, -0.19]})
    assert finding[1:3] == ("ok", "the microphone at -37.001 s, the camera at +0.200 s")


def test_another_yarp_on_the_recorder_is_a_fault_unless_the_player_was_heard():
    assert "--speaker-yarp 4" in diagnosis.sound_layout("4", "3", chirp_heard=False).cure
    assert diagnosis.sound_layout("4", "3", chirp_heard=True).result == "ok"


def test_the_disk_must_be_writable_and_have_room(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    assert diagnosis.disk(tmp_path / "file" / "study").result == "FAIL"
    for needed_gb, result in ((0.0, "ok"), (1e9, "FAIL")):
        monkeypatch.setattr(diagnosis, "MIN_FREE_GB", needed_gb)
        assert diagnosis.disk(tmp_path / "new" / "study").result == result
