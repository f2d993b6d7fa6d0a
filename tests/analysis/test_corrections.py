"""The TextGrids here are edited and saved by Praat itself."""

import csv
import json
import shutil

import parselmouth
import pytest
from parselmouth.praat import call

from lallo.errors import LalloError
from lallo.game.history import amended, lesson_kind
from lallo.game.measures import measure
from lallo.records.access import recording
from lallo.records.corrections import correct
from lallo.records.erasure import undo
from lallo.records.export import export
from lallo.records.layout import RECORDER_LOCK
from lallo.records.robots import load_robot, robot_bytes
from lallo.records.study_folder import StudyFolder
from lallo.report.cohorts import cohorts_of

SPEAKER, TARGET, VERDICT, KEY_POINTS, REWARD, EXPORT = range(1, 7)


@pytest.fixture
def exported(study, tmp_path):
    export(StudyFolder(study), tmp_path / "out")
    return tmp_path / "out"


@pytest.fixture
def rewarded(study, exported):
    """A turn that taught the robot a name, its file, and that file open in Praat."""
    turn = next(turn for turn in turns_of(study) if lesson_kind(turn) == "rewarded")
    path = exported / f"man1/man1_{turn.number:05d}.TextGrid"
    return turn, path, parselmouth.read(str(path))


def turns_of(study):
    return amended(StudyFolder(study).log("man1").entries)


def logs_of(study):
    return [path.read_bytes() for path in sorted(study.rglob("log.jsonl"))]


def mark_caregiver(grid, start_s, end_s):
    call(grid, "Remove tier", SPEAKER)
    call(grid, "Insert interval tier", SPEAKER, "speaker")
    call(grid, "Insert boundary", SPEAKER, start_s)
    call(grid, "Insert boundary", SPEAKER, end_s)
    call(grid, "Set interval text", SPEAKER, 2, "Caregiver ")


@pytest.mark.parametrize("form", ["TEXT", "SHORT_TEXT", "BINARY"])
def test_saving_again_changes_nothing(study, exported, form):
    before = logs_of(study)
    for path in exported.rglob("*.TextGrid"):
        parselmouth.read(str(path)).save(str(path), form)
    (exported / "man1/._man1_00000.TextGrid").write_bytes(b"\0\5\26\7")  # macOS leaves these
    done = correct(study, [exported])
    assert (done.files, done.changes, done.notes) == (10, [], [])
    assert logs_of(study) == before


@pytest.mark.parametrize("form", ["TEXT", "SHORT_TEXT"])
def test_a_new_target_in_utf16_reaches_the_robot_once(study, exported, rewarded, form):
    turn, path, grid = rewarded
    call(grid, "Set interval text", TARGET, 1, "/ɛ/")
    grid.save(str(path), form)
    assert path.read_bytes().startswith(b"\xfe\xff")
    assert len(correct(study, [exported]).changes) == 1
    assert turns_of(study)[turn.number].name == "ɛ"
    assert "ɛ" in [phoneme.name for phoneme in load_robot(study / "robot").phonemes]
    assert correct(study, [path]).changes == []


def test_rejecting_a_turn_leaves_the_robot_that_never_had_it(study, rewarded, tmp_path):
    turn, path, grid = rewarded
    twin = shutil.copytree(study, tmp_path / "twin")
    before = robot_bytes(load_robot(study / "robot"))
    call(grid, "Set interval text", VERDICT, 1, "Rejected")
    grid.save(str(path))
    correct(study, [path])
    undo(twin, "man1", turn.number)
    after = robot_bytes(load_robot(study / "robot"))
    assert after == robot_bytes(load_robot(twin / "robot")) != before


def test_moved_boundaries_are_imported_and_exported_again(study, rewarded, tmp_path):
    turn, path, grid = rewarded
    span_s = turn.reply.start_s + 0.04, turn.reply.end_s - 0.04
    mark_caregiver(grid, *span_s)
    grid.save(str(path))
    correct(study, [path])
    export(StudyFolder(study), tmp_path / "again")
    with (tmp_path / "again/turns.csv").open(encoding="utf-8-sig") as file:
        (row,) = [row for row in csv.DictReader(file) if row["realigned"] == "1"]
    assert (float(row["reply_start_s"]), float(row["reply_end_s"])) == pytest.approx(span_s)
    assert correct(study, [tmp_path / "again", path]).changes == []


@pytest.mark.parametrize("is_stored", [True, False], ids=["with measures", "in a line without"])
def test_the_chart_and_the_export_have_the_corrected_formants(study, rewarded, tmp_path, is_stored):
    turn, path, grid = rewarded
    span_s = turn.reply.start_s, (turn.reply.start_s + turn.reply.end_s) / 2
    mark_caregiver(grid, *span_s)
    grid.save(str(path))
    correct(study, [path])
    if not is_stored:
        log = study / "participants/man1/log.jsonl"
        *lines, last = log.read_text("utf-8").splitlines()
        entry = json.loads(last)
        del entry["correction"]["measures"], entry["correction"]["source"]
        log.write_text("\n".join([*lines, json.dumps(entry), ""]), "utf-8")
    folder = StudyFolder(study)
    audio = folder.log("man1").take(turn.number).audio
    expected_hz = measure(audio, *span_s, turn.reply.measures.ceiling_hz).steady_hz
    assert expected_hz != pytest.approx(turn.reply.measures.steady_hz)
    export(folder, tmp_path / "again")
    with (tmp_path / "again/turns.csv").open(encoding="utf-8") as file:
        row = list(csv.DictReader(file))[turn.number]
    assert (float(row["f1_hz"]), float(row["f2_hz"])) == pytest.approx(expected_hz)
    charted = next(t for t in cohorts_of(folder)[0].vowels if t.number == turn.number)
    assert charted.reply.measures.steady_hz == pytest.approx(expected_hz)


def retype(path, tier, text):
    grid = parselmouth.read(str(path))
    call(grid, "Set interval text", tier, 1, text)
    grid.save(str(path))


@pytest.fixture(params=["two exports", "copies of one", "with no export tier"])
def two_files(request, study, exported, rewarded, tmp_path):
    """The same turn in the hands of two annotators."""
    _, path, _ = rewarded
    if request.param == "copies of one":
        shutil.copytree(exported, tmp_path / "second")
    else:
        export(StudyFolder(study), tmp_path / "second")
    files = path, tmp_path / "second" / path.relative_to(exported)
    for file in files if request.param == "with no export tier" else ():
        grid = parselmouth.read(str(file))
        call(grid, "Remove tier", EXPORT)
        grid.save(str(file))
    return files


def test_an_unedited_file_takes_nothing_back_and_edits_add_up(study, rewarded, two_files):
    number, (mine, yours) = rewarded[0].number, two_files
    retype(mine, TARGET, "y")
    correct(study, [mine])
    done = correct(study, [yours])
    assert (done.changes, turns_of(study)[number].name) == ([], "y")
    assert "newer changes, which stay" in done.notes[0]
    retype(yours, VERDICT, "unsure")
    for files in ([yours], [mine], [yours, mine]):
        correct(study, files)
        turn = turns_of(study)[number]
        assert (turn.name, turn.verdict.outcome) == ("y", "unsure")


def test_a_conflict_is_named_before_anything_changes(study, two_files):
    mine, yours = two_files
    retype(mine, TARGET, "y")
    retype(yours, TARGET, "ø")
    for imported in ([], [mine]):
        correct(study, imported)
        before = logs_of(study)
        with pytest.raises(LalloError, match=r"second.*conflicts.*\[ø\].*\[y\]"):
            correct(study, [mine, yours])
        assert logs_of(study) == before


def test_an_emptied_target_is_shown_and_can_be_typed_back(study, rewarded, two_files, lallo):
    turn, path, before = rewarded[0], two_files[0], robot_bytes(load_robot(study / "robot"))
    retype(path, TARGET, "")
    assert f"the target [{turn.name}] is now an empty target" in lallo("correct", study, path)
    assert turns_of(study)[turn.number].name == ""
    retype(path, TARGET, turn.name)
    correct(study, [path])
    assert turns_of(study)[turn.number] == turn
    assert robot_bytes(load_robot(study / "robot")) == before


def test_trigraphs_and_added_tiers_change_nothing(study, rewarded, tmp_path):
    turn, path, _ = rewarded
    retype(path, TARGET, "\\ef")
    correct(study, [path])
    assert turns_of(study)[turn.number].name == "ɛ"
    export(StudyFolder(study), tmp_path / "again")
    path = tmp_path / "again/man1" / path.name
    grid = parselmouth.read(str(path))
    call(grid, "Convert to backslash trigraphs")
    for _ in range(2):
        call(grid, "Insert interval tier", 1, "notes")
    grid.save(str(path))
    assert b"\\ef" in path.read_bytes()
    done = correct(study, [path])
    assert (done.changes, done.notes) == ([], [])


MISTAKES = {
    "is not a verdict": lambda g, t: call(g, "Set interval text", VERDICT, 1, "fine"),
    "reward cannot be corrected": lambda g, t: call(g, "Set interval text", REWARD, 1, "no"),
    "no target tier": lambda g, t: call(g, "Remove tier", TARGET),
    "two tiers named": lambda g, t: call(g, "Duplicate tier", VERDICT, 1, "verdict"),
    "2 intervals named caregiver": lambda g, t: call(g, "Set interval text", 1, 1, "caregiver"),
    "is not a speaker": lambda g, t: call(g, "Set interval text", SPEAKER, 1, "mum"),
    "up to 40 characters": lambda g, t: call(g, "Set interval text", TARGET, 1, "a" * 41),
    "exported from this study": lambda g, t: call(g, "Extend time", 1.0, "End"),
    "into the robot's voice": lambda g, t: mark_caregiver(g, t.reply.start_s, t.robot_end_s - 0.05),
    "no vowel": lambda g, t: mark_caregiver(g, 0.01, 0.1),
}


@pytest.mark.parametrize("message", MISTAKES)
def test_a_mistake_is_named_and_nothing_is_imported(study, exported, rewarded, message):
    turn, path, grid = rewarded
    good = exported / "woman1/woman1_00000.TextGrid"
    other = parselmouth.read(str(good))
    call(other, "Set interval text", TARGET, 1, "y")
    other.save(str(good))
    MISTAKES[message](grid, turn)
    grid.save(str(path))
    before = logs_of(study)
    with pytest.raises(LalloError, match=f"{path.name}: .*{message}"):
        correct(study, [good, path])
    assert logs_of(study) == before


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("man1_00000.TextGrid", b"", "Praat cannot read"),
        ("man1_00000.TextGrid", b'File type = "ooTextFile"\nObject class = "TextGrid"\n', "cannot"),
        ("man1_00000.TextGrid", b" " * 2**21, "over 1 MB"),
        ("man1_00099.TextGrid", b"", "no recording 99"),
        ("P07_00000.TextGrid", b"", "no participant 'P07'"),
        ("corrected.TextGrid", b"", "tells no turn"),
        ("notes.txt", b"", "no TextGrid at"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_is_no_turns_textgrid_is_refused(study, tmp_path, name, content, message):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / name).write_bytes(content)
    with pytest.raises(LalloError, match=message):
        correct(study, [tmp_path / "in"])


def test_edits_that_cannot_be_imported_are_mentioned(study, exported, rewarded):
    _, path, grid = rewarded
    call(grid, "Remove point", KEY_POINTS, 1)
    grid.save(str(path))
    undo(study, "woman1", 1)
    key_points, undone = correct(study, [exported]).notes
    assert "key points" in key_points
    assert "woman1_00001.TextGrid is left out" in undone


def test_nothing_is_imported_during_a_session(study, exported):
    with recording(study, RECORDER_LOCK), pytest.raises(LalloError, match="a session is running"):
        correct(study, [exported])
