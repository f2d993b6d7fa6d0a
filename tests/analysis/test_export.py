import csv
import json
import os
from pathlib import Path

import numpy as np
import parselmouth
import pytest
import soundfile
from parselmouth.praat import call

from lallo.errors import LalloError
from lallo.game.history import Correction, LogEntry, played
from lallo.records.erasure import forget, undo
from lallo.records.export import export
from lallo.records.study_folder import StudyFolder


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_praat_opens_every_textgrid_and_finds_the_vowel_where_it_is_marked(study, tmp_path):
    export(StudyFolder(study), tmp_path / "out")
    rows = [row for row in rows_of(tmp_path / "out/turns.csv") if row["wav"]]
    assert len(rows) == 10
    marked = 0
    for row in rows:
        wav = tmp_path / "out" / row["wav"]
        sound, grid = (
            parselmouth.Sound(str(wav)),
            parselmouth.read(str(wav.with_suffix(".TextGrid"))),
        )
        names = [call(grid, "Get tier name", tier) for tier in range(1, 6)]
        assert names == ["speaker", "target", "verdict", "key points", "reward"]
        assert grid.xmax == pytest.approx(sound.xmax)
        assert call(grid, "Get label of interval", 3, 1) == f"{row['verdict']}: {row['reason']}"
        if row["game"] != "babble" and row["verdict"] == "accepted":
            middle_s = call(grid, "Get time of point", 4, 2)
            interval = call(grid, "Get interval at time", 1, middle_s)
            assert call(grid, "Get label of interval", 1, interval) == "caregiver"
            pitch_hz = sound.to_pitch().get_value_at_time(middle_s)
            assert pitch_hz == pytest.approx(float(row["f0_hz"]), rel=0.15)
            marked += 1
    assert marked >= 6


def test_the_wavs_are_the_recorded_samples(study, tmp_path):
    export(StudyFolder(study), tmp_path / "out")
    recorded = soundfile.read(study / "participants/man1/turns/00001.wav", dtype="int16")[0]
    exported = soundfile.read(tmp_path / "out/man1/man1_00001.wav", dtype="int16")[0]
    assert np.array_equal(recorded, exported)


def test_every_turn_has_a_row_and_every_column_a_meaning(study, tmp_path):
    undo(study, "man1", 1)
    export(StudyFolder(study), tmp_path / "out")
    rows = rows_of(tmp_path / "out/turns.csv")
    assert [row["participant"] for row in rows] == ["man1"] * 8 + ["woman1"] * 2 + ["man2"] * 2
    undone = [(row["turn"], row["wav"], row["lesson"]) for row in rows if row["undone"] == "1"]
    assert undone == [("1", "", "")]
    assert {row["people"] for row in rows} == {"simulated"}
    dictionary = rows_of(tmp_path / "out/dictionary.csv")
    assert [entry["column"] for entry in dictionary] == list(rows[0])
    assert all(entry["meaning"] for entry in dictionary)
    manual = (Path(__file__).parents[2] / "docs/records.md").read_text("utf-8")
    assert all("| `{column}` | {unit} | {meaning} |".format(**row) in manual for row in dictionary)


def test_no_sound_leaves_without_consent_to_audio(study, tmp_path):
    export(StudyFolder(study), tmp_path / "out")
    assert not (tmp_path / "out/man2").exists()
    rows = [row for row in rows_of(tmp_path / "out/turns.csv") if row["participant"] == "man2"]
    assert all(row["f1_hz"] and not row["wav"] and not row["lesson"] for row in rows)


def test_a_sharing_export_has_no_trace_of_those_who_did_not_consent(study, tmp_path):
    out = tmp_path / "out"
    assert export(StudyFolder(study), out, sharing=True).left_out == ("woman1",)
    files = [path for path in out.rglob("*") if path.is_file()]
    assert not any("woman1" in str(path) or b"woman1" in path.read_bytes() for path in files)
    assert list(json.loads((out / "manifest.json").read_bytes())["participants"]) == [
        "man1",
        "man2",
    ]
    assert forget(study, "woman1").exports == ()
    assert forget(study, "man2").exports == (str(out.resolve()),)


def test_a_typed_name_stays_text_in_the_table_and_the_textgrid(study, tmp_path):
    name = '=1+1,"ɛ"'
    folder = StudyFolder(study)
    turn = played(folder.log("man1").entries)[0]
    fix = Correction(0, turn.reply.start_s, turn.reply.end_s, turn.verdict, name)
    folder.log("man1").append(LogEntry(folder.next_serial, correction=fix))
    export(folder, tmp_path / "out")
    assert rows_of(tmp_path / "out/turns.csv")[0]["name"] == f"'{name}"
    grid = parselmouth.read(str(tmp_path / "out/man1/man1_00000.TextGrid"))
    assert call(grid, "Get label of interval", 2, 1) == name


def test_an_export_is_refused_inside_the_study_or_over_other_files(study, tmp_path):
    folder = StudyFolder(study)
    (tmp_path / "link").symlink_to(study)
    for inside in (study, study / "export", tmp_path / "link/export"):
        with pytest.raises(LalloError, match="inside the study folder"):
            export(folder, inside)
    (tmp_path / "used").mkdir()
    (tmp_path / "used/man1_00000.TextGrid").write_text("a day's work")
    with pytest.raises(LalloError, match="not an empty folder"):
        export(folder, tmp_path / "used")
    assert not list(study.rglob("export*"))


@pytest.mark.parametrize("size", [0, 30, 1001])
def test_a_damaged_recording_is_named_and_the_rest_is_exported(study, tmp_path, size):
    os.truncate(study / "participants/man1/turns/00002.wav", size)
    done = export(StudyFolder(study), tmp_path / "out")
    assert (done.turns, done.recordings) == (12, 9)
    assert len(done.problems) == 1
    assert "00002.wav" in done.problems[0]
