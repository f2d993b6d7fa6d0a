import errno
import json
import os
import shutil

import pytest

from lallo.errors import LalloError
from lallo.game.history import lesson_kind, lesson_of, played
from lallo.game.study import Judging
from lallo.learning import training
from lallo.records.curriculum import Curriculum
from lallo.records.erasure import forget, undo
from lallo.records.opening import Enrolment, open_session
from lallo.records.replay import replay
from lallo.records.robots import load_robot, robot_bytes
from lallo.records.study_folder import StudyFolder


def turns_of(path, participant="man1"):
    return played(StudyFolder(path).log(participant).entries)


def taught_directly(path, keep):
    """The robot that these turns make, without the curriculum or its checkpoints."""
    folder = StudyFolder(path)
    robot = load_robot(folder.start)
    for log in folder.logs.values():
        for turn in played(log.entries):
            if lesson_kind(turn) and keep(turn):
                robot = training.learn(robot, [lesson_of(turn, log.take(turn.number))])
    return robot_bytes(robot)


def stored(path):
    return robot_bytes(load_robot(path / "robot"))


def test_all_three_games_teach(study):
    assert {lesson_kind(turn) for turn in turns_of(study)} >= {"babble", "imitated", "rewarded"}
    assert stored(study) == taught_directly(study, lambda turn: True)


def test_replay_repeats_every_decision_also_after_an_undo(study):
    undo(study, "man1", 0)
    decisions = list(replay(StudyFolder(study)))
    assert {d.decision for d in decisions} == {"trial", "verdict", "label", "imitation", "robot"}
    assert [d for d in decisions if not d.same] == []


def test_replay_notices_other_rules_and_a_tampered_record(study):
    assert not all(d.same for d in replay(StudyFolder(study), Judging(least_snr_db=90)))
    turns = study / "participants" / "man1" / "turns"
    record = played(StudyFolder(study).log("man1").entries)
    rewarded = next(turn for turn in record if turn.reward == "yes" and not turn.practice)
    shutil.copy(turns / "00000.wav", turns / f"{rewarded.number:05}.wav")
    assert not all(d.same for d in replay(StudyFolder(study)))


def test_after_undo_the_robot_never_had_that_turn(study):
    number = next(turn.number for turn in turns_of(study) if lesson_kind(turn) == "rewarded")
    before = stored(study)
    never = taught_directly(study, lambda turn: (turn.participant, turn.number) != ("man1", number))
    undo(study, "man1", number)
    assert stored(study) == never != before
    with pytest.raises(LalloError, match="undone already"):
        undo(study, "man1", number)


def test_after_forget_nothing_of_them_remains(study):
    never = taught_directly(study, lambda turn: turn.participant != "man1")
    (study / "report.html").write_text("<title>man1 · lallo report</title>", "utf-8")
    (study / "participants" / "man1" / "exports.txt").write_text("/somewhere\n")
    assert forget(study, "man1").exports == ("/somewhere",)
    assert stored(study) == never
    for path in study.rglob("*"):
        assert "man1" not in path.parts
        assert path.is_dir() or b'"man1"' not in path.read_bytes()
    assert not (study / "report.html").exists()
    assert all(decision.same for decision in replay(StudyFolder(study)))


@pytest.mark.parametrize("name", ["nobody", "..", "", "MAN1"])
def test_forgetting_an_unknown_person_changes_nothing(study, name):
    before = sorted(study.rglob("*"))
    with pytest.raises(LalloError, match="It has: man1, woman1"):
        forget(study, name)
    assert sorted(study.rglob("*")) == before


def test_with_fresh_robots_nobody_meets_anothers_lessons(tmp_path, playing):
    with playing(tmp_path, ["man1", "child1"], 3, {"robot": "fresh"}) as world:
        assert world.finish()
    own = taught_directly(tmp_path, lambda turn: turn.participant == "child1")
    assert stored(tmp_path / "participants" / "child1") == own


def test_resume_goes_on_after_a_torn_line(study, playing):
    log = study / "participants" / "woman1" / "log.jsonl"
    whole = len(turns_of(study, "woman1"))
    log.write_bytes(log.read_bytes()[:-40])
    assert len(turns_of(study, "woman1")) == whole - 1
    with playing(study, ["woman1"], 10) as world:
        assert world.finish()
    assert [turn.number for turn in turns_of(study, "woman1")] == list(range(10))
    assert stored(study) == taught_directly(study, lambda turn: True)


@pytest.mark.parametrize("writes", range(1, 9))
def test_a_full_disk_stops_the_session_and_damages_nothing(study, playing, monkeypatch, writes):
    left, sync = iter(range(writes)), os.fsync

    def failing(descriptor):
        if next(left, None) is None:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        sync(descriptor)

    with monkeypatch.context() as patch, playing(study, ["woman1"], 10, fps=0) as world:
        patch.setattr(os, "fsync", failing)
        assert world.finish()
        assert "No space left" in world.monitor.cue.note
    with playing(study, ["woman1"], 10, fps=0) as world:
        assert world.finish()
    assert [turn.number for turn in turns_of(study, "woman1")] == list(range(10))
    assert stored(study) == taught_directly(study, lambda turn: True)


@pytest.mark.parametrize(
    ("participant", "consent", "said"),
    [
        ("P01", (), "consent"),
        ("P01", ("features", "voice"), "scope"),
        ("../x", ("features",), "pseudonym"),
    ],
)
def test_nothing_is_written_before_consent(tmp_path, participant, consent, said):
    enrolment = Enrolment(tmp_path / "study", (participant,), consent)
    with pytest.raises(LalloError, match=said), open_session(enrolment):
        pass
    assert list(tmp_path.iterdir()) == []


def test_without_consent_to_audio_no_voice_is_kept_or_learned(study, playing):
    StudyFolder(study).admit("child1", ["features"])
    before = stored(study)
    enrolment = {"consent": ()}
    with playing(study, ["child1"], 3, recorder=enrolment) as world:
        assert world.finish()
    kept = list((study / "participants" / "child1" / "turns").iterdir())
    assert {path.suffix for path in kept} == {".safetensors"}
    assert not any(b"heard" in path.read_bytes() for path in kept)
    assert stored(study) == before


def test_a_running_session_keeps_other_writers_out(study, playing):
    with playing(study, ["woman1"], 10) as world:
        world.run(limit_s=0.1)
        with pytest.raises(LalloError, match="a session is running"):
            undo(study)


def test_a_newer_damaged_or_foreign_study_gets_a_clear_error(study):
    log = study / "participants" / "man1" / "log.jsonl"
    log.write_bytes(b"{" + log.read_bytes())
    with pytest.raises(LalloError, match=r"line 1 of .* is damaged"):
        StudyFolder(study)
    for text, said in (
        (json.dumps({"lallo_session": 99}), "Upgrade"),
        ("{", "damaged"),
        ("{}", "not lallo's"),
    ):
        (study / "study.json").write_text(text)
        with pytest.raises(LalloError, match=said):
            StudyFolder(study)


def test_forget_erases_even_if_the_robot_cannot_be_rebuilt(study):
    number = next(turn.number for turn in turns_of(study, "woman1") if lesson_kind(turn))
    (study / "participants" / "woman1" / "turns" / f"{number:05d}.wav").unlink()
    with pytest.raises(LalloError, match="is erased, but the robot"):
        forget(study, "man1")
    assert not (study / "participants" / "man1").exists()
    undo(study, "woman1", number)
    assert stored(study) == taught_directly(study, lambda turn: turn.number != number)


def test_an_interrupted_undo_is_finished_and_takes_no_second_turn(study, monkeypatch):
    number = max(turn.number for turn in turns_of(study, "woman1") if lesson_kind(turn))
    with monkeypatch.context() as patch:
        patch.setattr("lallo.records.erasure.rebuild", lambda curriculum: None)
        undo(study, "woman1", number)
    assert undo(study).turn == number
    assert stored(study) == taught_directly(
        study, lambda t: (t.participant, t.number) != ("woman1", number)
    )


def test_only_the_utterances_are_kept(tmp_path, playing):
    design = {"block": [{"games": ["imitate_caregiver"], "turns": 1}]}
    with playing(tmp_path, turns=1, design=design, awkward=1, habits=["late"], fps=0) as world:
        assert world.finish()
    log = StudyFolder(tmp_path).log("man1")
    audio, start = log.take(0).audio, round(played(log.entries)[0].reply.start_s * 16_000)
    assert not audio[: start - 8000].any()
    assert audio[start - 4000 : start].any()


def test_damaged_checkpoints_are_learned_anew(study):
    for checkpoint in study.glob("checkpoints/*"):
        os.truncate(checkpoint, 1000)
    last = undo(study)
    kept = taught_directly(study, lambda t: (t.participant, t.number) != ("woman1", last.turn))
    assert stored(study) == kept


def test_replay_notices_another_robot(study):
    last = study / "checkpoints" / Curriculum(StudyFolder(study), "").key
    shutil.copy(study / "start" / "robot.safetensors", last)
    assert [d.decision for d in replay(StudyFolder(study)) if not d.same] == ["robot"]
