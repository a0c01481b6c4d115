"""A table saved in any ordinary way, or in any order, reads the same."""

import csv
import gzip
import io
import tempfile
from datetime import date
from pathlib import Path

import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.reading.helpers import contents, fingerprint, load

QUICK = settings(max_examples=60, derandomize=True, deadline=None, database=None)
LEVELS = ["None", "NA", "north", "North", "a, b", "x;y", 'a 5" pipe', "two\nlines", "007", "żółć"]
ROW = st.tuples(
    st.none() | st.integers(-(10**9), 10**9).map(lambda cents: cents / 100),
    st.integers(0, 10**6),
    st.none() | st.sampled_from(LEVELS),
    st.none() | st.dates(date(1970, 1, 1), date(2060, 1, 1)),
    st.booleans(),
    st.sampled_from(["yes", "no"]),
)
# This row settles the decimal mark and the order of day and month, wherever it comes.
PLAIN_ROW = (0.25, 3, "south", date(2024, 1, 31), True, "yes")
TABLES = st.lists(ROW, min_size=2, max_size=25).flatmap(lambda rows: st.permutations([*rows, PLAIN_ROW]))
NAMES = ["amount (€)", "2024", "region", "day", "flag", "y"]
STYLES = st.fixed_dictionaries(
    {
        "separator": st.sampled_from(",;\t|"),
        "line_end": st.sampled_from(["\n", "\r\n", "\r"]),
        "quoting": st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
        "marks": st.sampled_from([("", "."), (",", "."), ("", ","), (".", ","), ("\xa0", ",")]),
        "currency": st.sampled_from(["", " €"]),
        "gap": st.sampled_from(["", "?", "null", "n/a"]),
        "dates": st.sampled_from(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y", "%Y/%m/%d"]),
        "above": st.sampled_from([[], [["Monthly export"], []], [["Made", "today", "", "", "", ""]]]),
        "below": st.sampled_from([[], [[]], [[""] * 6]]),
        "encoding": st.sampled_from(["utf-8", "utf-8-sig"]),
        "compress": st.sampled_from([bytes, gzip.compress]),
    }
)


def as_text(rows, style):
    marks = str.maketrans(dict(zip(",.", style["marks"], strict=True)))
    lines = [
        [
            style["gap"] if amount is None else f"{amount:,.2f}".translate(marks) + style["currency"],
            f"{count:,}".translate(marks),
            region,
            style["gap"] if day is None else day.strftime(style["dates"]),
            *rest,
        ]
        for amount, count, region, day, *rest in rows
    ]
    text = io.StringIO()
    writer = csv.writer(text, delimiter=style["separator"], quoting=style["quoting"], lineterminator="\n")
    writer.writerows([*style["above"], NAMES, *lines, *style["below"]])
    return style["compress"](text.getvalue().replace("\n", style["line_end"]).encode(style["encoding"]))


@settings(QUICK, max_examples=120)
@given(TABLES, STYLES)
def test_any_spelling_of_text_gives_the_same_table(rows, style):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        path.write_bytes(as_text(rows, style))
        assert fingerprint(load(path)) == fingerprint(load(pd.DataFrame(rows, columns=NAMES)))


@settings(QUICK, max_examples=25)
@given(TABLES)
def test_excel_and_parquet_give_the_same_table(rows):
    frame = pd.DataFrame(rows, columns=NAMES)
    with tempfile.TemporaryDirectory() as folder:
        frame.to_excel(Path(folder, "table.xlsx"), index=False, startrow=2, startcol=1)
        frame.to_parquet(Path(folder, "table.parquet"))
        for path in Path(folder).iterdir():
            assert fingerprint(load(path)) == fingerprint(load(frame))


@QUICK
@given(TABLES)
def test_the_order_of_rows_changes_no_kind_and_no_value(rows):
    forwards, backwards = (load(pd.DataFrame(ordered, columns=NAMES)) for ordered in (rows, rows[::-1]))
    assert contents(forwards) == {name: values[::-1] for name, values in contents(backwards).items()}
    for name, column in forwards.columns.items():
        assert column.kind == backwards.columns[name].kind
        assert column.values.tobytes() == backwards.columns[name].values[::-1].tobytes()
