"""Folders of parts, and patterns over parts or over dated exports."""

import pandas as pd
import pytest

from reportgen.errors import InputError
from tests.reading.helpers import cells, contents, load, notes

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


@pytest.mark.parametrize("path", ["lake", "lake/*.parquet"])
def test_a_delta_table_is_not_read_with_its_deleted_rows(tmp_path, save, write, path):
    save("lake/part-0.parquet", "lake/part-1.parquet")
    write("{}", "lake/_delta_log/0.json")
    with pytest.raises(InputError, match="Delta Lake"):
        load(tmp_path / path)
