"""Tables and manifests as spreadsheets save them, and batches with a bad file."""

import csv
import unicodedata

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lallo.cli.batch import Batch
from lallo.errors import LalloError
from lallo.files import tables
from lallo.files.manifest import Recording, read_manifest
from lallo.files.table_output import write_table
from lallo.files.tables import read_table


def saved(folder, text):
    path = folder / "table.csv"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


@pytest.mark.parametrize(
    "text",
    [
        "jaw,lip_height\n-1.5,0.25\n2,1e-3\n",
        "\ufeffJaw;LIP HEIGHT\r\n-1,5;0,25\r\n2;1,00E-03\r\n",
        "Positions, day 2,\n,,\nlip-height,jaw,\n0.25,−1.5,\n,,\n\n.001,+2,\n",
        'jaw,note,lip_height\n"-1,5","two\nlines, quoted","0,25"\n2,,"0,001"',
        "sep=;\n jaw ; lip_height \n -1.5 ; 0.25\n2;0.001\n",
        "\tjaw\tlip_height\r0\t-1.5\t0.25\r1\t2\t0.001\r",
    ],
)
def test_numbers_as_spreadsheets_save_them(tmp_path, text):
    columns = ["jaw", "lip_height"]
    values = read_table(saved(tmp_path, text), columns).numbers(columns)
    assert values.tolist() == [[-1.5, 0.25], [2, 0.001]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        ("a,b\n,\n", "no rows"),
        ("a,c\n1,2\n", "no column named b"),
        ("a,b,A\n1,2,3\n", "two columns named a"),
        ("title\na,b\n1,2\n\n3,x\n", "line 5: b is 'x'"),
        ("a,b\n1\n", "line 2: b is empty"),
        ("a,b\n1,nan\n", "line 2: b is 'nan'"),
        ("a,b\n1,1e999\n", "line 2: b is '1e999'"),
        ("a,b\n1,5,2,5\n", "line 2: 4 cells under 2 columns"),
        ("a;b\n1.234;1\n0,5;1\n", "line 3: a is '0,5', but other rows"),
        ('a,b,note\n1,2,"open\n3,4,\n', "line 2.*quotes"),
        ("a,b\n1,2\n".encode("utf-16"), "not UTF-8"),
        ("a,b\n" + "1,2\n" * 11, "limit of 10 rows"),
    ],
)
def test_ambiguous_tables_are_refused_with_the_cause(tmp_path, monkeypatch, text, cause):
    monkeypatch.setattr(tables, "MAX_ROWS", 10)
    with pytest.raises(LalloError, match=cause):
        read_table(saved(tmp_path, text), ["a", "b"]).numbers(["a", "b"])


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.text("=+-@,;\"\n\t a1ɐ'", max_size=6))
def test_text_comes_back_and_is_never_a_formula(tmp_path_factory, text):
    path = tmp_path_factory.mktemp("table") / "out.csv"
    write_table(path, ["name", "value"], [(text, -0.5)])
    with path.open(newline="", encoding="utf-8") as file:
        _, (cell, value) = csv.reader(file)
    assert value == "-0.5"
    assert cell in (text, "'" + text)
    assert not cell.lstrip(" ").startswith(tuple("=+-@\t")) or set(cell[1:]) == {"1"}
    if text == text.strip() and not text.startswith("'"):
        assert read_table(path, ["name"]).rows[0].cells["name"] == text


def test_arrays_and_rows_are_written_alike(capsys):
    values = np.array([[0.1, np.nan], [3600.015, -2]])
    write_table(None, "ab", values)
    write_table(None, "ab", values.tolist())
    assert capsys.readouterr().out == "a,b\n0.1,\n3600.015,-2\n" * 2


def test_a_failed_write_leaves_the_old_file(tmp_path):
    def rows():
        yield [1]
        raise LalloError("stopped")

    path = saved(tmp_path, "old")
    with pytest.raises(LalloError):
        write_table(path, ["a"], rows())
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(
    "written", ["áudio/a.wav", ".\\áudio\\a.wav", "A\u0301udio\\A.WAV", "C:\\study\\áudio\\a.wav"]
)
def test_a_manifest_from_windows_or_macos(tmp_path, written):
    (tmp_path / "áudio").mkdir()
    (tmp_path / "áudio" / "a.wav").touch()
    text = f"File;Speaker;Label;Start (s);Notes\n{written};Inês;/ɡẽ/;0,25;ok\nb.wav;007;a;;\n"
    path = saved(tmp_path, unicodedata.normalize("NFD", text))
    first = Recording(tmp_path / "áudio" / "a.wav", "Inês", "gẽ", 0.25, extra={"notes": "ok"})
    assert read_manifest(path, ["Inês"]) == read_manifest([path], labels=["ɡe\u0303"]) == [first]
    assert read_manifest(path)[1] == Recording(tmp_path / "b.wav", "007", "a", extra={"notes": ""})


@pytest.mark.parametrize(
    ("row", "asked", "cause"),
    [
        ("a.wav,m1,a,,", {"speakers": ["m2"]}, "speaker 'm2'. Choose from: m1"),
        ("a.wav,m1,a,,", {"labels": ["u"]}, "label 'u'. Choose from: a"),
        ("a.wav,m1,,,", {}, "line 2: label is empty"),
        ("a.wav,m1,a,0.5,0.2", {}, "line 2: the vowel runs from 0.5 to 0.2"),
    ],
)
def test_manifest_mistakes(tmp_path, row, asked, cause):
    with pytest.raises(LalloError, match=cause):
        read_manifest(saved(tmp_path, f"file,speaker,label,start_s,end_s\n{row}\n"), **asked)


def test_a_batch_names_the_bad_file_finishes_the_rest_and_fails(tmp_path, capsys):
    good, out = saved(tmp_path, "text"), tmp_path / "out.csv"
    files = [good, tmp_path / "missing", good]
    with pytest.raises(LalloError, match="1 of 3"), Batch() as batch:
        write_table(out, ["content"], batch.map(files, lambda path: [path.read_text()]))
    assert out.read_text() == "content\ntext\ntext\n"
    assert "missing: No such file" in capsys.readouterr().err
