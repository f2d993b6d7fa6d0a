"""A study whose cards are words, said by a recorded or a simulated person."""

from lallo import api
from lallo.experiments.imitation import free_play, material
from lallo.files.audio import read_audio, write_wav
from lallo.files.table_output import write_table
from lallo.game.history import played
from lallo.records.erasure import undo
from lallo.records.replay import replay
from lallo.records.study_folder import StudyFolder
from lallo.report.session_report import write_report
from lallo.sim.acts import read_acts
from lallo.sim.word_matcher import WordMatcher

CARDS = ["sent", "look", "pig"]
BLOCKS = [{"games": ["imitate_caregiver"], "turns": 3}, {"games": ["test"], "turns": 3}]


def test_word_cards_are_said_back_learned_replayed_and_undone(data, tmp_path, playing, monkeypatch):
    takes = {(one.speaker, one.label): one.file for one in material.recordings("rhyme-words")}
    for card in CARDS:
        write_wav(tmp_path / f"{card}.wav", free_play.trimmed(read_audio(takes["M3", card])))
    manifest, out = tmp_path / "words.csv", tmp_path / "study"
    write_table(manifest, ("file", "speaker", "label"), [(f"{c}.wav", "man1", c) for c in CARDS])
    answers = iter([[], CARDS, CARDS, CARDS])  # the very first try is refused
    monkeypatch.setattr(WordMatcher, "near_words", lambda *_: next(answers))
    design = {"inventory": CARDS, "block": BLOCKS}
    with playing(out, design=design, manifests=[manifest], fps=0) as world:
        assert world.finish()

    folder = StudyFolder(out)
    turns, first = played(folder.log("man1").entries), folder.log("man1").take(0)
    assert [turn.label for turn in turns[3:]] == [turn.card for turn in turns[3:]]
    assert len(turns) == 6
    assert len(first.said[1]) > 1.1 * len(first.said[0])
    robot = api.load_robot(out / "robot")
    assert (sorted(robot.lexicon.words), set(robot.lexicon.kinds)) == (sorted(CARDS), {"word"})
    assert [decision for decision in replay(folder) if not decision.same] == []
    write_report(folder, tmp_path / "report.html")
    assert "can now say 3 words (look, pig, sent)" in (tmp_path / "report.html").read_text()
    undo(out, turn=0)
    assert turns[0].card not in api.load_robot(out / "robot").lexicon.names


def test_a_simulated_caregiver_reads_words_and_a_wrong_one_is_not_learned(tmp_path, playing):
    blocks = [{"games": ["imitate_caregiver"], "turns": 8}]
    design = {"inventory": ["water", "stop"], "order": "listed", "block": blocks}
    out, truth = tmp_path / "study", tmp_path / "truth.jsonl"
    with playing(out, design=design, fps=0, habits=["wrong_vowel"], truth_logs=[truth]) as world:
        assert world.run(lambda: world.monitor.progress.turns == 4, 100)
        world.nodes["icub_sim"]._visit.caregiver._awkward = 0.5
        assert world.finish()

    folder = StudyFolder(out)
    turns = played(folder.log("man1").entries)
    wrong = {act.turn for act in read_acts(truth) if act.kind == "reply" and not act.faithful}
    assert wrong
    assert wrong == {t.number for t in turns if t.verdict.reason == "another card's word"}
    assert {turn.number for turn in turns if turn.reward != "yes"} == wrong
    assert [decision for decision in replay(folder) if not decision.same] == []
