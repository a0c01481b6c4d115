"""Formats, frames, test files, patterns and limits."""

import bz2
import gzip
import hashlib
import lzma
import os
import subprocess
import sys
import zipfile
from datetime import date
from decimal import Decimal

import openpyxl
import pandas as pd
import pytest

from reportgen.config.data import DataConfig
from reportgen.data.loading import load_table
from reportgen.errors import InputError
from reportgen.sources import limits
from tests.reading.helpers import cells, contents, days, load, notes

TEXT = "x,y\n1.5,a\n2.5,b\n"
EXPECTED = {"x": [1.5, 2.5], "y": ["a", "b"]}


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize("compress", [bytes, gzip.compress, bz2.compress, lzma.compress])
def test_compressed_text(read, compress):
    data = compress(TEXT.encode())
    table = read(data)
    assert contents(table) == EXPECTED
    assert (table.source.name, table.source.sha256) == ("table.csv", hashlib.sha256(data).hexdigest())


def test_a_zip_must_hold_one_table(tmp_path):
    path = tmp_path / "table.zip"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("table.csv", TEXT)
        archive.writestr("__MACOSX/._table.csv", "")
    assert contents(load(path)) == EXPECTED
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("other.csv", TEXT)
    with pytest.raises(InputError, match="exactly one"):
        load(path)


@pytest.mark.parametrize(
    "data", [gzip.compress(TEXT.encode(), mtime=0)[:-12], b"PK\x03\x04cut", b"\xd0\xcf\x11\xe0cut", b"PAR1\x15cut"]
)
def test_a_damaged_file_is_a_clear_error(read, data):
    with pytest.raises(InputError, match=r"Cannot read table\.csv") as raised:
        read(data)
    assert raised.value.key == "data.path"


@pytest.mark.parametrize("before", [0, 40_000])
@pytest.mark.parametrize(
    ("encoding", "word"),
    [("cp1252", "café"), ("cp1252", "5 € “net”"), ("utf-16", "żółć"), ("utf-8", "żółć"), ("utf-8-sig", "café")],
)
def test_the_encoding_is_found_wherever_the_first_accent_is(read, encoding, word, before):
    table = read((TEXT + "2.5,b\n" * before + f"3.5,{word}\n").encode(encoding))
    assert cells(table.columns["y"])[-1] == word
    assert word.encode(notes(table.source)["encoding"]["encoding"]) == word.encode(encoding)


@pytest.mark.parametrize(("encoding", "line"), [("cp1252", 4), ("utf-16", 1)])
def test_a_declared_encoding_is_kept_to(read, encoding, line):
    data = (TEXT + "3.5,café\n").encode(encoding)
    with pytest.raises(InputError, match=f"Line {line} is not utf-8") as raised:
        read(data, encoding="utf-8")
    assert raised.value.key == "data.encoding"
    assert cells(read(data, encoding=encoding).columns["y"])[-1] == "café"
    with pytest.raises(InputError, match="not a text encoding"):
        read(data, encoding="ansi-ish")


def test_a_column_that_is_not_found_names_the_encoding(read, write):
    polish = "płeć,y\n1,a\n2,b\n"
    with pytest.raises(InputError, match=r"no column named 'płeć'.* read as (windows-1252|iso-8859-1)"):
        read(polish.encode("cp1250"), drop=["płeć"])
    with pytest.raises(InputError, match=r"no column 'płeć'.* read as (windows-1252|iso-8859-1)"):
        read(polish, test_path=write(polish.encode("cp1250"), "test.csv"))


def test_a_workbook_with_a_title_and_typed_cells(tmp_path):
    rows = [["Sales"], [], [None, 2023, "day", "y"], [None, 1.234, date(2024, 1, 2), True], [None, "n/a", None, False]]
    table = load(workbook(tmp_path / "book.xlsx", notes=[["Read me"]], data=rows), decimal=",")
    assert contents(table) == {"2023": [1.234, None], "day": [*days("2024-01-02"), None], "y": ["True", "False"]}
    assert notes(table.source)["sheet"]["sheet"] == "data"


def test_two_sheets_that_could_be_the_table_are_asked_about(tmp_path):
    path = workbook(tmp_path / "book.xlsx", first=[["x", "y"], [1, 2]], second=[["x", "y"], [3, 4]])
    assert contents(load(path, sheet="second")) == {"x": [3], "y": [4]}
    for options, message in (({}, "first, second"), ({"sheet": "secnod"}, "Did you mean 'second'")):
        with pytest.raises(InputError, match=message) as raised:
            load(path, **options)
        assert raised.value.key == "data.sheet"


def test_a_frame_of_any_dtypes_is_read_and_left_as_it_was():
    frame = pd.DataFrame(
        {
            7: pd.Categorical(["b", None, "a"], categories=["unused", "b", "a"]),
            "nullable": pd.array([1, None, 3], dtype="Int64"),
            "long": pd.array([2**60 + 1, None, 2**60], dtype="Int64"),
            "flag": pd.array([True, None, False], dtype="boolean"),
            "when": pd.to_datetime(["2024-01-01 01:00", None, "2024-01-02 13:00"]).tz_localize("Etc/GMT-1"),
            "lasted": pd.to_timedelta([60, None, 90], unit="s"),
            "money": [Decimal("1.234"), None, Decimal("2.00")],
            "mixed": [1, True, ["list"]],
            "float": [float("inf"), -0.0, 1.5],
            "y": ["a", "b", "a"],
        }
    ).rename(columns={"float": "flag"})
    frame.index = pd.Index(["k1", "k2", "k3"], name="key")
    before = frame.copy()
    table = load_table(DataConfig(target="y", missing=["1.5"]), frame)
    pd.testing.assert_frame_equal(frame, before)
    assert contents(table) == {
        "key": ["k1", "k2", "k3"],
        "7": ["b", None, "a"],
        "nullable": [1, None, 3],
        "long": [str(2**60 + 1), None, str(2**60)],
        "flag": ["True", None, "False"],
        "when": [*days("2024-01-01"), None, *days("2024-01-02 12:00")],
        "lasted": [60, None, 90],
        "money": [1.234, None, 2],
        "mixed": ["1", "True", "['list']"],
        "flag (2)": [None, 0, None],
        "y": ["a", "b", "a"],
    }
    assert table.columns["7"].levels.tolist() == ["a", "b"]
    assert table.source.sha256 == load(before).source.sha256 != load(before[:2]).source.sha256


@pytest.mark.parametrize("frame", [pd.DataFrame(), pd.DataFrame({"y": []}), pd.DataFrame({"y": [None]})])
def test_an_empty_frame_is_refused(frame):
    with pytest.raises(InputError, match="no rows"):
        load(frame)


def test_builtin_tables():
    cancer, wine, diabetes = (
        load_table(DataConfig(builtin=name, target="target")) for name in ("breast_cancer", "wine", "diabetes")
    )
    assert cells(cancer.columns["target"]).count("malignant") == 212
    assert wine.columns["target"].levels.tolist() == ["class_0", "class_1", "class_2"]
    assert (diabetes.source.rows, diabetes.columns["target"].kind) == (442, "number")


def test_text_needs_neither_pyarrow_nor_scipy_and_parquet_says_what_it_needs(write):
    script = f"""
import sys
sys.modules.update(pyarrow=None, scipy=None, sklearn=None)
from reportgen.config.data import DataConfig
from reportgen.data.loading import load_table
print(load_table(DataConfig(path={str(write(TEXT))!r}, target="y")).columns["y"].levels)
load_table(DataConfig(path={str(write(b"PAR1" + bytes([21]), "table.parquet"))!r}, target="y"))
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert result.stdout.strip() == "['a' 'b']"
    assert "reportgen[parquet]" in result.stderr


@pytest.mark.parametrize("key", ["target", "id", "group", "time", "drop", "sensitive", "types", "missing"])
def test_an_unknown_column_gets_the_nearest_name(read, key):
    value = {"types": {"agee": "number"}, "missing": {"agee": ["0"]}}.get(key, "agee")
    with pytest.raises(InputError, match="Did you mean 'age'") as raised:
        read("age,y\n1,a\n2,b\n", **{key: value})
    assert raised.value.key == f"data.{key}"


def test_test_rows_are_matched_by_name_and_typed_together(read, write):
    table = read("code,x,y\n7,1.234,b\n8,2,b\n", test_path=write("y;more;x;code\na;0;3,5;007\n", "test.csv"))
    assert contents(table) == {"code": ["7", "8", "007"], "x": [1.234, 2, 3.5], "y": ["b", "b", "a"]}
    assert (table.source.rows, table.test_source.rows) == (2, 1)
    assert notes(table.test_source)["extra-columns"] == {"columns": ["more"]}


def test_headerless_test_rows_are_matched_by_position(read, write):
    test = write("junk line\n,a\n,b\n", "test.csv")
    assert contents(read("1,a\n2,b\n", "column_2", test_path=test))["column_1"] == [1, 2, None, None]
    assert contents(read(TEXT, test_path=write("3.5,a\n4.5,b\n", "test.csv")))["x"] == [1.5, 2.5, 3.5, 4.5]
    with pytest.raises(InputError, match="by position"):
        read("1,2,a\n2,3,b\n", "column_2", test_path=write("3.5,a\n4.5,b\n", "test.csv"))


def test_a_column_that_the_test_file_lacks_is_an_error_unless_dropped(read, write):
    test = write("w,y\n1,a\n", "test.csv")
    with pytest.raises(InputError, match="no column 'x'") as raised:
        read(TEXT, test_path=test)
    assert raised.value.key == "data.test_path"
    assert cells(read(TEXT, test_path=test, drop=["x"]).columns["x"]) == [1.5, 2.5, None]


@pytest.mark.parametrize(
    ("newest", "older"),
    [
        ("2024-10-01", "2024-09-30"),
        ("20250101", "20241231"),
        ("2025-01", "2024-12"),
        ("01-02-2024_04-02-10", "31-01-2024_04-05-10"),
        ("01.01.2025", "12.31.2024"),
        ("1-10-2024", "30-9-2024"),
        ("01012025", "31122024"),
        ("01-2025", "12-2024"),
        ("1Feb2024", "31Jan2024"),
        ("April 2024", "March 2024"),
        ("2025-Q1", "2024-Q4"),
        ("2024-05-01T18.00.00Z", "2024-05-01T09.30.00Z"),
        ("25-01-31", "24-01-30"),
    ],
)
def test_a_pattern_reads_the_match_with_the_latest_date(write, newest, older):
    paths = [write(TEXT, f"exports [1]/t_{name}.csv") for name in (newest, older)]
    os.utime(paths[0], (0, 0))
    source = load(paths[0].parent / "t_*.csv").source
    assert (source.name, notes(source)["newest-match"]["matches"]) == (paths[0].name, 2)


@pytest.mark.parametrize(
    "names",
    [
        ("north", "south"),
        ("1", "2"),
        ("north_2024-05-01", "south_2024-05-02"),
        ("2024-05-01", "2024-05-02_old"),
        ("2024-05-01", "latest"),
        ("20240501_0001", "20240501_0002"),
        ("01-02-2024", "02-01-2024"),
        ("101112", "101211"),
    ],
)
def test_a_pattern_never_chooses_among_names_that_differ_by_more_than_a_clear_date(write, names):
    paths = [write(TEXT, f"t_{name}.csv") for name in names]
    os.utime(paths[0], (0, 0))
    with pytest.raises(InputError, match=r"more than a date|order of day, month and year"):
        load(paths[0].parent / "t_*.csv")


@pytest.mark.parametrize(
    ("name", "message"), [("tabel.txt", "Did you mean 'table.txt'"), ("*.tsv", "No file"), (".", "no parts")]
)
def test_a_path_with_no_file(write, name, message):
    with pytest.raises(InputError, match=message):
        load(write(TEXT, "table.txt").parent / name)


def test_the_limits_allow_what_users_bring():
    limits.check_shape(5_000_000, 100)
    limits.check_shape(100_000, 5_000)


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_ROWS", "MAX_COLUMNS", "MAX_CELLS", "MAX_LINE"])
def test_a_compressed_file_over_a_limit_is_refused(read, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 10_000 if limit == "MAX_BYTES" else 300)
    with pytest.raises(InputError, match="limit"):
        read(gzip.compress(("1," * 400 + "1\n").encode() * 400), "column_1")


def test_a_workbook_with_a_far_corner_is_refused_before_it_is_read(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1000000"] = 1
    book.save(tmp_path / "book.xlsx")
    with pytest.raises(InputError, match="limit"):
        load(tmp_path / "book.xlsx")
