"""A fitted model gets what pandas reads from the same source."""

import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest

from reportgen.config.schema import Config
from reportgen.data.readings import Readings
from reportgen.mending import Preparation

ROWS = 40
DAYS = pd.date_range("2023-01-01 08:30", periods=9, freq="37h")
POOLS = [
    ["01", "02", "10"],
    ["01", "A2", "10"],
    ["2023-01", "2023-02"],
    list(DAYS.strftime("%Y-%m-%d")),
    list(DAYS.strftime("%Y-%m-%dT%H:%M:%S")),
    list(DAYS.strftime("%Y-%m-%d %H:%M+02:00")),
    list(DAYS.strftime("%d/%m/%Y")),
    ["$1,200", "$35"],
    ["12%", "7.5%"],
    ["1248 CC", "998 CC"],
    ["1,5", "2,50"],
    [" basic", "plus ", "Plus"],
    ["True", "False"],
    ["yes", "no"],
    [True, False],
    [1, 2, 30],
    [1.0, 2.0],
    [0.1, -2.5, 1e-7],
    [2**60 + 1, 2**60 + 3],
]
GAPS = [[], [], [None], ["NA"], ["None"], ["?"], [None, "null", "-"]]


def random_table(rng, is_mixed):
    columns = {}
    for number, pool in enumerate(POOLS):
        gaps = GAPS[rng.integers(len(GAPS))]
        gaps = gaps if is_mixed or isinstance(pool[0], str) else [gap for gap in gaps if gap is None]
        cells = [*pool * 3, *gaps]
        columns[f"c{number}"] = pd.Series([cells[at] for at in rng.integers(len(cells), size=ROWS)], dtype=object)
    return pd.DataFrame(columns).assign(y=np.arange(ROWS) % 2)


def through(form, frame, folder):
    """The config of the source, and what pandas reads from it."""
    path = folder / f"t.{form}"
    if form == "csv":
        frame.to_csv(path, index=False)
        return {"path": path}, pd.read_csv(path)
    if form == "xlsx":
        frame.drop(columns="c18").assign(moment=np.resize(DAYS, ROWS)).to_excel(path, index=False)
        return {"path": path}, pd.read_excel(path, engine="openpyxl")
    if form == "jsonl":
        frame.assign(created_at=frame.c3).to_json(path, orient="records", lines=True)
        return {"path": path}, pd.read_json(path, lines=True)
    if form == "parquet":
        frame = frame.assign(c18=frame.c18.ffill().bfill())  # beside gaps, we keep the digits that pandas would lose
        frame.assign(day=np.resize(DAYS.date, ROWS), moment=np.resize(DAYS, ROWS)).to_parquet(path)
        return {"path": path}, pd.read_parquet(path)
    if form == "db":
        with closing(sqlite3.connect(path)) as database:
            frame.to_sql("t", database, index=False)
            query = "select * from t"
            return {"sql": {"url": f"sqlite:///{path}", "query": query}}, pd.read_sql(query, database)
    return {}, frame


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("form", ["csv", "xlsx", "jsonl", "parquet", "db", "frame"])
def test_each_column_is_what_pandas_reads(form, seed, tmp_path):
    frame = random_table(np.random.default_rng(seed), is_mixed=form not in ("parquet", "db"))
    source, theirs = through(form, frame, tmp_path)
    config = Config.model_validate({"data": {"target": "y", **source}})
    dataset = Preparation.of(config, None if source else frame, has_fitted_model=True).experiment.dataset
    for name, column in theirs.items():
        pd.testing.assert_series_equal(
            Readings.of(dataset, name, config.data).default, column, check_names=False, obj=name
        )
