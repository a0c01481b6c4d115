"""Declared times, durations, and dates at the edge of the calendar."""

from datetime import datetime, time, timedelta

import openpyxl
import pandas as pd
import pyarrow
import pyarrow.parquet
import pytest

from reportgen.errors import InputError
from tests.reading.helpers import cells, days, load

MONTHS = pd.date_range("2019-01-01", "2021-12-01", freq="MS")
QUARTERS = MONTHS[::3]
WEEKS = pd.date_range("2019-01-07", periods=120, freq="7D")
DAYS = pd.date_range("2019-12-01", periods=60)


def spelled(form, moments):
    fields = ({"q": moment.quarter, "m": moment.month, "w": moment.week} for moment in moments)
    return [moment.strftime(form.format(**field)) for moment, field in zip(moments, fields, strict=True)]


@pytest.mark.parametrize(
    ("form", "moments"),
    [
        *((form, MONTHS) for form in ("%m.%Y", "{m}.%Y", "%m,%Y", "%Y.%m", "%Y.{m}", "%Y-{m}", "%Y%m", "%m%Y")),
        *((form, MONTHS) for form in ("{m}%Y", "%YM%m", "%m/%Y", "%b %Y", "%Y年{m}月")),
        *((form, QUARTERS) for form in ("%Y-Q{q}", "%Yq{q}", "Q{q} %Y", "Q{q}/%y", "{q}Q%y")),
        *((form, WEEKS) for form in ("%G-W%V", "%G%V", "%V.%G", "KW {w}/%G", "%G-%V", "%G.{w}")),
        *((form, DAYS) for form in ("%Y%m%d", "%d%m%Y", "%m%d%Y")),
        ("FY%Y", MONTHS[::12]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_declared_time_is_a_date_in_any_spelling(column, form, moments):
    read = column(spelled(form, moments), time="x")
    assert (read.kind, cells(read)) == ("date", days(*moments))


@pytest.mark.parametrize("form", ["%m.%Y", "%Y.%m", "%m%Y"])
def test_months_that_were_saved_as_numbers_are_still_months(form):
    frame = {"x": list(map(float, spelled(form, MONTHS))), "y": 1}
    assert cells(load(frame, time="x").columns["x"]) == days(*MONTHS)


def test_periods_and_seasons(column):
    assert cells(load({"x": QUARTERS.to_period("Q"), "y": 1}, time="x").columns["x"]) == days(*QUARTERS)
    assert cells(column(["2010/11", "2011/12", "2012/13"], time="x")) == days("2010", "2011", "2012")


@pytest.mark.parametrize(
    "texts",
    [
        spelled("%m.%y", MONTHS),
        spelled("%d%m%y", DAYS),
        [*spelled("%m.%Y", MONTHS), "06.224"],
        [float(text) for text in spelled("%Y.{m}", MONTHS)],
    ],
)
def test_a_time_that_would_be_out_of_order_as_a_number_is_refused(column, texts):
    with pytest.raises(InputError, match="Column 'x'"):
        column(texts, time="x")


def test_a_format_settles_a_short_year(column):
    assert cells(column(spelled("%m.%y", MONTHS), time="x", date_format="%m.%y")) == days(*MONTHS)


@pytest.mark.parametrize("values", [[1, 2, 30], [2019, 2020, 2021], [2019.0, 2019.25, 2019.5], [0.5, 1.25, 11.75]])
def test_a_time_that_counts_stays_a_number(column, values):
    assert cells(column(values, time="x")) == values


@pytest.mark.parametrize(
    ("texts", "seconds"),
    [
        (["26:00:05", "0:01:30", "-0:00:10"], [93605, 90, -10]),
        (["59:30", "1:02:03", "0:07.5"], [3570, 3723, 7.5]),
        (["1 days 02:00:05", "0 days 00:01:30.5", "-1 days +23:59:50"], [93605, 90.5, -10]),
        (["1:00:01 PM", "12:00:01 AM"], [46801, 1]),
    ],
)
def test_durations_in_text_are_seconds(column, texts, seconds):
    assert cells(column([*texts, "NA"])) == [*seconds, None]


def test_durations_in_a_workbook_are_seconds(tmp_path):
    book = openpyxl.Workbook()
    for row in (["long", "short", "y"], [timedelta(hours=26), time(0, 1, 30), 0], [timedelta(0, 5), time(0, 0, 7), 1]):
        book.active.append(row)
    book.active["B2"].number_format = book.active["B3"].number_format = "mm:ss"
    book.save(tmp_path / "book.xlsx")
    assert [cells(column) for column in load(tmp_path / "book.xlsx").columns.values()][:2] == [[93600, 5], [90, 7]]


def test_the_last_day_of_the_calendar_as_spark_writes_it(tmp_path, column):
    table = pyarrow.table({"x": [datetime(2024, 1, 31), datetime(9999, 12, 31)], "y": [0, 1]})
    pyarrow.parquet.write_table(table, tmp_path / "t.parquet", use_deprecated_int96_timestamps=True)
    expected = [*days("2024-01-31"), (datetime(9999, 12, 31) - datetime(1970, 1, 1)).days]
    assert cells(load(tmp_path / "t.parquet").columns["x"]) == expected
    assert cells(column(["2024-01-31 00:00:00", "9999-12-31 00:00:00"])) == expected
    assert cells(load(tmp_path / "t.parquet", missing=["9999-12-31"]).columns["x"]) == [expected[0], None]


def test_months_as_sas_prints_them_are_dates(column):
    assert cells(column(["JAN2022", "FEB2022", "DEC2023"])) == days("2022-01-01", "2022-02-01", "2023-12-01")
