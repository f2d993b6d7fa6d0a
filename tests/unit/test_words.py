"""Words learned from one take, and recognised by their motor tracks."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from lallo import api, ipa
from lallo.arrays import RATE_HZ
from lallo.cli import teach
from lallo.errors import LalloError
from lallo.experiments import words
from lallo.experiments.imitation import free_play, material
from lallo.experiments.recognisers import PocketSphinx, presented
from lallo.experiments.vowels.corpus import VowelCorpus
from lallo.files.audio import read_audio, write_wav
from lallo.files.table_output import write_table
from lallo.learning.lexicon import MOST_TAKES, Lexicon
from lallo.learning.prompts import prompt
from lallo.learning.saying_back import hear_track, imitate
from lallo.learning.token import Token
from lallo.learning.training import learn, rename
from lallo.learning.warping import Templates
from lallo.sim.people import person
from lallo.sim.speech import speak
from lallo.teaching import recordings

TAUGHT = ("yes", "stop", "left", "right", "down")


def write_manifest(path, rows, columns=("file", "speaker", "label")):
    write_table(path, columns, rows)
    return [path]


def by_speaker():
    takes = {}
    for one in material.recordings("commands-en"):
        takes.setdefault(one.speaker, {})[one.label] = one.file
    return [files for _, files in sorted(takes.items()) if set(TAUGHT) <= set(files)]


@pytest.fixture(scope="module")
def robot(data, tmp_path_factory):
    """Three people taught it five words."""
    folder = tmp_path_factory.mktemp("words")
    api.save_robot(api.load_robot(), folder)
    rows = [(files[w], n, w) for n, files in enumerate(by_speaker()[:3]) for w in TAUGHT]
    teach.main(write_manifest(folder / "words.csv", rows), folder, robot=folder)
    return api.load_robot(folder)


def counts(lexicon):
    return {entry.label: entry.count for entry in lexicon.entries}


def unit(rows):
    return (rows / np.linalg.norm(rows, axis=1, keepdims=True)).astype("f")


def plain_warping(one, other):
    step = 1 - one @ other.T
    total = np.full(np.add(step.shape, 1), np.inf)
    total[0, 0] = 0
    for i, j in np.ndindex(step.shape):
        before = min(total[i, j + 1], total[i + 1, j], total[i, j] + step[i, j])
        total[i + 1, j + 1] = before + step[i, j]
    return total[-1, -1] / sum(step.shape)


@pytest.mark.parametrize("seed", range(5))
def test_warping_many_at_once_agrees_with_the_textbook_and_finds_a_planted_one(seed):
    rng = np.random.default_rng(seed)
    heard, *sequences = (unit(rng.normal(size=(n, 8))) for n in rng.integers(1, 25, 6))
    templates = Templates(sequences)
    expected = [plain_warping(heard, one) for one in sequences]
    assert templates.distances(heard) == pytest.approx(expected, abs=1e-4)
    spans, _ = templates.best_spans(np.vstack([heard, sequences[2], heard]))
    assert spans[2].tolist() == [len(heard), len(heard) + len(sequences[2])]


def test_strangers_words_are_named(robot):
    assert counts(robot.lexicon) == dict.fromkeys(TAUGHT, 3)
    right = [api.hear(robot, files[w]).label == w for files in by_speaker()[3:15] for w in TAUGHT]
    assert np.mean(right) >= 0.88


def test_an_untaught_word_or_silence_is_not_taken_for_a_taught_one(robot):
    others = [r for r in material.recordings("commands-en") if r.extra["vocabulary"] == "extra"]
    assert np.mean([api.hear(robot, one.file).confidence > 0.5 for one in others[::12]]) <= 0.15
    hiss = np.random.default_rng(0).normal(0, 1e-3, RATE_HZ)
    assert api.hear(robot, hiss, RATE_HZ).label == ""


def test_arabic_words_from_one_caregiver(data):
    robot = api.load_robot()
    takes = words.takes_of(robot, "commands-ar", "reporting", every=3)
    found = {name: value for name, value, _ in words.scores(robot, takes, 1, 2)}
    assert found["right by the motor track, %"] >= max(
        80, found["right by acoustic features, %"] + 5
    )


def test_recognition_is_motor(robot):
    """With the maps left alone, a word's answers go wherever its stored tracks are moved."""
    moved = Lexicon()
    tracks = {word.label: word.said[-1] for word in robot.lexicon.entries}
    for name, other in zip(TAUGHT, np.roll(TAUGHT, 1), strict=True):
        moved = moved.stored("word", name, tracks[other], tracks[other])
    yes = by_speaker()[2]["yes"]
    assert api.hear(robot, yes).label == "yes"
    assert api.hear(replace(robot, lexicon=moved), yes).label == "stop"


def test_taught_words_are_found_within_running_speech(robot):
    others = [r.file for r in material.recordings("commands-en") if r.label in ("happy", "three")]
    hits = 0
    for files in by_speaker()[3:23]:
        clips = [free_play.trimmed(read_audio(f)) for f in (others[0], files["stop"], others[-1])]
        audio = np.pad(np.concatenate([clip / np.abs(clip).max() for clip in clips]), 8000)
        middle_s = 0.5 + (len(clips[0]) + len(clips[1]) / 2) / RATE_HZ
        hits += any(
            one.percept.label == "stop" and one.start_s < middle_s < one.end_s < middle_s + 0.6
            for one in api.hear_each(robot, audio, RATE_HZ)
        )
    assert hits >= 15


def test_it_says_its_words_and_refuses_others(robot):
    judge, rng = PocketSphinx(), np.random.default_rng(0)
    heard = [judge.choice(presented(api.say(w, robot).audio, rng), TAUGHT) for w in TAUGHT]
    assert sum(np.equal(heard, TAUGHT)) >= 4
    alone = [api.say(word, robot).trajectory.duration_s for word in ("yes", "stop")]
    assert api.say("yes, stop", robot).trajectory.duration_s == pytest.approx(sum(alone) + 0.1)
    with pytest.raises(LalloError, match="Or these words: yes stop"):
        api.say("stopping", robot)


def test_a_word_keeps_its_newest_takes(robot):
    lexicon, before = robot.lexicon, robot.lexicon.by_label
    track = before["stop"].said[0]
    for _ in range(MOST_TAKES["word"]):
        lexicon = lexicon.stored("word", "yes", track, track)
    assert counts(lexicon) == counts(robot.lexicon) | {"yes": MOST_TAKES["word"]}
    assert all(np.array_equal(t.controls, track.controls) for t in lexicon.by_label["yes"].heard)
    assert np.array_equal(
        lexicon.by_label["down"].said[2].controls, before["down"].said[2].controls
    )


def test_a_robot_with_vowels_and_words_tells_them_apart(robot):
    corpus = VowelCorpus("reporting", 0)
    both = recordings.teach(robot, corpus.tokens(corpus.draws[0]), np.random.default_rng(0))[0]
    assert np.mean([api.hear(both, r.file).label == r.label for r, _ in corpus.nine[::7]]) >= 0.85
    right = [api.hear(both, files[w]).label == w for files in by_speaker()[3:11] for w in TAUGHT]
    assert np.mean(right) >= 0.75


def test_unnamed_words_are_grouped_and_being_imitated_adds_a_take(babbled):
    rng = np.random.default_rng(0)

    def lesson(word, speaker):
        audio = np.pad(speak(person(speaker), word, rng).audio, 4000)
        token = Token.whole(speaker, "", audio)
        return token.rewarding(imitate(babbled, hear_track(babbled, token.utterance)))

    pairs = [("dumi", "man1"), ("gaba", "man1"), ("dumi", "man1"), ("gaba", "man2")]
    robot = learn(babbled, [lesson(*pair) for pair in pairs])
    assert counts(robot.lexicon) == {"#3": 2, "#4": 2}
    said = prompt(robot, np.random.default_rng(0), "#4")
    robot = learn(robot, [replace(lesson("gaba", "woman2"), kind="imitated", said=said)])
    assert [(word.count, len(word.imitated)) for word in robot.lexicon.entries] == [(2, 0), (2, 1)]


def test_teach_says_what_it_took_each_label_for(babbled, tmp_path, capsys):
    def taught(names):
        rows = []
        for sounds, label in names.items():
            spoken = speak(person("man1"), tuple(sounds), np.random.default_rng(0))
            write_wav(tmp_path / f"{sounds}.wav", np.pad(spoken.audio, 4000))
            rows.append((f"{sounds}.wav", "man1", label))
        manifests = write_manifest(tmp_path / "list.csv", rows)
        teach.main(manifests, tmp_path / "out", robot=tmp_path / "start")
        return capsys.readouterr().err

    api.save_robot(babbled, tmp_path / "start")
    assert "Vowels: iy, ah." in taught({"i": "iy", "a": "ah"})
    assert "Vowels: i.\nWords: ba, zoom_in." in taught({"i": "i", "ba": "ba", "dumi": "zoom_in"})
    assert "Consonants before a vowel: bʰ." in taught({"ba": "bʰ"})
    with pytest.raises(LalloError, match="in IPA"):
        taught({"a": "B"})


def test_a_label_keeps_one_kind_and_no_reward_is_lost(robot, tmp_path):
    nine = next(one for one in material.recordings("commands-en") if one.label == "nine")
    token = Token.whole("", "nine", read_audio(nine.file))
    lesson = token.rewarding(imitate(robot, hear_track(robot, token.utterance)))
    assert learn(robot, [lesson]).lexicon.by_label["nine"].kind == "word"

    rows = [(by_speaker()[0]["stop"], "ana", "halt", 0.01, 0.98)]
    for (vowel, name), who in product((("i", "iy"), ("a", "ha")), ("man1", "man2", "woman1")):
        audio = speak(person(who), vowel, np.random.default_rng(0)).audio
        write_wav(tmp_path / f"{who}{vowel}.wav", np.pad(audio, 4000))
        rows.append((f"{who}{vowel}.wav", who, name, 0.27, 0.23 + len(audio) / RATE_HZ))
    columns = ("file", "speaker", "label", "start_s", "end_s")
    taught = api.teach(robot, *write_manifest(tmp_path / "list.csv", rows, columns))
    taught = api.teach_sound(taught, "iy", tmp_path / "man1i.wav")
    kinds = [(entry.label, entry.kind, entry.count) for entry in taught.lexicon.entries[5:]]
    assert kinds == [("iy", "vowel", 4), ("ha", "vowel", 3), ("halt", "word", 1)]
    with pytest.raises(LalloError, match="cannot be merged"):
        rename(taught, "stop", "iy")


def test_cards_that_are_words():
    assert all(map(ipa.is_word, ["ball", "stop", "zoom_in", "am", "ʃa", "Mama", "bom dia"]))
    assert all(map(ipa.is_word, ["one", "see", "you", "mãe", "papai", "ai"]))
    assert not any(map(ipa.is_word, ["", "a", "ɐ̃", "iː", "b", "baba", "ba-ba", "ŋɛ"]))
