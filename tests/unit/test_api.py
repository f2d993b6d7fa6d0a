"""lallo.api, as docs/api.md presents it."""

import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import av
import numpy as np
import pytest
import soundfile
import soxr

from lallo import api
from lallo.experiments.audiovisual import MARGIN_S, QUIET_DB, film, in_noise
from lallo.files.audio import read_audio, stream_samples
from lallo.files.table_output import write_table
from lallo.files.video import writing_video
from lallo.learning.token import Token
from lallo.records.robots import robot_bytes
from lallo.sim.face import Face
from lallo.sim.people import person
from lallo.sim.speech import speak
from lallo.teaching.recordings import teach
from lallo.voice import maeda, static

PAGE = Path(__file__).parents[2] / "docs" / "api.md"
FPS = 25
OPENINGS = np.sin(np.linspace(0, np.pi, FPS)) ** 2


def said_by(name, vowel):
    rng = np.random.default_rng(0)
    return in_noise(speak(person(name), vowel, rng), QUIET_DB, rng)


@pytest.fixture(scope="module")
def robot(babbled):
    """It knows [i], [a] and [u], and has seen them said."""
    tokens, rng = [], np.random.default_rng(0)
    for name in ("man1", "woman1"):
        for vowel in "iau":
            spoken = speak(person(name), vowel, rng)
            audio, lips = in_noise(spoken, QUIET_DB, rng), film(person(name), spoken, rng)
            tokens.append(Token(name, vowel, audio, MARGIN_S, MARGIN_S + spoken.duration_s, lips))
    return teach(babbled, tokens, rng)[0]


@pytest.fixture(scope="module")
def images():
    """A mouth that opens and shuts in a second."""
    face = Face(0)
    return [face.draw(opening, 0.5) for opening in OPENINGS]


@pytest.fixture(scope="module")
def stereo():
    """A stranger's [a] at 44.1 kHz, louder on the left."""
    return soxr.resample(said_by("man2", "a"), api.RATE_HZ, 44_100)[:, None] * [1, 0.5]


def test_the_examples_of_the_manual(robot, images, stereo, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    api.save_robot(robot, "demo/robot")
    soundfile.write("vowel.wav", stereo, 44_100)
    with writing_video(Path("face.mp4")) as add_frame:
        for number, image in enumerate(images):
            add_frame(number / FPS, image)
    rows = [(f"{who}_{v}.wav", who, v) for who in ("ana", "rui") for v in "iu"]
    for (file, _, vowel), name in zip(rows, ["woman1"] * 2 + ["man2"] * 2, strict=True):
        soundfile.write(file, said_by(name, vowel), api.RATE_HZ)
    write_table(Path("recordings.csv"), ("file", "speaker", "label"), rows)
    examples = re.findall(r"```python\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL)
    names = {}
    for example in examples:
        exec(example, names)

    assert names["percept"].label == names["seen_and_heard"].label == "a"
    assert names["from_array"].confidence == names["percept"].confidence
    assert names["heard"].start_s == pytest.approx(MARGIN_S, abs=0.05)
    assert names["labels"].count("a") > names["labels"].count("i") + names["labels"].count("u")
    assert robot_bytes(api.load_robot("newborn")) == robot_bytes(names["newborn"])
    assert (names["newborn"].babbles, names["newborn"].voice.f0_hz) == (100, 270)
    assert [vowel.label for vowel in names["pupil"].phonemes] == ["i", "u", "a"]
    assert names["score"].value == 100
    assert names["one"].by_label["a"] == pytest.approx(names["percept"].confidence)
    assert names["motor"].start_s < names["one"].start_s < names["one"].end_s
    assert names["nasal"].trajectory.velum.min() > 0.99
    assert names["shape"].areas_cm2.min() > 0.1
    assert soundfile.info("syllables.wav").frames == len(names["syllables"].audio)
    assert np.corrcoef(names["track"].opening, OPENINGS)[0, 1] > 0.9
    assert capsys.readouterr().out.splitlines()[-1] == examples[-1].split("# ")[-1].strip()


def test_the_manual_names_everything_public():
    page = PAGE.read_text("utf-8")
    assert not [name for name in api.__all__ if not re.search(rf"`{name}\b", page)]


def test_importing_it_loads_no_heavy_library():
    heavy = {"av", "cv2", "matplotlib", "numba", "scipy", "sklearn", "torch", "yarp"}
    code = "import sys, lallo.api; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-P", "-c", code], text=True).split()
    assert "lallo.api" in loaded
    assert not heavy.intersection(loaded)


@pytest.mark.parametrize(
    "store",
    [
        lambda x: x.T,
        lambda x: x.astype(np.float16),
        lambda x: x.tolist(),
        lambda x: np.tile(x, 8),
        lambda x: np.rint(x * 2**7).astype(np.int8),
        lambda x: np.rint(x * 2**7 + 2**7).astype(np.uint8),
        lambda x: (x * 2**15).astype(">i2"),
        lambda x: (x * 2**15 + 2**15).astype(np.uint16),
        lambda x: (x * 2**31).astype(np.int32).T,
        lambda x: (x * 2**31 + 2**31).astype(np.uint32),
    ],
)
def test_an_array_gives_the_samples_of_its_file(store, stereo, tmp_path):
    soundfile.write(tmp_path / "a.wav", stereo, 44_100, "FLOAT")
    stored = store(stereo)
    before = np.array(stored)
    audio = np.concatenate(list(stream_samples(stored, 44_100)))
    np.testing.assert_allclose(audio, read_audio(tmp_path / "a.wav"), atol=2**-6)
    np.testing.assert_array_equal(stored, before)


@pytest.mark.parametrize("dtype", [np.int32, np.int64, np.float64])
def test_sixteen_bit_values_in_a_wider_type_are_heard(robot, stereo, dtype):
    assert api.hear(robot, (stereo * 2**15).astype(dtype), 44_100.0).label == "a"


def test_each_utterance_is_named_and_imitated_at_its_time(robot):
    parts = [said_by("woman2", vowel) for vowel in "iau"]
    starts_s = MARGIN_S + np.cumsum([0, *map(len, parts[:-1])]) / api.RATE_HZ
    heard = list(api.hear_each(robot, np.concatenate(parts), api.RATE_HZ))
    assert [one.percept.label for one in heard] == list("iau")
    assert [one.start_s for one in heard] == pytest.approx(starts_s, abs=0.05)

    said = api.imitate(robot, np.concatenate(parts), api.RATE_HZ).trajectory
    middles = np.searchsorted(said.times_s, [(one.start_s + one.end_s) / 2 for one in heard])
    i, a, u = static.formants(said.positions[middles])
    assert a[0] > max(i[0], u[0]) + 150
    assert i[1] > u[1] + 600


def test_lips_alone_name_a_vowel(robot):
    rng, silence = np.random.default_rng(0), np.zeros(2 * api.RATE_HZ)
    lips = film(person("man1"), speak(person("man1"), "a", rng), rng)
    assert api.hear(robot, silence, api.RATE_HZ).label == ""
    assert api.hear(robot, silence, api.RATE_HZ, lips=lips).label == "a"


@pytest.mark.parametrize(("name", "has_video"), [("a.mts", True), ("a", True), ("a.mp4", False)])
def test_the_lips_are_watched_if_there_are_pictures(robot, images, tmp_path, name, has_video):
    with av.open(tmp_path / name, "w", format="matroska") as container:
        track = container.add_stream("pcm_s16le", api.RATE_HZ, layout="mono")
        if has_video:
            picture = container.add_stream("mpeg4", FPS, width=320, height=240, bit_rate=10**6)
            for rgb in images:
                container.mux(picture.encode(av.VideoFrame.from_ndarray(rgb)))
        silence = av.AudioFrame.from_ndarray(np.zeros((1, api.RATE_HZ), np.int16), layout="mono")
        silence.sample_rate, silence.pts = api.RATE_HZ, 0
        container.mux(track.encode(silence))
    assert bool(api.hear(robot, tmp_path / name).label) == has_video


def test_images_are_tracked_at_their_rate(images):
    as_opencv = np.ascontiguousarray(np.array(images)[..., ::-1])
    track = api.track_lips((bgr[..., ::-1] for bgr in as_opencv), FPS)
    assert track.time_s == pytest.approx(np.arange(FPS) / FPS)
    assert np.corrcoef(track.opening, OPENINGS)[0, 1] > 0.9


def test_a_robot_says_the_consonants_that_it_has_learned(robot, knowing):
    with pytest.raises(api.LalloError, match="cannot say 'b'"):
        api.say("ba", robot)
    (said,) = knowing("ba", "b").consonants.phonemes[0].said
    pupil = replace(robot, lexicon=robot.lexicon.stored("consonant", "b", said, said))
    opening_cm = maeda.lip_opening_cm(api.say("aba", pupil).trajectory.positions)
    assert opening_cm.min() == 0 < opening_cm[0]


def test_the_seed_and_the_pitch_reach_the_voice():
    first, again, other = (api.say("sa", seed=seed).audio for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)
    low, high = (api.say("a", pitch_hz=hz).trajectory.f0_hz for hz in (100, 200))
    assert high == pytest.approx(2 * low)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda r: api.hear(r, np.zeros(9)), "rate_hz is None"),
        (lambda r: api.hear(r, np.zeros(9), np.nan), "rate_hz is nan"),
        (lambda r: api.hear(r, np.zeros(9), 16), "sampled at 16 Hz"),
        (lambda r: api.hear(r, "a.wav", 16_000), "its own sample rate"),
        (lambda r: api.hear(r, "missing.wav"), "missing.wav does not exist"),
        (lambda r: api.hear(r, [], 16_000), "no samples"),
        (lambda r: api.hear(r, [0.0, np.nan], 16_000), "not numbers"),
        (lambda r: api.hear(r, (np.zeros(9), 16_000), 16_000), "different lengths"),
        (lambda r: api.hear(r, np.zeros((2, 2, 9)), 16_000), "shape"),
        (lambda r: api.hear(r, np.zeros(9, complex), 16_000), "complex"),
        (lambda r: api.hear(r, np.zeros((2000, 2000), np.int8), 16_000), "2000 channels"),
        (lambda r: api.hear(r, np.zeros(9), 16_000, lips="a.mp4"), "lips is a str"),
        (lambda r: api.hear("demo/robot", "a.wav"), "load_robot"),
        (lambda r: api.imitate(r, np.zeros(16_000), 16_000), "no speech"),
        (lambda r: api.imitate(r, np.broadcast_to(0, 10**9), 16_000), "limit of 10 minutes"),
        (lambda r: api.say(r, "a"), "text is a Robot"),
        (lambda r: api.say(""), "nothing to say"),
        (lambda r: api.say("a" * 10**7), "limit"),
        (lambda r: api.say("a", voice="baby"), "man, woman, child"),
        (lambda r: api.say("a", pitch_hz=5), "40 to 1000"),
        (lambda r: api.say("a", seed=-1), "seed is -1"),
        (lambda r: api.teach(r, "list.csv", labels="ai"), "are lists"),
        (lambda r: api.teach_sound(r, "a", np.zeros(8000), 16_000), "no speech"),
        (lambda r: api.say_track(api.MotorTrack()), "at least one frame"),
        (lambda r: api.say_track(api.MotorTrack(0, np.full((3, 9), np.nan), np.ones(3))), "NaN"),
        (lambda r: api.babble(10**9), "100,000"),
        (lambda r: api.babble(preset="best"), "default, paper"),
        (lambda r: api.load_robot("missing"), "no robot in missing"),
        (lambda r: api.save_robot("folder", r), "robot is a str"),
        (lambda r: api.track_lips([np.zeros((9, 9, 3), np.uint8)]), "fps is None"),
        (lambda r: api.track_lips([np.zeros((9, 9))], 25), "8-bit RGB"),
        (lambda r: api.track_lips("missing.mp4"), "does not exist"),
        (lambda r: api.track_lips("a.mp4", 25), "its own frame times"),
    ],
)
def test_bad_input_names_its_cause(call, cause, babbled):
    with pytest.raises(api.LalloError, match=cause):
        call(babbled)
