import csv
import io
from dataclasses import replace

import numpy as np
import pytest

from lallo import api
from lallo.cli import recognise as recognise_command
from lallo.cli import teach as teach_command
from lallo.experiments.audiovisual import QUIET_DB, film, in_noise, longest_sound
from lallo.experiments.consonants import consonants_of, sense
from lallo.experiments.rehearsal import rehearsal
from lallo.experiments.vowels.corpus import VowelCorpus
from lallo.experiments.vowels.voices import ALTERATIONS
from lallo.files.audio import write_wav
from lallo.files.manifest import read_manifest
from lallo.files.tokens import read_tokens
from lallo.game.history import amended
from lallo.game.study import Block, Study, Timing
from lallo.learning import prompts, training
from lallo.learning.saying_back import hear_track, imitate, with_lips
from lallo.learning.token import Token
from lallo.nodes.running import run_session
from lallo.records.robots import load_robot, robot_bytes, robot_from_bytes, save_robot
from lallo.records.study_folder import StudyFolder
from lallo.sim.listener import Listener
from lallo.sim.people import people, person
from lallo.sim.speech import speak
from lallo.teaching.recordings import teach
from lallo.teaching.stand_in import seen_consonants
from lallo.voice.synthesizer import synthesize

CAREGIVER = person("man1")
FIRST_WORDS = ("baba", "dada", "gaga", "mama")
NEW_WORDS = ("bada", "dama", "gaba", "mama", "a", "i")


@pytest.fixture(scope="module")
def session(babbled, tmp_path_factory):
    """The turns of a live session, through every module, and the robot that it leaves."""
    out = tmp_path_factory.mktemp("words") / "study"
    blocks = (
        Block(games=("imitate_caregiver",), turns=2, cards=("a", "i")),
        Block(games=("imitate_caregiver",), turns=8, cards=FIRST_WORDS),
        Block(games=("imitate_robot",), turns=3),
        Block(games=("test",), turns=len(NEW_WORDS), cards=NEW_WORDS),
    )
    study = Study(robot="accumulates", senses="audio", timing=Timing(room_s=0), block=blocks)
    StudyFolder.create(out, study, babbled)
    assert run_session(rehearsal(out, [CAREGIVER.name], fps=0), "virtual", [CAREGIVER.name])
    return amended(StudyFolder(out).log(CAREGIVER.name).entries), load_robot(out / "robot")


@pytest.fixture
def robot(session):
    return session[1]


def token(word, seed=0):
    rng = np.random.default_rng(seed)
    audio = in_noise(speak(CAREGIVER, word, rng), QUIET_DB, rng)
    sound = longest_sound(audio)
    return Token(CAREGIVER.name, word, audio, sound.start_s, sound.end_s)


def as_rewarded(said):
    """The simulated caregiver cannot hear a stop's voicing, and so rewards either."""
    return "".join(seen_consonants(said)).translate(str.maketrans("ptk", "bdg"))


def listen(robot, said):
    return Listener().hear(np.pad(synthesize(said, robot.voice), 800))


def test_a_live_session_teaches_first_words(session):
    turns, robot = session
    assert {turn.name for turn in turns if turn.reward == "yes"} >= set(FIRST_WORDS)
    tests = [turn for turn in turns if turn.game == "test"]
    assert sum(turn.label == turn.card for turn in tests) >= len(NEW_WORDS) - 1
    for consonant in "bdgm":
        assert as_rewarded(api.say(consonant + "a", robot).trajectory) == consonant


def test_a_word_is_said_back_in_the_caregivers_time(robot):
    rng = np.random.default_rng(1)
    for duration_s in (0.6, 1.1):
        sound = longest_sound(in_noise(speak(CAREGIVER, "dama", rng, duration_s), QUIET_DB, rng))
        said = imitate(robot, hear_track(robot, sound))
        assert listen(robot, said).passes_for("dama")
        assert said.duration_s == pytest.approx(duration_s, abs=0.12)


def test_prompts_offer_learned_consonants(robot):
    rng = np.random.default_rng(2)
    assert listen(robot, prompts.prompt(robot, rng, "g")).passes_for("gaga")
    assert listen(robot, prompts.prompt(robot, rng, "ba-da")).passes_for("bada")
    offered = {as_rewarded(prompts.prompt(robot, rng)) for _ in range(60)}
    assert offered == {"", "bb", "dd", "gg", "mm"}


def test_refusals_lead_the_papers_robot_to_other_closures():
    robot, rng = training.babble(training.newborn("paper"), 30), np.random.default_rng(3)
    heard = hear_track(robot, token("dada").utterance)
    tried = [seen_consonants(imitate(robot, heard, n, rng)) for n in range(1, 40)]
    assert {"b", "d", "g"} <= {one for word in tried for one in word}


def test_a_lesson_is_deterministic_and_survives_saving(robot):
    lesson = token("bibi").rewarding(api.say("bibi", robot).trajectory)
    taught = robot_bytes(training.learn(robot, [lesson]))
    assert taught == robot_bytes(training.learn(robot_from_bytes(robot_bytes(robot)), [lesson]))
    counts = [one.lexicon.by_label["b"].count for one in (robot, robot_from_bytes(taught))]
    assert counts[1] == counts[0] + 2
    assert len(taught) < 1 << 20


def test_a_reward_that_does_not_fit_the_spelling_stores_no_phoneme(robot):
    for said, name in (("a", "baba"), ("ba", "baba"), ("a", "b")):
        lesson = token("baba").rewarding(api.say(said, robot).trajectory)
        taught = training.learn(robot, [replace(lesson, name=name)])
        assert set(taught.lexicon.kinds[len(robot.lexicon.kinds) :]) <= {"word"}


def test_a_word_names_a_new_vowel_and_a_consonant_can_be_renamed(robot):
    lesson = token("bubu")
    said = imitate(robot, hear_track(robot, lesson.utterance))
    taught = training.rename(training.learn(robot, [lesson.rewarding(said)]), "d", "t")
    assert api.hear(taught, token("dudu", 1).audio, 16000).label[1::2] == "uu"
    assert api.hear(taught, token("dada", 1).audio, 16000).label == "tata"


def test_open_lips_overrule_a_heard_b_only_when_vision_weighs_enough(robot):
    rng = np.random.default_rng(4)
    for vowel in "aiai":
        spoken = speak(CAREGIVER, vowel, rng)
        audio, lips = in_noise(spoken, QUIET_DB, rng), film(CAREGIVER, spoken, rng)
        sound = longest_sound(audio)
        one = Token("", vowel, audio, sound.start_s, sound.end_s, lips)
        robot = training.learn(robot, [one.imitating(prompts.prompt(robot, rng, vowel))])
    baba, gaga = (speak(CAREGIVER, w, np.random.default_rng(5)) for w in ("baba", "gaga"))

    def medial(face, weights):
        heard, seen = sense(robot, CAREGIVER, baba, face, rng)
        labels = [
            robot.recogniser.recognise(with_lips(robot, heard, seen, w)).label for w in weights
        ]
        return [consonants_of(label)[-1] for label in labels]

    assert medial(baba, (0.0, 0.9)) == ["b", "b"]
    assert medial(gaga, (0.0, 0.9)) in (["b", "d"], ["b", "g"])


def test_teach_then_recognise_names_just_the_consonant(babbled, tmp_path, capsys):
    rng, rows = np.random.default_rng(6), []
    for index, speaker in enumerate(people(6)):
        for word in ("ba", "bi", "da", "du", "ga", "gu"):
            # The end of an earlier word comes first, as in running speech.
            spoken = speak(speaker, "a" + word, rng)
            cut_s = spoken.segments[1].start_s - 0.06
            file = tmp_path / f"{index}{word}.wav"
            write_wav(file, spoken.audio[round(cut_s * 16000) :])
            vowel = spoken.segments[2]
            rows.append((file, index, word[0], vowel.start_s - cut_s, vowel.end_s - cut_s))
    lines = ["file,speaker,label,start_s,end_s", *(",".join(map(str, row)) for row in rows)]
    (tmp_path / "manifest.csv").write_text("\n".join(lines))
    save_robot(babbled, tmp_path / "robot")
    folder = tmp_path / "robot"
    teach_command.main([tmp_path / "manifest.csv"], folder, speakers="0,1,2", robot=folder)
    capsys.readouterr()
    recognise_command.main(folder, [row[0] for row in rows[18:]])
    labels = [row["label"] for row in csv.DictReader(io.StringIO(capsys.readouterr().out))]
    assert set(labels) == set("bdg")
    assert sum(label == row[2] for label, row in zip(labels, rows[18:], strict=True)) >= 15


def test_real_b_d_g_are_named_in_another_corpus_and_none_is_heard_in_a_held_vowel(babbled, data):
    def listed(corpus):
        return read_manifest(data / "speech" / corpus / "manifest.csv", labels=list("bdg"))

    rng, corpus = np.random.default_rng(0), VowelCorpus("reporting", 0)
    robot = teach(babbled, read_tokens(listed("speechocean-cv")[::12], skip_faint=True), rng)[0]
    assert np.mean([api.hear(robot, r.file).label == r.label for r in listed("mrt-words")]) >= 0.85
    others = read_manifest(data / "speech/commands-en/manifest.csv", labels=["yes", "six", "off"])
    assert np.mean([api.hear(robot, one.file).confidence > 0.5 for one in others[::6]]) <= 0.25
    robot = teach(robot, corpus.tokens(corpus.draws[0]), rng)[0]
    assert api.score(robot, data / "speech/mrt-words/manifest.csv", labels=["g"]).value >= 80
    held = [
        ALTERATIONS["held 0.6 to 1.3 s"](a, (r.start_s, r.end_s), rng) for r, a in corpus.nine[::10]
    ]
    assert np.mean([len(api.hear(robot, audio, 16000).label) == 1 for audio in held]) >= 0.95
