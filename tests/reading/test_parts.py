"""Folders of parts, and patterns over parts or over dated exports."""

import json
import os

import dask.dataframe
import numpy as np
import pandas as pd
import pytest

from reportgen.errors import InputError
from reportgen.sources import limits
from tests.reading.helpers import cells, contents, load, notes
from tests.tables import table

FRAME = pd.DataFrame({"x": [0.5, 1.5, 2.5, 3.5], "y": ["a", "b"] * 2, "year": [2023, 2023, 2024, 2024]})


@pytest.fixture
def save(tmp_path):
    def save(*names, frame=FRAME):
        """The frame's rows, dealt out in order to the files."""
        size = len(frame) // len(names)
        for number, name in enumerate(names):
            path, part = tmp_path / name, frame[number * size : (number + 1) * size]
            path.parent.mkdir(parents=True, exist_ok=True)
            part.to_csv(path, index=False) if name.endswith(".csv") else part.to_parquet(path, index=False)

    return save


@pytest.mark.parametrize("path", ["lake", "lake/*", "lake/*/*/*.parquet", "lake/**/*", "la*"])
def test_partition_folders_become_columns(tmp_path, path):
    frame = FRAME.assign(city=["São Paulo/SP", "São Paulo/SP", None, None])
    frame.to_parquet(tmp_path / "lake", partition_cols=["year", "city"])
    (tmp_path / "lake/_SUCCESS").write_text("{}")
    table = load(tmp_path / path)
    assert contents(table) == contents(load(frame))
    assert table.lines.tolist() == [1, 2, 3, 4]
    assert notes(table.source)["parts"] == {"count": 2, "columns": ["year", "city"]}


@pytest.mark.parametrize("path", ["lake", "lake/*"])
@pytest.mark.parametrize(
    "name",
    [
        "part-0000{}-1f.snappy.parquet",
        "part.{}.parquet",
        "00000{}_0",
        "train-0000{}-of-00002.parquet",
        "part-0000{}.csv",
        "20240131_040510_00012_x7kqz_0b1c{}f2a-77aa",
    ],
)
def test_parts_are_read_whole(tmp_path, save, name, path):
    save(*(f"lake/{name.format(number)}" for number in range(2)))
    save("lake/_temporary/0/part-00009.parquet")
    (tmp_path / "lake/_SUCCESS").touch()
    (tmp_path / "lake/.part-00000.crc").write_text("crc")
    assert contents(load(tmp_path / path)) == contents(load(FRAME))


def test_a_pattern_over_files_that_may_be_parts_is_refused_and_the_folder_is_read(tmp_path, save):
    save("lake/north.parquet", "lake/south.parquet")
    with pytest.raises(InputError, match="Name the folder"):
        load(tmp_path / "lake/*.parquet")
    assert load(tmp_path / "lake").source.rows == 4


@pytest.mark.parametrize(
    ("form", "pattern"),
    [("{}/part-{}.parquet", "*/*.parquet"), ("t_{}/{}.parquet", "t_*"), ("t_{}_part{}.csv", "t_*.csv")],
)
def test_a_pattern_over_dated_exports_reads_all_parts_of_the_newest(tmp_path, save, form, pattern):
    save(*(form.format("2024-05-02", number) for number in range(2)))
    save(*(form.format("2024-05-01", number) for number in range(2)), frame=FRAME.assign(x=9))
    assert cells(load(tmp_path / pattern).columns["x"]) == FRAME.x.tolist()


@pytest.mark.parametrize(
    "names",
    [("spare_part_20240501.parquet", "spare_part_20240502.parquet"), ("t_20240501_0900.csv", "t_20240501_1800.csv")],
)
def test_dated_files_are_not_parts(tmp_path, save, names):
    save(*names)
    assert cells(load(tmp_path / "*").columns["x"]) == [2.5, 3.5]


JOB = "0b1c3f2a-77aa-4b1e-9d2f-5c6e7a8b9c0d"
TWO = ["part-00000.csv", "part-00001.csv"]


@pytest.mark.parametrize("path", ["lake", "lake/*", "lake/**/*"])
@pytest.mark.parametrize(
    ("parts", "others", "cause"),
    [
        (["t-00000-of-00003.csv", "t-00002-of-00003.csv"], {}, "number 1 is missing"),
        (["t-00000-of-00003.csv", "t-00001-of-00003.csv"], {}, "number 2 is missing"),
        (["t_part1of3.csv", "t_part2of3.csv"], {}, "number 3 is missing"),
        (["t_1_of_3.csv", "t_3_of_3.csv"], {}, "number 2 is missing"),
        (["data_0.parquet", "data_2.parquet"], {}, "number 1 is missing"),
        (TWO, {"west.xlsx": "cells"}, "west.xlsx may hold rows too"),
        (TWO, {"west.txt": "x,y,year\n1,a,2024\n"}, "west.txt may hold rows too"),
        (["part-00001.csv", "part-00002.csv"], {"_SUCCESS": ""}, "number 0 is missing"),
        (["part.0.parquet", "part.2.parquet"], {}, "number 1 is missing"),
        ([f"part-0000{n}-{JOB}.csv" for n in (0, 2)], {}, "number 1 is missing"),
        (TWO, {f".part-0000{n}.csv.crc": "" for n in range(3)}, "part-00002.csv is missing"),
        (TWO, {"_committed_1": json.dumps({"added": [*TWO, "part-00002.csv"]})}, "part-00002.csv is missing"),
        (TWO, {"_committed_1": json.dumps({"added": TWO[:1]})}, "No _committed file lists"),
        (TWO, {"part-00002.csv": ""}, "part-00002.csv is empty"),
        (TWO, {"_temporary/0/part-00002.csv": ""}, "still at work"),
        (TWO, {".spark-staging-1/part-00002.csv": ""}, "still at work"),
        (TWO, {"_started_1": ""}, "still at work"),
        (TWO, {"part-00002.csv._COPYING_": "x,y,year\n1,a,2024\n"}, "_COPYING_ may be a copy or an unfinished"),
        (TWO, {"part-00000.csv.bak": "x,y,year\n1,a,2024\n"}, "bak may be a copy"),
        (TWO, {"part-00000 (1).csv": "x,y,year\n1,a,2024\n"}, "may be a copy"),
        (TWO, {"old/part-00000.csv": "x,y,year\n1,a,2024\n"}, "old/part-00000.csv may be a copy"),
    ],
)
def test_a_table_that_is_not_whole_or_not_alone_is_refused(tmp_path, save, path, parts, others, cause):
    save(*(f"lake/{name}" for name in parts))
    for name, text in others.items():
        (tmp_path / "lake" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "lake" / name).write_text(text)
    with pytest.raises(InputError, match=cause):
        load(tmp_path / path)


@pytest.mark.parametrize(
    ("parts", "others"),
    [
        (TWO, {"_backup/part-00000.csv": "x,y,year\n1,a,2024\n", "README.md": "About the table"}),
        ([f"part-0000{n}-{JOB}.csv" for n in (0, 7)], {"_SUCCESS": ""}),
        (["chunk_1.csv", "chunk_2.csv"], {}),
        (["chunk_1000.csv", "chunk_2000.csv"], {}),
        (["000000_0", "000000_0_copy_1"], {}),
        (["2024/01/part-0.csv", "2024/02/part-0.csv"], {}),
        (["north.csv", "south.csv"], {"notes.txt": "Sales, by region.\nAsk the finance team.\n"}),
        (["t 1 of 2.csv", "t 2 of 2.csv"], {}),
        (TWO, {"part-00002.csv": "x", "_committed_2": json.dumps({"added": TWO, "removed": ["part-00002.csv"]})}),
    ],
)
def test_a_whole_table_is_read_whatever_lies_beside_it(tmp_path, save, parts, others):
    save(*(f"lake/{name}" for name in parts))
    for name, text in others.items():
        (tmp_path / "lake" / name).parent.mkdir(exist_ok=True)
        (tmp_path / "lake" / name).write_text(text)
    assert contents(load(tmp_path / "lake")) == contents(load(FRAME))


def test_files_of_two_formats_are_not_read_in_part(tmp_path, save):
    save("lake/north.csv", "lake/south.parquet")
    with pytest.raises(InputError, match=r"north\.csv may hold rows too"):
        load(tmp_path / "lake")


def test_a_partitions_value_is_in_no_note_and_if_sensitive_in_no_error(tmp_path, write):
    write("x,y\n1,2,3\n" + "1,1\n" * 300, "lake/illness=measles/part-0.csv")
    assert notes(load(tmp_path / "lake").source)["ragged-rows"]["part"] == "illness=.../part-0.csv"
    write("", "lake/illness=typhoid/part-0.csv")
    with pytest.raises(InputError, match=r"part illness=\.\.\./part-0\.csv is empty"):
        load(tmp_path / "lake", sensitive=["illness"])


def test_a_job_that_began_after_the_last_success_is_unfinished(tmp_path, save):
    save("lake/part-0.csv", "lake/_temporary/0/part-1.csv")
    (tmp_path / "lake/_SUCCESS").touch()
    os.utime(tmp_path / "lake/_SUCCESS", (0, 0))
    with pytest.raises(InputError, match="still at work"):
        load(tmp_path / "lake")


def test_a_last_part_that_only_the_summary_lists_is_missed(tmp_path):
    dask.dataframe.from_pandas(FRAME, 2).to_parquet(tmp_path / "lake", write_metadata_file=True, write_index=False)
    assert load(tmp_path / "lake").source.rows == 4
    (tmp_path / "lake/part.1.parquet").unlink()
    with pytest.raises(InputError, match=r"part\.1\.parquet is missing"):
        load(tmp_path / "lake")


def test_a_pattern_may_choose_some_parts(tmp_path, save):
    save(*(f"lake/part-{number}.csv" for number in range(4)))
    assert cells(load(tmp_path / "lake/part-[13].csv").columns["x"]) == [1.5, 3.5]


def test_an_unfinished_newest_export_does_not_give_way_to_the_one_before(tmp_path, save):
    save("t_2024-05-01/part-0.csv", "t_2024-05-02/_temporary/part-0.csv")
    with pytest.raises(InputError, match="no parts"):
        load(tmp_path / "t_*")


@pytest.mark.parametrize("seed", range(5))
def test_a_copy_under_any_name_is_refused_and_rows_that_repeat_by_chance_are_not(tmp_path, save, seed):
    answers = pd.DataFrame(np.random.default_rng(seed).integers(0, 4, (1200, seed + 2))).add_prefix("q").assign(y=1)
    save(*(f"survey/part-{number}.csv" for number in range(40)), frame=answers)
    assert load(tmp_path / "survey").source.rows == 1200
    save("lake/monday.csv", frame=table(rows=90, seed=seed)[:60])
    save("lake/tuesday.csv", frame=table(rows=90, seed=seed))
    with pytest.raises(InputError, match="60 rows in common"):
        load(tmp_path / "lake")


@pytest.mark.parametrize("ending", ["parquet", "csv"])
def test_parts_are_refused_by_their_sum_before_any_is_read(tmp_path, save, monkeypatch, ending):
    save(*(f"lake/part-{number}.{ending}" for number in range(4)))
    monkeypatch.setattr(limits, "MAX_ROWS", 3)
    monkeypatch.setattr("reportgen.sources.reader._read_file", None)
    with pytest.raises(InputError, match="more than 3 rows"):
        load(tmp_path / "lake")


def test_a_long_text_that_parquet_stores_once_counts_in_every_row(tmp_path, monkeypatch):
    pd.DataFrame({"note": "x" * 10_000, "y": range(1000)}).to_parquet(tmp_path / "t.parquet")
    monkeypatch.setattr(limits, "MAX_BYTES", 10**6)
    with pytest.raises(InputError, match="limit"):
        load(tmp_path / "t.parquet")


def test_the_broken_lines_of_all_parts_add_up(tmp_path, write):
    for number in range(2):
        write("x,y\n1,2,3\n" + f"{number},1\n" * 300, f"lake/part-{number}.csv")
    found = notes(load(tmp_path / "lake").source)["ragged-rows"]
    assert (found["rows"], found["part"], found["line"]) == (2, "part-0.csv", 2)


def test_a_folder_of_different_tables_is_refused(tmp_path, save):
    save("lake/customers.parquet")
    save("lake/orders.parquet", frame=FRAME.assign(amount=1))
    with pytest.raises(InputError, match="column 'amount'"):
        load(tmp_path / "lake")


def test_a_damaged_part_is_named(tmp_path, save):
    save("lake/part-0.parquet", "lake/part-1.parquet")
    damaged = tmp_path / "lake/part-1.parquet"
    damaged.write_bytes(damaged.read_bytes()[:-20])
    with pytest.raises(InputError, match=r"part-1\.parquet"):
        load(tmp_path / "lake")


@pytest.mark.parametrize("path", ["lake", "lake/*.parquet", "la*/*.parquet", "lake/a=1", "lake/a=1/*", "lake/*/*"])
def test_a_delta_table_is_not_read_with_its_deleted_rows(tmp_path, save, write, path):
    save("lake/part-0.parquet", "lake/part-1.parquet")
    save("lake/a=1/part-0.parquet", "lake/a=1/part-1.parquet")
    write("{}", "lake/_delta_log/0.json")
    with pytest.raises(InputError, match="Delta Lake"):
        load(tmp_path / path)
