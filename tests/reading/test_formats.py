"""Feather, JSON lines, the files of statistics programs, frames of other libraries, and formats that are not read."""

import gzip
import pickle

import numpy as np
import pandas as pd
import polars
import pyarrow
import pyarrow.orc
import pyreadstat
import pytest

from reportgen import InputError, audit
from reportgen.sources import limits
from reportgen.sources.in_memory import as_frame, with_target
from tests.reading.helpers import cells, contents, days, fingerprint, load
from tests.tables import table

FRAME = pd.DataFrame(
    {
        "x": [0.0, None, -2.5],
        "day": pd.to_datetime(["2024-01-31", "2024-02-01", None]),
        "plan": ["a", None, "b"],
        "y": [1, 0, 1],
    }
)
WRITERS = {
    "feather": FRAME.to_feather,
    "arrow stream": polars.from_pandas(FRAME).write_ipc_stream,
    "json lines": lambda path: FRAME.to_json(path, orient="records", lines=True, date_format="iso"),
    "gzipped": lambda path: FRAME.to_json(path, orient="records", lines=True, date_format="iso", compression="gzip"),
    "old stata": lambda path: FRAME.to_stata(path, write_index=False),
    "stata": lambda path: FRAME.to_stata(path, write_index=False, version=118),
    "sas": lambda path: pyreadstat.write_xport(FRAME, path),
    "spss": lambda path: pyreadstat.write_sav(FRAME, path),
}
QUICKLY = {"tuning": {"calls": 0}, "suite": {"algorithms": "linear"}, "jobs": 1}


@pytest.fixture(params=WRITERS)
def saved(request, tmp_path):
    WRITERS[request.param](str(tmp_path / "export"))
    return tmp_path / "export"


def test_every_format_gives_the_same_table(saved):
    assert fingerprint(load(saved)) == fingerprint(load(FRAME))


@pytest.mark.parametrize("limit", ["MAX_ROWS", "MAX_COLUMNS"])
def test_every_format_has_the_limits(saved, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(InputError, match="limit"):
        load(saved)


def test_every_format_says_when_it_is_damaged(saved):
    saved.write_bytes(saved.read_bytes()[: saved.stat().st_size // 2])
    with pytest.raises(InputError, match=r"damaged|whole JSON object"):
        load(saved)


def test_value_labels_name_the_levels_only_if_every_value_has_one(tmp_path):
    labels = {"plan": {1: "basic", 2: "plus"}, "income": {99: "refused"}}
    frame = pd.DataFrame({"plan": [1, 2, None], "income": [10, 99, 30], "y": 1})
    pyreadstat.write_sav(frame, str(tmp_path / "t.sav"), variable_value_labels=labels)
    assert contents(load(tmp_path / "t.sav")) == {"plan": ["basic", "plus", None], "income": [10, 99, 30], "y": [1] * 3}


def test_json_lines_may_nest_and_differ_in_their_keys(read, monkeypatch):
    monkeypatch.setattr("reportgen.sources.records.BATCH_ROWS", 1)
    found = read('{"y": 1, "key": 9007199254740993}\n\n{"y": 0, "home": {"city": "Leeds"}}\n')
    assert contents(found) == {"y": [1, 0], "key": ["9007199254740993", None], "home.city": [None, "Leeds"]}
    assert found.lines.tolist() == [1, 3]


@pytest.mark.parametrize(
    ("content", "what"),
    [
        (FRAME[["y"]].to_json(orient="records", indent=1), "JSON array"),
        (FRAME[["y"]].to_json(), "one JSON document"),
        (FRAME[["y"]].to_json(indent=1), "JSON lines"),
        (FRAME.to_html(), "web page"),
        (pickle.dumps(FRAME), "pickle"),
        (gzip.compress(b"X\n\0\0\0\3"), "R data"),
        (gzip.compress(FRAME.to_parquet()), "Unpack"),
        (b"SQLite format 3\0", "data.sql"),
        (b"**COMPRESSED** " * 9, "CPORT"),
        (np.random.default_rng(0).bytes(999), "binary"),
    ],
    ids=lambda value: value if len(value) < 20 else "",
)
def test_a_format_that_is_not_read_is_named(read, content, what):
    with pytest.raises(InputError, match=what) as raised:
        read(content)
    assert "encoding" not in str(raised.value)


def test_an_spss_portable_file_is_named(tmp_path):
    pyreadstat.write_por(pd.DataFrame({"Y": [1.0, 2.0]}), str(tmp_path / "t"))
    with pytest.raises(InputError, match="SPSS portable"):
        load(tmp_path / "t")


@pytest.mark.parametrize(
    ("writer", "shown_as", "number", "day"),
    [
        (pyreadstat.write_dta, "%tm", 769, "2024-02-01"),
        (pyreadstat.write_dta, "%tmMon_CCYY", -1, "1959-12-01"),
        (pyreadstat.write_dta, "%tq", 257, "2024-04-01"),
        (pyreadstat.write_dta, "%th", 129, "2024-07-01"),
        (pyreadstat.write_dta, "%tw", 64 * 52 + 2, "2024-01-15"),
        (pyreadstat.write_xport, "MONYY7.", 23011, "2023-01-01"),
        (pyreadstat.write_xport, "YYQ6.", 23011, "2023-01-01"),
        (pyreadstat.write_xport, "DTMONYY7.", 23011 * 86_400, "2023-01-01"),
        (pyreadstat.write_sav, "MOYR8", 141_428 * 86_400, "1970-01-01"),
    ],
)
def test_months_and_quarters_of_statistics_programs_are_dates(tmp_path, writer, shown_as, number, day):
    writer(pd.DataFrame({"x": [number, None], "y": 1}), str(tmp_path / "t"), variable_format={"x": shown_as})
    column = load(tmp_path / "t").columns["x"]
    assert (column.kind, cells(column)) == ("date", [*days(day), None])


def test_flags_of_one_byte_are_zeros_and_ones(tmp_path):
    frame = pd.DataFrame({"x": [b"\0", b"\1", None], "y": [b"\1", b"\0", b"\0"]})
    frame.to_parquet(tmp_path / "t")
    assert contents(load(frame)) == contents(load(tmp_path / "t")) == {"x": [0, 1, None], "y": [1, 0, 0]}


def test_orc_is_named(tmp_path):
    pyarrow.orc.write_table(pyarrow.table({"y": [1, 2]}), tmp_path / "t")
    with pytest.raises(InputError, match="ORC"):
        load(tmp_path / "t")


@pytest.mark.parametrize(
    "convert",
    [
        polars.from_pandas,
        lambda frame: polars.from_pandas(frame).lazy(),
        pyarrow.table,
        pyarrow.RecordBatch.from_pandas,
    ],
)
def test_frames_of_polars_and_arrow(convert):
    frame = FRAME.assign(shop=pd.Categorical(["10", "20", None]))
    assert fingerprint(load(as_frame(convert(frame)))) == fingerprint(load(frame))


@pytest.mark.parametrize(
    "convert", [list, np.array, pd.Series, pd.DataFrame, pd.Categorical, polars.Series, pyarrow.array]
)
def test_outcomes_of_any_kind_are_paired_by_position(convert):
    frame, name = with_target(np.eye(3), convert(["b", "a", "b"]))
    assert cells(load(frame, name).columns[name]) == ["b", "a", "b"]
    assert list(frame) == ["column_1", "column_2", "column_3", "target"]


@pytest.mark.parametrize(
    ("outcomes", "message"),
    [
        ([1, 0], "3 rows and y has 2"),
        (FRAME.y[::-1], "different orders"),
        (1 - FRAME.y, "differs"),
        (FRAME, "4 columns"),
    ],
)
def test_outcomes_that_do_not_fit_are_refused(outcomes, message):
    with pytest.raises(InputError, match=message):
        audit(FRAME, outcomes)


def test_features_outcomes_and_test_rows_from_python_give_the_scores_of_files(tmp_path):
    frame = table(rows=200).round(6)
    train, test = frame[:150], frame[150:]
    for name, part in (("train.csv", train), ("test.csv", test)):
        part.to_csv(tmp_path / name, index=False)
    first, *others = [
        report.to_dict()["model"]["test"]
        for report in (
            audit(tmp_path / "train.csv", "y", test_path=tmp_path / "test.csv", **QUICKLY),
            audit(train, "y", test_path=polars.from_pandas(test), **QUICKLY),
            audit(train.drop(columns="y"), train.y, test_path=(test.drop(columns="y"), list(test.y)), **QUICKLY),
        )
    ]
    assert first and others == [first] * 2
