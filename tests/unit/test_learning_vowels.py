"""A small robot, taught by simulated people, through the API and the commands."""

import csv
import gc
import io
import json
import sys
import weakref
from dataclasses import replace

import numpy as np
import pytest
import safetensors.numpy

from lallo.arrays import RATE_HZ
from lallo.cli.main import main
from lallo.errors import LalloError
from lallo.experiments.audiovisual import acceptance_by_attempt
from lallo.experiments.vowels import scores
from lallo.experiments.vowels.corpus import VowelCorpus
from lallo.files.audio import read_audio, write_wav
from lallo.hearing.frontend import frames_of
from lallo.learning import training
from lallo.learning.alignment import vowel_pairing, warp
from lallo.learning.babbling import noise_level
from lallo.learning.frame_labels import label_frames
from lallo.learning.lexicon import CORNERS, Lexicon
from lallo.learning.motor_cluster import regrouped
from lallo.learning.prompts import held, prompt
from lallo.learning.saying_back import hear_track, imitate
from lallo.learning.syllables import steady, syllables
from lallo.learning.token import Token
from lallo.learning.track import MotorTrack
from lallo.records.robots import ROBOT_FILE, load_robot, robot_bytes, robot_from_bytes, save_robot
from lallo.sim.people import people
from lallo.sim.speech import speak
from lallo.teaching import recordings
from lallo.teaching.stand_in import StandIn, formants_hz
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
    return hear_track(robot, one.utterance)


def recognise(robot, track):
    return robot.recogniser.recognise(track)


@pytest.fixture(scope="module")
def tokens():
    return [token(person, vowel) for person in CAREGIVERS for vowel in FIVE]


@pytest.fixture(scope="module")
def robot(babbled, tokens):
    return recordings.teach(babbled, tokens, np.random.default_rng(0))[0]


def test_strangers_are_understood(robot):
    tests = [token(person, vowel) for person in STRANGERS for vowel in FIVE]
    assert np.mean([recognise(robot, heard(robot, t)).label == t.label for t in tests]) >= 0.8


def test_recognition_is_motor(robot):
    """With the maps left alone, a vowel's answers go wherever its stored tracks are moved."""
    ids = np.array(robot.lexicon.ids).repeat(robot.lexicon.lengths)
    i, a = (robot.lexicon.by_label[name] for name in "ia")
    rows = robot.lexicon.rows.copy()
    rows[ids == i.id, :6] += a.position - i.position
    rows[ids == a.id, :6] += i.position - a.position
    moved = replace(robot, lexicon=replace(robot.lexicon, rows=rows))
    for vowel, answer in ("ia", "ai", "uu"):
        assert recognise(moved, heard(moved, token(STRANGERS[0], vowel))).label == answer


@pytest.fixture(scope="module")
def real(babbled, data):
    """Hillenbrand's test speakers, and a robot that seven others taught."""
    corpus = VowelCorpus("reporting", 0)
    corpus.nine = corpus.nine[::4]
    taught = recordings.teach(babbled, corpus.tokens(corpus.draws[0]), np.random.default_rng(0))
    return corpus, [scores.TaughtRobot(taught[0], corpus.draws[0])]


@pytest.mark.parametrize(
    ("how", "least"),
    [
        ("quiet", 87),
        ("room", 82),
        ("held 0.6 to 1.3 s", 82),
        ("sing-song", 76),
        ("clipped by 12 dB", 72),
    ],
)
def test_real_strangers_vowels(real, how, least):
    corpus, pupils = real
    trials = getattr(corpus, how, None) or corpus.altered(how)
    assert scores.percent_right(scores.answers(pupils, trials)).value >= least


def test_real_vowels_in_noise_sustained_and_frame_by_frame(real):
    corpus, pupils = real
    assert scores.percent_right(scores.answers(pupils, corpus.noisy["babble8"])).value >= 72
    assert scores.percent_right(scores.answers(pupils, corpus.sustained)).value >= 55
    assert scores.percent_right(scores.frame_answers(pupils, corpus.nine)).value >= 78


def test_an_untaught_word_is_no_sure_vowel(robot):
    sure = [recognise(robot, heard(robot, token(p, "gadimu", 0.7))).confidence for p in STRANGERS]
    assert max(sure) < 0.6


def test_the_second_attempt_mends_many_refusals(babbled):
    first, second, _ = acceptance_by_attempt(babbled, seed=0, speakers=12).values()
    assert second - first >= 0.25 * (1 - first)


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
    assert said.f0_hz[-1] / said.f0_hz[0] == pytest.approx(1.5, abs=0.01)


def test_every_frame_gets_a_row_whatever_the_blocks(robot):
    audio = np.concatenate([token(STRANGERS[0], vowel).audio for vowel in "ai"])

    def labelled(blocks):
        parts = list(label_frames(robot, blocks))
        times_s = np.concatenate([part.time_s for part in parts])
        np.testing.assert_allclose(times_s, frames_of(audio).time_s)
        return [x for p in parts for x in p.labels], np.concatenate([p.confidence for p in parts])

    labels, confidence = labelled([audio])
    in_pieces = labelled(np.array_split(audio, 37))
    assert in_pieces[0] == labels
    np.testing.assert_allclose(in_pieces[1], confidence, atol=1e-3)
    assert (labels[5], labels[28], labels[-28]) == ("", "a", "i")


def test_the_order_of_lessons_does_not_matter(babbled, tokens):
    lessons = [t.rewarding(imitate(babbled, heard(babbled, t))) for t in tokens[:7]]
    forwards, backwards = training.learn(babbled, lessons), babbled
    for lesson in reversed(lessons):
        backwards = training.learn(backwards, [lesson])
    for vowel in "eo":
        a, b = (recognise(r, heard(r, token(STRANGERS[2], vowel))) for r in (forwards, backwards))
        assert (a.label, a.confidence) == (b.label, pytest.approx(b.confidence, abs=1e-4))
    assert robot_bytes(training.learn(babbled, lessons)) == robot_bytes(forwards)


def test_a_caregiver_who_mishears_the_robot_does_not_move_its_vowel(robot):
    rng, one = np.random.default_rng(0), token(STRANGERS[0], "i")
    misled = training.learn(robot, [one.imitating(prompt(robot, rng, "e"))] * 6)
    assert len(misled.lexicon.by_label["e"].imitated) == 6
    assert recognise(misled, heard(robot, one)).label == "i"


def test_an_old_version_of_a_robot_is_freed_without_the_garbage_collector(robot):
    version = robot_from_bytes(robot_bytes(robot))
    version.recogniser.prepare()
    lexicon = weakref.ref(version.lexicon)
    gc.disable()
    try:
        del version
        assert lexicon() is None
    finally:
        gc.enable()


def test_a_glide_is_aligned_with_the_caregivers(babbled):
    said = through(CORNERS[[0, 0, 1, 1]], [0, 0.1, 0.3, 0.4])
    lesson = token(STRANGERS[0], "ia", 0.8).imitating(said)
    (own,), (theirs,) = map(syllables, (MotorTrack.of(said), heard(babbled, lesson)))
    np.testing.assert_allclose(
        vowel_pairing(lesson, own, theirs).positions[[1, -1]], CORNERS[:2], atol=0.4
    )


def test_warping_finds_a_late_step():
    said, late = np.repeat([[0.0], [5.0]], 10, axis=0), np.repeat([[0.0], [5.0]], [28, 12], axis=0)
    np.testing.assert_array_equal(said[warp(late, said)], late)


def test_unnamed_phonemes_keep_their_ids_and_can_be_named():
    def rewarded(lexicon, position):
        return regrouped(lexicon.stored("vowel", "", steady(position), steady(position)), "highest")

    rng, lexicon = np.random.default_rng(0), Lexicon()
    for turn in range(24):
        lexicon = rewarded(lexicon, CORNERS[turn % 3] + rng.normal(0, 0.1, 6))
        if turn == 11:
            ids = [vowel.id for vowel in lexicon.vowels]
    assert [(v.id, v.count, len(v.heard)) for v in lexicon.vowels] == [(key, 8, 8) for key in ids]
    named = lexicon.renamed(f"#{ids[0]}", "i")
    assert rewarded(named, named.by_label["i"].position).by_label["i"].count == 9
    assert named.renamed(f"#{ids[1]}", "i").by_label["i"].count == 16
    assert [vowel.label for vowel in Lexicon().renamed("#1", "a").vowels] == ["#0", "a", "#2"]
    with pytest.raises(LalloError, match="has not learned 'x'"):
        named.renamed("x", "y")


def test_babbling_grows_less_noisy(robot, babbled):
    assert noise_level(robot.lexicon) < 0.7 * noise_level(babbled.lexicon)


def test_the_papers_map_learns_from_being_imitated():
    paper = training.babble(training.newborn("paper"), 20)
    assert len(paper.sound_motor.network.parameters) == 13 * 20 + 21 * 6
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


def test_teach_recognise_and_imitate(lallo):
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


def test_teach_finishes_without_a_bad_recording_and_then_fails(lallo):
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


def test_report_takes_a_taught_robot(lallo, tmp_path):
    assert lallo("report robot")[0] == 0
    page = (tmp_path / "robot" / "report.html").read_text("utf-8")
    assert "can say 5 sounds" in page
    assert page.count("<audio") == len(FIVE)
    (tmp_path / "notes.html").write_text("mine")
    assert "not a report" in lallo("report robot --out notes.html")[0]
