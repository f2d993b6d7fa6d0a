import csv
import io
import subprocess
import sys
from fractions import Fraction

import av
import numpy as np
import pytest

from lallo.errors import LalloError
from lallo.files import video as video_files
from lallo.files.media import has_pictures
from lallo.files.video import stream_video, track_video, writing_video
from lallo.sim.face import Face

OPENINGS = np.array([0, 0.3, 1, 0.6, 0, 0.2, 0.9, 0.4])
EVEN_S = 0.04 * np.arange(len(OPENINGS))


@pytest.fixture(scope="module")
def images():
    face = Face(1)
    return [face.draw(opening) for opening in OPENINGS]


def save(path, images, codec="libx264", times_s=EVEN_S, rotation=None, sound_from_s=None, **how):
    with path.open("wb") as file, av.open(file, "w", **how) as container:
        stream = container.add_stream(codec, rate=25)
        stream.codec_context.height, stream.codec_context.width = images[0].shape[:2]
        stream.codec_context.bit_rate = 2_000_000
        tick = Fraction(1, 25 if times_s is EVEN_S else 1000)
        stream.codec_context.time_base = tick
        if rotation:
            stream.set_display_rotation(rotation[0], hflip=rotation[1])
        if sound_from_s is not None:
            sound = container.add_stream("pcm_s16le", rate=16000, layout="mono")
            block = av.AudioFrame.from_ndarray(np.zeros((1, 8000), np.int16), "s16", "mono")
            block.sample_rate, block.pts = 16000, round(16000 * sound_from_s)
            container.mux(sound.encode(block))
        for time_s, rgb in zip(times_s, images, strict=True):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(rgb), format="rgb24")
            frame.pts, frame.time_base = round(time_s / tick), tick
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def lallo_lips(*arguments):
    command = [sys.executable, "-m", "lallo", "lips", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("name", "codec"),
    [
        ("João: take 1.MP4", "libx264"),
        ("a.avi", "mpeg4"),
        ("h264.avi", "libx264"),
        ("a.webm", "libvpx"),
        ("a.mpg", "mpeg1video"),
    ],
)
def test_every_format_gives_the_same_track(tmp_path, images, name, codec):
    track = track_video(save(tmp_path / name, images, codec))
    assert track.time_s == pytest.approx(EVEN_S, abs=0.002)
    assert np.corrcoef(track.opening, OPENINGS)[0, 1] > 0.97


@pytest.mark.parametrize("rotation", [0, 90, 180, -90])
@pytest.mark.parametrize("mirrored", [False, True])
def test_a_phones_turned_or_mirrored_video_is_as_a_player_shows_it(tmp_path, rotation, mirrored):
    shown = np.kron(np.arange(18).reshape(2, 3, 3) * 14, np.ones((32, 32, 1))).astype(np.uint8)
    stored = [np.rot90(shown[:, ::-1] if mirrored else shown, -rotation // 90)] * len(EVEN_S)
    _, rgb = next(stream_video(save(tmp_path / "a.mov", stored, rotation=(rotation, mirrored))))
    assert np.abs(rgb.astype(int) - shown).mean() < 5


def test_a_cut_video_gives_the_pictures_that_are_there(tmp_path, images):
    path = tmp_path / "a.mp4"
    save(path, images, options={"movflags": "frag_keyframe+empty_moov+skip_trailer"})
    path.write_bytes(path.read_bytes()[:-50])
    assert track_video(path).found.tolist() == [True] * 7


def test_an_albums_cover_is_no_video(tmp_path, images):
    with av.open(path := tmp_path / "a.mp3", "w") as container:
        track = container.add_stream("libmp3lame", 16_000, layout="mono")
        cover = container.add_stream("png", width=320, height=240, pix_fmt="rgb24")
        block = av.AudioFrame.from_ndarray(np.zeros((1, 8000), np.int16), "s16", "mono")
        block.sample_rate = 16_000
        for stream, frame in ((cover, av.VideoFrame.from_ndarray(images[0])), (track, block)):
            container.mux([*stream.encode(frame), *stream.encode(None)])
    assert not has_pictures(path)
    assert has_pictures(save(tmp_path / "video.mp3", images, format="mpegts"))


def test_a_variable_rate_keeps_its_times(tmp_path, images):
    times_s = np.array([0, 0.02, 0.1, 0.133, 0.3, 0.31, 0.5, 0.9])
    track = track_video(save(tmp_path / "a.mp4", images, times_s=times_s))
    assert track.time_s == pytest.approx(times_s, abs=0.001)


def test_time_runs_from_the_start_of_the_sound(tmp_path, images):
    path = save(tmp_path / "a.mkv", images, times_s=EVEN_S + 0.5, sound_from_s=0.2)
    assert track_video(path).time_s == pytest.approx(EVEN_S + 0.3, abs=0.001)


@pytest.mark.parametrize("content", [None, b"", b"not a video\n" * 50, "half"])
def test_bad_files_are_named(tmp_path, images, content):
    path = tmp_path / "bad.mp4"
    if content == "half":
        content = save(path, images).read_bytes()[:3000]
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(LalloError, match=r"bad\.mp4"):
        track_video(path)


@pytest.mark.parametrize(("limit", "value"), [("MOST_PIXELS", 320 * 239), ("LONGEST_S", 0.2)])
def test_limits_are_checked_before_any_picture(tmp_path, images, monkeypatch, limit, value):
    monkeypatch.setattr(video_files, limit, value)
    with pytest.raises(LalloError, match=r"(larger|longer) than"):
        next(stream_video(save(tmp_path / "a.mp4", images)))


def test_writing_takes_odd_sizes_and_leaves_nothing_after_an_error(tmp_path, images):
    with writing_video(tmp_path / "odd.mp4") as add_frame:
        for time_s in (0, 0.1, 0.35):
            add_frame(time_s, images[0][:101, :151])
    assert [time_s for time_s, _ in stream_video(tmp_path / "odd.mp4")] == [0, 0.1, 0.35]
    with pytest.raises(ValueError, match="stop"), writing_video(tmp_path / "failed.mp4"):
        raise ValueError("stop")
    assert [path.name for path in tmp_path.iterdir()] == ["odd.mp4"]


def test_the_command_finishes_the_good_files(tmp_path, images):
    (tmp_path / "other").mkdir()
    face = save(tmp_path / "a.mp4", images)
    black = save(tmp_path / "other" / "a.mp4", [rgb * 0 for rgb in images])
    result = lallo_lips(face, tmp_path / "gone.mp4", black, "--overlay", tmp_path / "drawn")
    rows = list(csv.DictReader(io.StringIO(result.stdout)))
    assert result.returncode == 1
    assert "gone.mp4" in result.stderr
    assert list(rows[0]) == ["file", "frame", "time_s", "found", "opening", "quality"]
    openings = [float(row["opening"]) for row in rows[:8]]
    assert openings == pytest.approx(track_video(face).opening, abs=1e-6)
    assert {(row["found"], row["opening"]) for row in rows[8:]} == {("0", "")}
    overlays = sorted((tmp_path / "drawn").iterdir())
    assert [len(list(stream_video(path))) for path in overlays] == [8, 8]
