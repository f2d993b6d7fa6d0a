"""Audio as people really save it gives the samples of a clean file."""

import tracemalloc

import av
import numpy as np
import pytest
import soundfile

from lallo.arrays import RATE_HZ
from lallo.errors import LalloError
from lallo.files.audio import read_audio, stream_audio, write_wav


def chord(rate_hz, seconds=1.0):
    """Known at any rate, and with a swell that shows any shift in time."""
    time_s = np.arange(round(seconds * rate_hz)) / rate_hz
    tones = 0.3 * np.sin(2 * np.pi * 220 * time_s) + 0.2 * np.sin(2 * np.pi * 1310 * time_s)
    return tones * np.sin(np.pi * time_s) ** 2


def error_db(audio, clean):
    return 20 * np.log10((audio[: len(clean)] - clean).std() / clean.std())


@pytest.mark.parametrize(
    ("name", "rate_hz", "subtype", "limit_db"),
    [
        ("a.wav", 8000, "PCM_16", -70),
        ("a.wav", 22050, "PCM_U8", -30),
        ("João e ɐ.WAV", 44100, "PCM_24", -70),
        ("a.wav", 96000, "FLOAT", -70),
        ("a.aiff", 48000, "PCM_16", -70),
        ("a.flac", 48000, "PCM_24", -70),
        ("a.ogg", 44100, "VORBIS", -25),
        ("a.ogg", 48000, "OPUS", -20),
        ("concat:a.MP3", 44100, "MPEG_LAYER_III", -25),
    ],
)
def test_formats_and_rates(tmp_path, name, rate_hz, subtype, limit_db):
    soundfile.write(tmp_path / name, chord(rate_hz), rate_hz, subtype)
    audio = read_audio(tmp_path / name)
    assert audio.dtype == np.float32
    assert len(audio) == pytest.approx(RATE_HZ, abs=200)
    assert error_db(audio, chord(RATE_HZ)) < limit_db


@pytest.mark.parametrize(
    "spoil",
    [
        pytest.param(lambda x, hiss: [x, x], id="stereo"),
        pytest.param(lambda x, hiss: [hiss, x], id="dead left"),
        pytest.param(lambda x, hiss: [x, hiss + 0.4], id="dead and stuck right"),
        pytest.param(lambda x, hiss: [x, -x], id="inverted right"),
        pytest.param(lambda x, hiss: [x + 0.3], id="offset"),
        pytest.param(lambda x, hiss: [hiss, hiss, x, hiss, x, hiss], id="six channels"),
    ],
)
def test_channels(tmp_path, spoil):
    clean = chord(RATE_HZ)
    hiss = np.random.default_rng(0).normal(0, 1e-3, len(clean))
    soundfile.write(tmp_path / "a.wav", np.transpose(spoil(clean, hiss)), RATE_HZ)
    assert np.abs(read_audio(tmp_path / "a.wav") - clean).max() < 1e-4


@pytest.mark.parametrize(("gain", "peak"), [(1e-4, 0.1), (30_000, 1.0)])
def test_extreme_levels_are_brought_into_range(tmp_path, gain, peak):
    clean = chord(RATE_HZ)
    soundfile.write(tmp_path / "a.wav", clean * gain, RATE_HZ, "FLOAT")
    assert error_db(read_audio(tmp_path / "a.wav"), clean * peak / np.abs(clean).max()) < -70


@pytest.mark.parametrize(
    ("name", "video", "sound"),
    [("a.mp4", "mpeg4", "aac"), ("a.avi", "mpeg4", "pcm_s16le"), ("a.webm", "libvpx", "libopus")],
)
def test_a_videos_sound_track(tmp_path, name, video, sound):
    with av.open(tmp_path / name, "w") as container:
        picture = container.add_stream(video, 25, width=64, height=48)
        track = container.add_stream(sound, 48000, layout="stereo")
        samples = np.array([0 * chord(48000), chord(48000)], np.float32)
        frame = av.AudioFrame.from_ndarray(samples, "fltp", "stereo")
        frame.sample_rate, frame.pts = 48000, 0
        image = av.VideoFrame.from_ndarray(np.zeros((48, 64, 3), np.uint8), "rgb24")
        for stream, content in ((picture, image), (track, frame)):
            container.mux([*stream.encode(content), *stream.encode(None)])
    assert error_db(read_audio(tmp_path / name), chord(RATE_HZ)) < -15


def test_a_long_file_streams_in_bounded_memory(tmp_path):
    second = chord(48000)
    with soundfile.SoundFile(tmp_path / "a.wav", "w", 48000, 2) as file:
        for _ in range(120):  # 46 MB as floats
            file.write(np.column_stack([second + 0.1, 0 * second]))
    expected, done = chord(RATE_HZ), 0
    tracemalloc.start()
    for block in stream_audio(tmp_path / "a.wav"):
        wanted = expected[(done + np.arange(len(block))) % RATE_HZ]
        assert np.abs(block - wanted).max(initial=0) < 1e-3
        done += len(block)
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert done == 120 * RATE_HZ
    assert peak_bytes < 15e6


def test_written_wav_is_clipped_not_wrapped(tmp_path):
    write_wav(tmp_path / "new" / "a.wav", np.array([0.25, 1.5, -1.5]))
    samples, rate_hz = soundfile.read(tmp_path / "new" / "a.wav", dtype="int16")
    assert (samples.tolist(), rate_hz) == ([8192, 32767, -32768], RATE_HZ)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: None, "does not exist"),
        (lambda path: path.mkdir(), "is not a file"),
        (lambda path: path.touch(), "is empty"),
        (lambda path: path.write_text("file,label\n" * 99), "not audio or video"),
        (lambda path: path.write_bytes(b"RIFF\0\0\0\0WAVEfmt "), "damaged"),
        (lambda path: soundfile.write(path, np.zeros(0), 8000), "no samples"),
        (lambda path: soundfile.write(path, [0, np.nan], 8000, "FLOAT"), "not numbers"),
        (lambda path: soundfile.write(path, np.zeros(99), 50), "50 Hz"),
        (lambda path: soundfile.write(path, np.zeros(8000 * 61), 8000), "limit of 1 minutes"),
    ],
)
def test_bad_files_are_named_with_their_cause(tmp_path, make, cause):
    make(tmp_path / "bad.wav")
    with pytest.raises(LalloError, match=rf"bad\.wav .*{cause}"):
        next(stream_audio(tmp_path / "bad.wav", max_s=60))
