"""Audio as people really save it gives the samples of a clean file."""

import tracemalloc
from fractions import Fraction

import av
import numpy as np
import pytest
import soundfile

from lallo.arrays import RATE_HZ
from lallo.errors import LalloError
from lallo.files.audio import read_audio, stream_audio, write_wav
from lallo.files.media import has_pictures


def chord(rate_hz, seconds=1.0):
    """Known at any rate, and with a swell that shows any shift in time."""
    time_s = np.arange(round(seconds * rate_hz)) / rate_hz
    tones = 0.3 * np.sin(2 * np.pi * 220 * time_s) + 0.2 * np.sin(2 * np.pi * 1310 * time_s)
    return tones * np.sin(np.pi * time_s) ** 2


def error_db(audio, clean):
    return 20 * np.log10((audio[: len(clean)] - clean[: len(audio)]).std() / clean.std())


def encoded(path, form, codec, rate_hz=48_000, starts_s=(0,), layout="mono", tags=None):
    """The bytes of a file with half a second of swelling chord at each time, and gaps between."""
    swell = chord(rate_hz)[::2].astype(np.float32)
    with av.open(path, "w", format=form) as container:
        container.metadata.update(tags or {})
        track = container.add_stream(codec, rate_hz, layout=layout)
        rows = np.tile(swell, (av.AudioLayout(layout).nb_channels, 1))
        frame = av.AudioFrame.from_ndarray(np.tile(rows, len(starts_s)), "fltp", layout)
        frame.sample_rate, frame.pts, frame.time_base = rate_hz, 0, Fraction(1, rate_hz)
        for packet in [*track.encode(frame), *track.encode(None)]:
            if packet.size:
                part = np.clip(int(packet.pts * packet.time_base * 2), 0, len(starts_s) - 1)
                late = round((starts_s[part] - part / 2) / packet.time_base)
                packet.pts, packet.dts = packet.pts + late, packet.dts + late
            container.mux(packet)
    return path.read_bytes()


def swells_s(path):
    """When each swell begins, from the middle of its loud part."""
    loud = np.flatnonzero(np.abs(read_audio(path)) > 0.2)
    runs = np.split(loud, np.flatnonzero(np.diff(loud) > 0.1 * RATE_HZ) + 1)
    return [(run[0] + run[-1]) / 2 / RATE_HZ - 0.25 for run in runs]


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
    assert (read_audio(tmp_path / "a.wav") - clean).std() < hiss.std()


@pytest.mark.parametrize(
    ("form", "codec", "rate_hz", "layout"),
    [
        ("webm", "libopus", 48_000, "mono"),
        ("mp4", "aac", 44_100, "stereo"),
        ("ogg", "flac", 16_000, "mono"),
        ("wav", "g722", 16_000, "mono"),
        ("mpegts", "ac3", 48_000, "5.1(side)"),
        ("mp4", "aac", 48_000, "7.1"),
        ("mp3", "libmp3lame", 22_050, "mono"),
    ],
)
@pytest.mark.parametrize("name", ["a.mp4", "a.gsm"])
def test_the_content_decides_and_not_the_name(tmp_path, name, form, codec, rate_hz, layout):
    encoded(tmp_path / name, form, codec, rate_hz, layout=layout)
    assert swells_s(tmp_path / name) == pytest.approx([0], abs=0.03)
    assert not has_pictures(tmp_path / name)


@pytest.mark.parametrize(
    ("form", "codec"), [("webm", "libopus"), ("mp4", "aac"), ("mpegts", "mp2")]
)
def test_sound_after_a_gap_keeps_its_time(tmp_path, form, codec):
    encoded(tmp_path / "a", form, codec, starts_s=(0, 1.5, 4))
    assert swells_s(tmp_path / "a") == pytest.approx([0, 1.5, 4], abs=0.03)


def test_a_gap_counts_towards_the_limit(tmp_path):
    part = encoded(tmp_path / "a", "mpegts", "mp2", starts_s=(0, 40))
    (tmp_path / "a").write_bytes(part + part)  # its header now tells half of its length
    with pytest.raises(LalloError, match="limit of 1 minutes"):
        next(stream_audio(tmp_path / "a", max_s=60))


@pytest.mark.parametrize(
    ("form", "codec", "rates_hz", "layouts"),
    [
        ("ogg", "libopus", (48_000, 48_000), ("mono", "mono")),
        ("mp3", "libmp3lame", (16_000, 16_000), ("mono", "mono")),
        ("mp3", "libmp3lame", (16_000, 48_000), ("mono", "stereo")),
        ("adts", "aac", (48_000, 22_050), ("stereo", "mono")),
        ("mpegts", "mp2", (48_000, 48_000), ("mono", "mono")),
    ],
)
def test_joined_files_are_read_to_the_end(tmp_path, form, codec, rates_hz, layouts):
    parts = [
        encoded(tmp_path / "a", form, codec, rate_hz, layout=layout)
        for rate_hz, layout in zip(rates_hz, layouts, strict=True)
    ]
    (tmp_path / "a").write_bytes(b"".join(parts))
    first_s, second_s = swells_s(tmp_path / "a")
    assert 0.48 < second_s - first_s < 0.7  # each part has its encoder's padding


@pytest.mark.parametrize(
    ("form", "unknown"),
    [("WAV", lambda b: b[:40] + bytes(4) + b[44:]), ("FLAC", lambda b: b[:22] + bytes(4) + b[26:])],
)
def test_a_header_without_the_length_as_from_a_pipe(tmp_path, form, unknown):
    soundfile.write(path := tmp_path / "a", chord(RATE_HZ), RATE_HZ, "PCM_16", format=form)
    whole = read_audio(path)
    path.write_bytes(unknown(path.read_bytes()))
    assert np.array_equal(read_audio(path), whole)


@pytest.mark.parametrize(
    ("form", "codec"), [("wav", "pcm_s24le"), ("flac", "flac"), ("adts", "aac")]
)
def test_a_cut_file_gives_what_is_there(tmp_path, form, codec):
    whole = encoded(tmp_path / "a", form, codec, starts_s=(0, 0.5, 1))
    (tmp_path / "a").write_bytes(whole[: len(whole) * 7 // 10 + 1])
    assert swells_s(tmp_path / "a") == pytest.approx([0, 0.5], abs=0.03)


def test_a_file_that_is_mostly_damage_is_refused(tmp_path):
    whole = bytearray(encoded(tmp_path / "a", "mp4", "aac", starts_s=(0, 0.5, 1)))
    first, last = 2000, whole.index(b"moov") - 2000
    whole[first:last] = np.random.default_rng(0).bytes(last - first)
    (tmp_path / "a").write_bytes(whole)
    with pytest.raises(LalloError, match="damaged"):
        read_audio(tmp_path / "a")


def test_a_title_in_another_encoding(tmp_path):
    whole = encoded(tmp_path / "a", "wav", "pcm_s16le", tags={"title": "Joao"})
    (tmp_path / "a").write_bytes(whole.replace(b"Joao", "João".encode("latin-1")))
    assert swells_s(tmp_path / "a") == pytest.approx([0], abs=0.01)


def test_a_playlist_opens_no_other_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_wav("a.wav", chord(RATE_HZ))
    (tmp_path / "list").write_text("ffconcat version 1.0\nfile a.wav\n")
    with pytest.raises(LalloError, match="not audio or video"):
        read_audio("list")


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
