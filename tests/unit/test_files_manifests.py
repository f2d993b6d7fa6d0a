"""A manifest means what it says or is refused, and the spellings of one label are one label."""

import shutil
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lallo.errors import LalloError
from lallo.files.manifest import read_manifest
from lallo.ipa import check_name, normalise
from lallo.records.participant_log import ParticipantLog
from lallo.records.study_file import read_study


def manifest(folder, columns, *rows):
    """Each row is a label and the cells of `columns`, and all are of one file and speaker."""
    lines = [f"file,speaker,label,{columns}", *(f"a.wav,m1,{row}" for row in rows)]
    (folder / "manifest.csv").write_text("\n".join(lines), "utf-8")
    return read_manifest(folder / "manifest.csv")


@pytest.mark.parametrize(
    ("columns", "first", "second"),
    [
        ("start,end", "0.25,0.5", "1,1.75"),
        ("Onset (ms),Offset (ms)", "250,500", "1000,1750"),
        ("tmin,tmax", "0.25,0.5", "1,1.75"),
        ("StartTime,EndTime", "0.25,0.5", "1,1.75"),
        ("Begin Time - ss.msec,End Time - ss.msec", "0.25,0.5", "1,1.75"),
        ("start_s,vowel_end_ms", "0.25,500", "1,1750"),
        ("start_sec,duration_sec", "0.25,0.25", "1,0.75"),
        ("start_s,end_s,start_sample,offset_s", "0.25,0.5,4000,9", "1,1.75,16000,9"),
    ],
)
def test_times_under_other_names_and_units(tmp_path, columns, first, second):
    recordings = manifest(tmp_path, columns, f"i,{first}", f"a,{second}")
    assert [(one.start_s, one.end_s) for one in recordings] == [(0.25, 0.5), (1, 1.75)]


def test_columns_that_only_look_like_times_are_ignored(tmp_path):
    (one,) = manifest(tmp_path, "onset,from,duration_s,f0_start", "a,b,Porto,3.5,120")
    assert (one.start_s, one.end_s, one.extra["onset"]) == (None, None, "b")


@pytest.mark.parametrize(
    ("columns", "rows", "cause"),
    [
        ("start,end", ["a,250,500"], "start has no unit"),
        ("stop", ["a,1"], "stop has no unit"),
        ("start_sample,end_sample", ["a,4000,8000"], "not in seconds"),
        ("start,end", ["a,00:01.5,00:02"], "start is '00:01.5'.*in seconds"),
        ("offset,duration", ["a,0.5,0.2"], "offset may be a start or an end"),
        ("start,onset,end", ["a,0.1,0.2,0.5"], "both start and onset"),
        ("nucleus_start_s,nucleus_end_s", ["a,0.1,0.2"], "nucleus_start_s may or may not"),
        ("start_s,end_s,End (s)", ["a,0.1,0.2,0.3"], "two columns named end_s"),
        ("inicio,fim", ["i,0.2,0.5", "a,1.2,1.5"], "a.wav is labelled both 'a' and 'i'"),
        ("start_s,end_s", ["i,0.2,0.5", "a,0.21,0.5"], "line 3: one sound"),
        ("start_s,end_s", ["i,0.2,0.5", "a,,"], "one sound"),
        ("start_s", ["i,0.2", "a,1.2"], "one sound"),
        ("note", ["b,", "d,"], "one sound"),
        ("note", ["?,"], "line 2: the label '\\?'.*Save it as CSV UTF-8"),
        ("note", ["b?,"], "CSV UTF-8"),
        ("note", ["ɛ".encode().decode("cp1252") + ","], "is 'ɛ', garbled"),
        ("start_s,end_s", ["stop,0,1", "Stop,1,2"], "'Stop' differs from 'stop'"),
        ("start_s,end_s", ["ɛ,0,1", "ε,1,2"], "looks alike"),
        ("start_s,end_s", ["baːba,0,1", "ba:ba,1,2"], "looks alike"),
    ],
)
def test_what_is_ambiguous_is_refused_with_its_cause(tmp_path, columns, rows, cause):
    with pytest.raises(LalloError, match=cause):
        manifest(tmp_path, columns, *rows)


def test_one_recording_may_teach_its_onset_its_vowel_and_its_word(tmp_path):
    rows = ["b,0.2,0.3", "ɑ,0.2,0.3", "ˈɑ,0.2,0.3", "box,0.1,0.6", "i,0.59,0.9"]
    labels = [one.label for one in manifest(tmp_path, "start_s,end_s", *rows)]
    assert labels == ["b", "ɑ", "ɑ", "box", "i"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [('inventory = ["i", "?"]', "Save it as UTF-8"), ('held_out = ["P1, P2"]', "its own quotes")],
)
def test_a_study_file_that_cannot_mean_what_it_says(tmp_path, line, cause):
    (tmp_path / "study.toml").write_text(f'robot = "fresh"\n{line}\n')
    with pytest.raises(LalloError, match=cause):
        read_study(tmp_path / "study.toml")


@pytest.mark.parametrize(
    "spellings",
    [
        ["iː", "i:", "/i:/", "[ˈiː]", "'i:", "\u200bi:\xa0"],
        ["ɑ", "ˈɑ", "ˌɑ"],
        ["ẽː", "e\u0303:"],
        ["gaː", "ˈɡa:"],
        ["tʃ", "t͡ʃ", "ʧ"],
        ["ʔiɣlaːq", "ʔiɣla:q"],
        ["zoom in", "zoom\xa0 in"],
    ],
)
def test_spellings_of_one_label(spellings):
    assert {normalise(typed) for typed in spellings} == {spellings[0]}


def test_other_names_are_left_as_they_are():
    names = "stop Stop: zoom_in go:left 12:30 don't 'em l'eau Maße ε и إغلاق 止まれ #12 ˈ pʰ"
    for name in [*names.split(), "ˈɪnsaɪt", "ɪnˈsaɪt", "می\u200cروم"]:
        assert normalise(name) == name
    check_name("می\u200cروم")


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.text("aɑɡtʃ:ːˈ'/[] _A\u0303\u0361", max_size=7))
def test_normalising_twice_changes_nothing(typed):
    assert normalise(normalise(typed)) == normalise(typed)


def test_a_stored_logs_names_match_their_new_spelling(tmp_path):
    stored = Path(__file__).parents[1] / "stored/format-1/session/participants/man1"
    log = shutil.copytree(stored, tmp_path / "man1") / "log.jsonl"
    log.write_bytes(log.read_bytes().replace(b'"a"', b'"a:"'))
    turns = [entry.turn for entry in ParticipantLog(log.parent).entries if entry.turn]
    names = {name for turn in turns for name in (turn.card, turn.label, turn.name)}
    assert "aː" in names
    assert "a:" not in names
