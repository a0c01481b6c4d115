"""Numbers, dates, gaps and levels."""

import numpy as np
import pandas as pd
import pyarrow
import pytest

from reportgen.errors import InputError
from tests.reading.helpers import cells, contents, days, load, notes


@pytest.mark.parametrize(
    ("texts", "values"),
    [
        (["1,234.5", "12", "-1,000,000"], [1234.5, 12, -1e6]),
        (["1.234,5", "1.234", "-0,5"], [1234.5, 1234, -0.5]),
        (["1 234,5", "2\xa0000", "3\u202f000"], [1234.5, 2000, 3000]),
        (["1'234.5", "12,34,567"], [1234.5, 1234567]),
        (["$1,234", "-$5", "($20)", "7"], [1234, -5, -20, 7]),
        (["12,50 €", "3 €", "200-"], [12.5, 3, -200]),
        (["12.3%", "100 %", "0"], [0.123, 1, 0]),
        (["1.5E+03", "−2", "+.5", "１２．５"], [1500, -2, 0.5, 12.5]),
        (["1.5", "?", " ", "NA", "n/a", "null", "nan", "None", "-", "#DIV/0!"], [1.5, *[None] * 9]),
        (["80,000", "4,25,000", "1,20,50,000"], [80_000, 425_000, 12_050_000]),
        (["Rs. 1,200", "Rs. 85,000"], [1200, 85_000]),
        ([" $1,234.50 ", " $(20.00)", " $-   ", " $ (1,000.00)"], [1234.5, -20, 0, -1000]),
        ([" 1.234,50 € ", " -   € ", "(20,00) €", "20,00- €"], [1234.5, 0, -20, -20]),
        ([" 1,234.50 ", " (20.00)", " -   "], [1234.5, -20, 0]),
        (["1248 CC", "998cc", "1,498.5 CC"], [1248, 998, 1498.5]),
        (["45,000 kms", "1 km", "700 KMS"], [45_000, 1, 700]),
        (["-3,5 °C", "12°C", "NA"], [-3.5, 12, None]),
        (["65 m2", "80 m2"], [65, 80]),
        (["1e308", "1e-300", "5"], [1e308, 1e-300, 5]),
    ],
)
def test_spellings_of_numbers(column, texts, values):
    read = column(texts)
    assert (read.kind, cells(read), read.stray_cells) == ("number", values, 0)


@pytest.mark.parametrize("text", ['x,y\n"1,234",0\n"5,678",1\n', "x;y\n1.234;0\n5.678;1\n"])
def test_a_mark_that_nothing_settles_is_asked_about(read, text):
    with pytest.raises(InputError, match="Column 'x'") as raised:
        read(text)
    assert raised.value.key == "data.decimal"
    assert "678" not in str(raised.value)
    assert {cells(read(text, decimal=mark).columns["x"])[0] for mark in ".,"} == {1234, 1.234}
    assert "x" in read(text, drop=["x"]).columns


def test_another_column_settles_the_mark(read):
    assert cells(read("x;w;y\n1.234;2,5;0\n5.000;3;1\n").columns["x"]) == [1234, 5000]
    assert cells(read("x;w;y\n1,234;2,5;0\n5,000;3;1\n").columns["x"]) == [1.234, 5]
    assert cells(read('x,w,y\n"1,234",2.5,0\n"5,000",3,1\n').columns["x"]) == [1234, 5000]


@pytest.mark.parametrize(
    "texts",
    [
        ["256GB", "512GB", "1TB"],
        ["1st", "2nd", "3rd"],
        ["5 mW", "5 MW", "7 MW"],
        ["1 year", "2 years", "10+ years", "< 1 year"],
        ["007A", "012A"],
        ["3 Series", "5 Series", "X5"],
    ],
)
def test_numbers_with_several_units_and_codes_keep_their_text(column, texts):
    assert cells(column(texts * 5)) == texts * 5


def test_a_rare_other_unit_is_counted_and_never_mixed_in(column):
    read = column([f"{10 + row / 4} kmpl" for row in range(99)] + ["26.6 km/kg"])
    assert (cells(read)[-2:], read.stray_cells) == ([34.5, None], 1)


def test_classes_keep_their_unit(read):
    assert contents(read("x,y\n36 months,36 months\n60 months,60 months\n")) == {
        "x": [36, 60],
        "y": ["36 months", "60 months"],
    }


def test_one_slip_does_not_unsettle_the_decimal_mark(column):
    assert cells(column([*(f"{lakhs},10,000" for lakhs in range(1, 30)), "0,000", "45,500"]))[-2:] == [0, 45_500]


@pytest.mark.parametrize("labels", [["ja", "nein"], ["FAUX", "VRAI"], ["No", "Sí"], ["nie", "tak"], ["ΝΑΙ", "Όχι"]])
def test_yes_and_no_in_other_languages(column, labels):
    assert column(labels).kind == "boolean"


def test_infinity_is_counted_apart_from_gaps(column):
    read = column(["1.5", "inf", "-Infinity", ""])
    assert (cells(read), read.non_finite) == ([1.5, None, None, None], 2)


@pytest.mark.parametrize("stray", ["about 12", "12 kg", "€3", "1.2.3"])
def test_stray_words_among_measurements_become_counted_gaps(column, stray):
    read = column([f"${row}.5" for row in range(20)] + [stray])
    assert (read.kind, cells(read)[-2:], read.numeric_cells, read.stray_cells) == ("number", [19.5, None], 20, 1)


def test_invoice_numbers_with_a_prefix_on_some_are_one_mixed_column(column):
    read = column([str(536365 + row // 3) for row in range(90)] + ["C536379"])
    assert (read.kind, read.numeric_cells, read.stray_cells) == ("category", 90, 1)
    assert cells(read)[::90] == ["536365", "C536379"]


def test_an_open_ended_level_is_not_a_stray(column):
    assert column(["0", "1", "2", "3+"] * 10).levels.tolist() == ["0", "1", "2", "3+"]


def test_digits_that_are_codes_keep_their_spelling(column):
    assert cells(column(["007", "7", "NA"])) == ["007", "7", None]
    keys = [str(10**18 + row) for row in range(10)]
    assert cells(column(keys)) == keys
    assert cells(column(["007", "7"], types={"x": "number"})) == [7, 7]


def test_none_and_na_are_levels_among_text(column):
    read = column(["None", "NA", "EU", "?", "", "eu", " EU"])
    assert read.levels.tolist() == ["EU", "NA", "None"]
    assert read.gaps.sum() == 2


def test_accents_stored_either_way_are_one_level(column):
    assert column(["caf\xe9", "cafe\u0301", "bar"]).levels.tolist() == ["bar", "caf\xe9"]


def test_booleans_keep_their_labels(column):
    for labels in (["No", "Yes"], ["FALSE", "TRUE"]):
        read = column([*labels, "NA"])
        assert (read.kind, cells(read)) == ("boolean", [*labels, None])


def test_quoted_labels_lose_their_quotes(read):
    assert contents(read("x,y\n'a','-1'\n'b','1'\n")) == {"x": ["a", "b"], "y": [-1, 1]}


def test_markers_match_numbers_by_value_and_text_in_any_case(read):
    text = "a;b;y\n-200,0;unknown;0\n1,5;Unknown;-200\n0;0;1\n"
    assert contents(read(text, missing=["-200", "unknown"])) == {
        "a": [None, 1.5, 0],
        "b": [None, None, 0],
        "y": [0, None, 1],
    }
    assert contents(read(text, missing={"a": ["0"]}))["y"] == [0, -200, 1]


@pytest.mark.parametrize(
    "texts",
    [
        ["2024-01-31", "2024-02-01"],
        ["31/01/2024", "01/02/2024"],
        ["1/31/24", "2/1/24"],
        ["31.01.2024", "1.2.2024"],
        ["2024/1/31", "2024/02/01"],
        ["31-Jan-24", "1 February 2024"],
        ["Wed, Jan 31, 2024", "February 1st 2024"],
        ["20240131T000000", "20240201T0100+0100"],
        ["20240131T000000.000Z", "2024-02-01T000000"],
        ["31. Jänner 2024", "01 Feb 2024"],
        ["31 de enero de 2024", "1er févr. 2024"],
        ["31JAN2024:00:00:00", "2024-Feb-01"],
        ["2024-01-31T01:00:00+01:00", "2024-02-01T00:00:00Z"],
    ],
)
def test_spellings_of_dates(column, texts):
    read = column([*texts, "NA"])
    assert (read.kind, cells(read)) == ("date", [*days("2024-01-31", "2024-02-01"), None])


def test_times_count_as_parts_of_a_day(column):
    read = column(["1/31/2024 6:00 PM", "2024-01-31 18:00:00", "1/31/2024 18.00.00"])
    assert cells(read) == days("2024-01-31 18:00") * 3


@pytest.mark.parametrize("texts", [["18.00.00", "19.00.00"], ["18:00", "9:30"], ["1.2.10", "1.3.11"], ["May", "June"]])
def test_what_only_resembles_a_date_is_a_category(column, texts):
    assert column(texts).kind == "category"


def test_day_or_month_first_is_asked_about(column):
    texts = ["01/02/2024", "03/04/2024"]
    with pytest.raises(InputError, match="Column 'x'") as raised:
        column(texts)
    assert raised.value.key == "data.date_format"
    assert cells(column(texts, date_format="%d/%m/%Y")) == days("2024-02-01", "2024-04-03")
    assert cells(column([f"{text} 12:00" for text in texts], date_format="%m/%d/%Y"))[0] == days("2024-01-02 12:00")[0]
    assert column(texts, drop=["x"]).kind == "category"


def test_both_orders_in_one_column_are_an_error(column):
    with pytest.raises(InputError, match="day first and"):
        column(["31/01/2024", "01/31/2024"])


def test_another_column_settles_day_or_month_first(read):
    table = read("a,b,y\n01/02/2024,31/01/2024,0\n03/04/2024,01/01/2024,1\n")
    assert cells(table.columns["a"]) == days("2024-02-01", "2024-04-03")
    assert notes(table.source)["dates"] == {"order": "day", "columns": ["a", "b"]}


@pytest.mark.parametrize("number", ["20240131", "45322", "1706659200", "20240131000000"])
def test_numbers_declared_as_dates(column, number):
    assert cells(column([number] * 2, types={"x": "date"})) == days("2024-01-31") * 2


@pytest.mark.parametrize("name", ["date", "OrderDate", "date_of_birth", "created_at", "Bestelldatum", "shipdate"])
def test_serials_under_the_name_of_a_date_are_dates(name):
    for values in ([45322, 45323.5, 0], ["45322", "2024-02-01 12:00", ""]):
        column = load({name: values, "y": 1}).columns[name]
        assert (column.kind, cells(column)) == ("date", [*days("2024-01-31", "2024-02-01 12:00"), None])


@pytest.mark.parametrize(
    ("name", "low"),
    [("salary", 45322), ("paid_to_date", 45322), ("candidate", 45322), ("price_on_date", 45322), ("date", 31)],
)
def test_other_numbers_are_no_serials(name, low):
    assert load({name: [low, 45323.5], "y": 1}).columns[name].kind == "number"


@pytest.mark.parametrize("known", [0, 30])
def test_a_month_in_a_spelling_that_is_not_known_is_blamed_and_makes_no_gaps(column, known):
    texts = [f"{day + 1} mar 2024" for day in range(known)] + ["3 sty 2024", "14 lut 2024"]
    with pytest.raises(InputError, match="spelling of the month"):
        column(texts, time="x")


def test_declared_types(column):
    assert column(["10.0", "2.0"], types={"x": "category"}).levels.tolist() == ["10", "2"]
    assert column(["1.1", "1.10"], types={"x": "category"}).levels.tolist() == ["1.1", "1.10"]
    assert column(["a", "a"], types={"x": "text"}).kind == "text"
    assert column(["5", "5"], types={"x": "identifier"}).kind == "identifier"
    assert cells(column(["5", "a", "b"], types={"x": "number"})) == [5, None, None]


@pytest.mark.parametrize(
    ("options", "key"),
    [
        ({"types": {"x": "number"}}, "data.types"),
        ({"types": {"x": "date"}}, "data.date_format"),
        ({"time": "x"}, "data.time"),
        ({"date_format": "%Q"}, "data.date_format"),
    ],
)
def test_a_declaration_that_cannot_hold_names_its_key_and_no_value(column, options, key):
    with pytest.raises(InputError) as raised:
        column(["secret", "private"], **options)
    assert raised.value.key == key
    assert "secret" not in str(raised.value)


def test_na_among_words_is_a_gap_and_among_codes_a_level(column):
    assert cells(column(["male", "female", "NA", "male"])) == ["male", "female", None, "male"]
    assert cells(column(["EU", "APAC", "NA", "EU"])) == ["EU", "APAC", "NA", "EU"]
    assert cells(column(["gravel", "NA", "NA", "NA"])) == ["gravel", "NA", "NA", "NA"]


@pytest.mark.parametrize("levels", [["none", "yes"], ["-", "yes"], ["no", "none", "yes"]])
def test_none_is_an_answer_beside_yes(column, levels):
    assert cells(column(levels * 2)) == levels * 2
    assert cells(column(["True", "False", "None"])) == ["True", "False", None]


@pytest.mark.parametrize(("number_gap", "level"), [("", "NA"), ("NA", None)])
@pytest.mark.parametrize("before", [0, 300])
def test_one_file_has_one_meaning_of_na(read, small_blocks, number_gap, level, before):
    rows = "Attchd,TA,1.5,EU,0\nDetchd,Gd,2.5,APAC,1\n" * (before + 1)
    table = contents(read(f"type,quality,area,region,y\n{rows}NA,NA,{number_gap},NA,0\n"))
    assert [table[name][-1] for name in ("type", "quality", "region")] == [level, level, "NA"]


def test_a_marker_matches_a_column_of_float32():
    values = np.array([-999.9, 0.1, 1e20], dtype="float32")
    assert load({"x": values, "y": 1}, missing=["-999.9", "1e20"]).columns["x"].gaps.tolist() == [True, False, True]


@pytest.mark.parametrize("form", ["frame", "arrow-backed", "parquet"])
def test_a_category_of_numbers_stays_a_category(tmp_path, form):
    source = pd.DataFrame({"x": [37, 74, 37, 111], "y": [1, 2, 3, 50]}).astype("category")
    if form == "arrow-backed":
        source = pyarrow.Table.from_pandas(source).to_pandas(types_mapper=pd.ArrowDtype)
    elif form == "parquet":
        source.to_parquet(source := tmp_path / "t.parquet")
    assert contents(load(source)) == {"x": ["37", "74", "37", "111"], "y": ["1", "2", "3", "50"]}
    assert contents(load(source, task="regression", types={"x": "number"})) == {
        "x": [37, 74, 37, 111],
        "y": [1, 2, 3, 50],
    }


@pytest.mark.parametrize("form", ["K{:05}", "{}-k", "{0}{0}{0}x", "é{}", "k" * 20 + "{}"])
def test_many_levels_are_sorted_as_a_few_are(column, form):
    keys = [form.format(number * 7 % 1500) for number in range(1500)]
    read = column(keys)
    assert (read.levels.tolist(), cells(read)) == (sorted(keys), keys)


def test_thousands_are_not_mixed_with_bare_numbers(column):
    thousands = [f"{number / 10}K" for number in range(10, 40)]
    assert column(thousands).is_numeric and not column([*thousands, "348", "726"]).is_numeric
