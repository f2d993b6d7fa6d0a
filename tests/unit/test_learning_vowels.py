"""A small robot, taught by simulated people, through the API and the commands."""

import csv
import io
import json
import sys
from dataclasses import replace

import numpy as np
import pytest
import safetensors.numpy

from lallo.arrays import RATE_HZ
from lallo.cli import teach
from lallo.cli.main import main
from lallo.errors import LalloError
from lallo.files.audio import read_audio, write_wav
from lallo.hearing.nucleus import most_prominent
from lallo.learning import training
from lallo.learning.alignment import align, warp
from lallo.learning.babbling import held, noise_level, prompt
from lallo.learning.cues import IS_RESONANCE
from lallo.learning.examples import Anchors
from lallo.learning.frame_listener import label_frames
from lallo.learning.imitation import imitate
from lallo.learning.motor_cluster import CORNERS, MotorCluster
from lallo.learning.perception import estimate, recognise
from lallo.learning.token import Token
from lallo.records.robots import ROBOT_FILE, load_robot, robot_bytes, robot_from_bytes, save_robot
from lallo.sim.people import people
from lallo.sim.recorded_games import play
from lallo.sim.speech import speak
from lallo.sim.stand_in import StandIn, formants_hz
from lallo.voice import static
from lallo.voice.trajectory import through

FIVE = "ieaou"
CAREGIVERS, STRANGERS = people(3, 0), people(4, 1)


def token(person, vowels, duration_s=0.35):
    rng = np.random.default_rng(person.seed)
    audio = np.pad(speak(person, vowels, rng, duration_s).audio, RATE_HZ // 4)
    audio = (audio + rng.normal(0, 5e-4, len(audio))).astype(np.float32)
    return Token(person.name, vowels, audio, 0.25, len(audio) / RATE_HZ - 0.25)


def heard(robot, one):
    return estimate(robot, most_prominent([one.audio]))


@pytest.fixture(scope="module")
def tokens():
    return [token(person, vowel) for person in CAREGIVERS for vowel in FIVE]


@pytest.fixture(scope="module")
def babbled():
    return training.babble(training.newborn(), 200)


@pytest.fixture(scope="module")
def robot(babbled, tokens):
    return play(babbled, tokens, np.random.default_rng(0))


def test_strangers_are_understood(robot):
    tests = [token(person, vowel) for person in STRANGERS for vowel in FIVE]
    assert np.mean([recognise(robot, heard(robot, t)).label == t.label for t in tests]) >= 0.9


def test_the_label_comes_from_motor_space(robot):
    said_i = heard(robot, token(STRANGERS[0], "i"))
    at_a = np.tile(robot.cluster.find("a").position, (len(said_i.weights), 1))
    assert said_i.weights.sum() == pytest.approx(1)
    assert recognise(robot, replace(said_i, positions=at_a)).label == "a"


def test_an_untaught_vowel_is_imitated_between_its_neighbours(robot):
    said = [imitate(robot, heard(robot, token(STRANGERS[0], vowel))) for vowel in "eɛa"]
    f1_hz = static.formants([one.positions[len(one) // 2] for one in said])[:, 0]
    assert f1_hz[0] + 30 < f1_hz[1] < f1_hz[2] - 30


def test_imitation_follows_a_glide_its_length_and_its_tune(robot):
    one = token(STRANGERS[1], "ia", 0.7)
    estimated = heard(robot, one)
    rising = replace(estimated, f0_hz=np.geomspace(200, 300, len(estimated.f0_hz)))
    said = imitate(robot, rising)
    early, late = static.formants(said.positions[[len(said) // 6, 5 * len(said) // 6]])
    assert early[0] < late[0] - 200
    assert early[1] > late[1] + 400
    assert said.duration_s == pytest.approx(one.end_s - one.start_s, abs=0.12)
    assert said.f0_hz[-1] / said.f0_hz[0] == pytest.approx(1.5)


def test_the_repertoire_resonates_as_asked(babbled):
    goals_hz = np.array([[300, 2150], [480, 1800], [680, 1250], [450, 950], [330, 1500]])
    positions = babbled.sound_motor.repertoire(np.log(goals_hz))
    np.testing.assert_allclose(static.formants(positions)[:, :2], goals_hz, rtol=0.04)


def test_frames_are_causal_and_independent_of_blocks(robot):
    audio = np.concatenate([token(STRANGERS[0], vowel).audio for vowel in "ai"])

    def labelled(blocks):
        parts = list(label_frames(robot, blocks))
        return [x for p in parts for x in p.labels], np.concatenate([p.confidence for p in parts])

    labels, confidence = labelled([audio])
    in_pieces = labelled(np.array_split(audio, 37))
    assert in_pieces[0] == labels
    np.testing.assert_allclose(in_pieces[1], confidence, atol=1e-3)
    assert (labels[5], labels[28], labels[-28]) == ("", "a", "i")
    for frame in (18, 25, 33):
        heard_so_far = audio[: 240 * (frame + 1) + int(0.05 * RATE_HZ)]
        assert labelled([heard_so_far])[1][frame] == pytest.approx(confidence[frame], abs=1e-4)


def test_the_order_of_lessons_does_not_matter(babbled, tokens):
    lessons = [t.rewarding(imitate(babbled, heard(babbled, t))) for t in tokens[:7]]
    forwards, backwards = training.learn(babbled, lessons), babbled
    for lesson in reversed(lessons):
        backwards = training.learn(backwards, [lesson])
    for vowel in "eo":
        a, b = (recognise(r, heard(r, token(STRANGERS[2], vowel))) for r in (forwards, backwards))
        assert (a.label, a.confidence) == (b.label, pytest.approx(b.confidence, abs=1e-4))
    assert robot_bytes(training.learn(babbled, lessons)) == robot_bytes(forwards)


def test_it_adapts_to_a_speaker_with_an_accent(robot):
    rng, one = np.random.default_rng(0), token(STRANGERS[0], "ɛ")
    adapted = training.learn(robot, [one.imitating(prompt(robot, rng, "a"))])
    theirs, anyones = (estimate(adapted, one.utterance, who) for who in (one.speaker, ""))
    at_a = robot.cluster.find("a").position
    assert np.linalg.norm(theirs.position - at_a) < np.linalg.norm(anyones.position - at_a)


def test_a_glide_is_aligned_with_the_caregivers(babbled):
    said = through(CORNERS[[0, 0, 1, 1]], [0, 0.1, 0.3, 0.4])
    lesson = token(STRANGERS[0], "ia", 0.8).imitating(said)
    alignment = align(lesson, babbled.sound_motor.path)
    assert not alignment.is_vowel
    np.testing.assert_allclose(alignment.positions[[3, -3]], CORNERS[:2], atol=0.4)


def test_warping_finds_a_late_step():
    said, late = np.repeat([[0.0], [5.0]], 10, axis=0), np.repeat([[0.0], [5.0]], [28, 12], axis=0)
    np.testing.assert_array_equal(said[warp(late, said)], late)


def test_unnamed_phonemes_keep_their_ids_and_can_be_named():
    rng, cluster = np.random.default_rng(0), MotorCluster()
    for turn in range(24):
        cluster = cluster.stored(CORNERS[turn % 3] + rng.normal(0, 0.1, 6), "", "highest")
        if turn == 11:
            ids = [phoneme.id for phoneme in cluster.phonemes]
    assert [(p.id, p.count) for p in cluster.phonemes] == [(key, 8) for key in ids]
    named = cluster.renamed(f"#{ids[0]}", "i")
    assert named.stored(named.find("i").position, "", "highest").find("i").count == 9
    assert named.renamed(f"#{ids[1]}", "i").find("i").count == 16
    with pytest.raises(LalloError, match="has not learned 'x'"):
        named.renamed("x", "y")


def test_babbling_grows_less_noisy(robot, babbled):
    assert noise_level(robot) < 0.7 * noise_level(babbled)


def test_the_papers_map_learns_from_being_imitated():
    paper = training.babble(training.newborn("paper"), 20)
    assert paper.sound_motor.network.sizes == (12, 20, 6)
    corners = dict(zip("iau", CORNERS, strict=True))
    pairs = [(token(p, v), held(paper, corners[v])) for p in CAREGIVERS for v in corners]
    rewarded = training.learn(paper, [one.rewarding(said) for one, said in pairs])
    assert rewarded.sound_motor is paper.sound_motor
    taught = training.learn(rewarded, [one.imitating(said) for one, said in pairs])
    assert all(recognise(taught, heard(taught, one)).label == one.label for one, _ in pairs)


def test_the_stand_in_accepts_only_the_right_vowel(tokens):
    sounds = static.sounds(CORNERS)
    vowels = [(t.speaker, t.label, formants_hz(t.vowel)) for t in tokens]
    stand_in = StandIn(vowels, sounds)
    assert [stand_in.accepts(sound, "i") for sound in sounds] == [True, False, False]
    assert not stand_in.accepts(np.zeros(4000), "i")


def test_bad_robot_files_are_named(robot):
    data = robot_bytes(robot)
    assert robot_bytes(robot_from_bytes(data)) == data
    arrays = safetensors.numpy.load(data)
    newer = json.dumps(json.loads(arrays["lallo.json"].tobytes()) | {"format": 99}).encode()
    flipped = bytearray(data)
    flipped[len(data) // 2] ^= 1
    for bad, cause in [
        (b"", "cut short"),
        (data[:-100], "cut short"),
        (bytes(flipped), "damaged"),
        (safetensors.numpy.save({"weights": np.zeros(3)}), "not a lallo robot"),
        (safetensors.numpy.save({"lallo.json": np.frombuffer(newer, np.uint8)}), "Upgrade"),
    ]:
        with pytest.raises(LalloError, match=cause):
            robot_from_bytes(bad)


@pytest.fixture
def lallo(robot, tokens, tmp_path, monkeypatch, capsys):
    """Runs a command in a folder with a robot, a manifest and its recordings."""
    monkeypatch.chdir(tmp_path)
    save_robot(robot, "robot")
    for one in tokens[:5]:
        write_wav(f"{one.label}.wav", one.audio)
    write_wav("silence.wav", np.zeros(RATE_HZ))
    (tmp_path / "empty.wav").touch()
    rows = "".join(f"{vowel}.wav,ana,{vowel}\n" for vowel in FIVE)
    (tmp_path / "vowels.csv").write_text("file,speaker,label\n" + rows)
    for name in ("silence", "empty", "missing"):
        (tmp_path / f"{name}.csv").write_text(f"file,speaker,label\n{rows}{name}.wav,ana,a\n")

    def run(line):
        monkeypatch.setattr(sys, "argv", ["lallo", *line.split()])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, list(csv.DictReader(io.StringIO(capsys.readouterr().out)))

    return run


def test_teach_recognise_and_imitate(lallo, babbled, monkeypatch):
    monkeypatch.setattr(teach, "babble", lambda *_, **__: babbled)
    assert lallo("teach vowels.csv --labels i,a --out new")[0] == 0
    assert lallo("teach vowels.csv --labels u --robot new --out new")[0] == 0
    assert [phoneme.name for phoneme in load_robot("new").phonemes] == ["i", "a", "u"]
    code, rows = lallo("recognise new a.wav empty.wav silence.wav u.wav")
    assert "1 of 4" in code
    assert [row["label"] for row in rows] == ["a", "", "u"]
    rows = lallo("recognise new a.wav --frames")[1]
    assert [row["time_s"] for row in rows[:2]] == ["0.015", "0.03"]
    assert rows[len(rows) // 2]["label"] == "a"
    assert lallo("imitate new i.wav --out said")[0] == 0
    assert formants_hz(read_audio("said/i.wav")[4000:9600])[1] > 1900
    assert lallo("imitate new i.wav --out said")[0] == 0
    assert "overwrite" in lallo("imitate new i.wav --out .")[0]
    assert "overwrite i.wav" in lallo("imitate new said/i.wav --out .")[0]
    assert "overwrite" in lallo("imitate new said/i.wav --out said")[0]


def test_teach_finishes_without_a_bad_recording_and_then_fails(lallo, babbled, monkeypatch):
    monkeypatch.setattr(teach, "babble", lambda *_, **__: babbled)
    assert "1 of the recordings" in lallo("teach missing.csv --labels i,a --out partly")[0]
    assert lallo("teach vowels.csv --labels i,a --out wholly")[0] == 0
    assert robot_bytes(load_robot("partly")) == robot_bytes(load_robot("wholly"))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("teach vowels.csv --speakers bob --out robot", "speaker 'bob'"),
        ("teach vowels.csv --labels y --out robot", "label 'y'"),
        ("teach silence.csv --out robot", "silence.wav has no vowel"),
        ("teach empty.csv --out robot", "empty.wav is empty"),
        ("teach missing.csv --out robot", "missing.wav does not exist"),
        ("teach vowels.csv --out a.wav", "is a file"),
        ("recognise nowhere a.wav", "no robot in nowhere"),
        ("imitate robot silence.wav --out said", "no speech"),
    ],
)
def test_a_mistake_gets_one_line_and_spares_the_robot(lallo, robot, tmp_path, line, cause):
    message = lallo(line)[0]
    assert cause in message
    assert "\n" not in message
    assert (tmp_path / "robot" / ROBOT_FILE).read_bytes() == robot_bytes(robot)


def test_doubt_weighs_the_anchors_as_a_wider_gaussian_would():
    rng, size = np.random.default_rng(0), len(IS_RESONANCE)
    covariance = np.cov(rng.normal(size=(size, 200)))
    means, cues = rng.normal(size=(2, 4, size))
    doubt, added = rng.uniform(0.1, 3, (4, 9)), np.zeros((4, size))
    added[:, IS_RESONANCE] = doubt**2

    def weights(covariance, rows, doubt):
        known = Anchors(np.zeros((4, 6)), means, np.linalg.cholesky(np.linalg.inv(covariance)))
        return known.weights(cues[None, rows], doubt[None], 3.0, np.zeros(4))

    sure = np.full((1, 9), 1e-6)
    widened = [weights(covariance + np.diag(added[n]), [n], sure)[0] for n in range(4)]
    assert weights(covariance, slice(None), doubt) == pytest.approx(np.array(widened), abs=1e-6)
