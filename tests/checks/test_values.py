import numpy as np
import pandas as pd
import pytest

from reportgen.analyses.data.sentinels import find_sentinels
from tests.checks.helpers import follow, judge, noise, passed, skipped, the
from tests.data.studies import dataset
from tests.tables import audit, table


def test_a_few_gaps_are_a_note_and_many_are_a_warning():
    frame = table()
    frame.loc[:29, "d"], frame.loc[:299, "e"] = np.nan, np.nan
    report = audit(frame)
    few, many = the(report, "missing-values", "info"), the(report, "missing-values", "warning")
    assert "`d` has missing values. `d` is missing in 30 rows (5.0%)" in few.message
    assert "`e` has many missing values. `e` is missing in 300 rows (50%)" in many.message
    assert "treats gaps in the same way" in few.next_step and not few.config
    assert "may itself mean something" in many.next_step and not many.config


def test_a_long_list_of_columns_is_cut_short():
    frame = table(rows=200)
    for row, name in enumerate(frame.columns[:-1]):
        frame.loc[row, name] = None
    finding = the(audit(frame), "missing-values")
    assert finding.title == "7 columns have missing values"
    assert "in 1 row (0.5%)" in finding.message and "The same goes for 1 more column: `plan`" in finding.message


def test_rows_without_an_outcome():
    frame = table()
    frame.loc[:59, "y"] = None
    finding = the(audit(frame), "missing-target", "warning")
    assert finding.message.startswith("60 rows have no outcome. `y` is empty in 10% of the rows")
    frame = table()
    frame.loc[0, "y"] = None
    assert the(audit(frame), "missing-target", "info").title == "1 row has no outcome"


@pytest.mark.parametrize("code", [0, -1, -200, 999])
def test_a_code_in_a_feature(code):
    frame = table()
    frame["pressure"] = (80 + 10 * noise(600)).round(1)
    frame.loc[:47, "pressure"] = code
    finding = the(audit(frame), "disguised-missing", "warning")
    assert f"`pressure` is {code} in 48 rows (8.0%)".replace("-", "−") in finding.message
    (item,) = finding.facts["items"]
    assert frame.pressure[48:].between(item["low"], item["high"]).mean() >= 0.98
    assert "real measurement" in finding.message
    assert passed(follow(finding, frame), "disguised-missing")


rng = np.random.default_rng(0)
REAL = {
    "a count": rng.poisson(2, 1000),
    "spending": np.where(rng.random(1000) < 0.4, 0, rng.lognormal(4, 0.6, 1000)),
    "seldom no spending": np.where(rng.random(1000) < 0.15, 0, rng.lognormal(4, 0.5, 1000)),
    "a scale around zero": rng.integers(-1, 2, 1000),
    "a clipped measurement": np.clip(rng.normal(0, 30, 1000), -40, 99).round(2),
    "prices": np.concatenate([rng.uniform(1, 2000, 700).round(), np.repeat([99, 499, 999], 100)]),
    "temperatures": rng.normal(2, 12, 1000).round(),
}


@pytest.mark.parametrize("name", REAL)
def test_real_piles_are_no_codes(name):
    assert not [code for code in find_sentinels(REAL[name].astype(float)) if code.certain]


def test_codes_are_found_in_pairs_and_among_real_values():
    assert {code.value for code in find_sentinels(np.r_[np.arange(18.0, 90), [-9] * 8, [-8] * 8])} == {-9, -8}
    assert [code.value for code in find_sentinels(np.r_[1000 + 300 * noise(500), [999] * 40])] == [999]


def test_zeros_are_real_where_another_column_says_none():
    frame = table()
    frame["garage_area"] = np.r_[[0] * 60, 400 + 50 * noise(540)]
    frame["garage"] = np.where(frame.garage_area == 0, "without", np.tile(["attached", "apart"], 300))
    assert passed(audit(frame), "disguised-missing")


def test_doubtful_zeros_count_where_they_fall_with_certain_ones():
    frame = table()
    frame["pressure"] = np.r_[[0] * 40, 80 + 10 * noise(560)]
    frame["insulin"] = np.r_[[0] * 250, 120 * np.exp(0.6 * noise(350, 2))]
    finding = the(audit(frame), "disguised-missing")
    assert finding.columns == ["pressure", "insulin"] and "hold codes that seem" in finding.title
    assert passed(audit(frame.drop(columns="pressure")), "disguised-missing")


@pytest.mark.parametrize("code", [-200, 0])
def test_a_code_in_the_target_is_critical_and_priced(code):
    frame = table("regression")
    frame["y"] += 100
    frame.loc[:47, "y"] = code
    report = audit(frame)
    finding = the(report, "disguised-missing", "critical")
    price = finding.facts["items"][0]["inflation"]
    assert finding.title.startswith("The target `y`") and "real outcome" in finding.message
    assert price["with_fault"] < 0.2 < 0.5 < price["without_fault"]
    assert f"and {price['without_fault']:.3f} without" in finding.message
    mended = follow(finding, frame)
    assert passed(mended, "disguised-missing")
    assert "or holds a value declared as missing" in the(mended, "missing-target", "info").message


def test_a_code_among_classes():
    frame = table()
    frame["y"] = np.r_[[999] * 30, frame.y[30:] == "yes"]
    finding = the(audit(frame), "disguised-missing", "critical")
    assert "`y` is 999 in 30 rows (5.0%)." in finding.message


def test_infinite_values():
    frame = table()
    frame.loc[:2, "a"] = [np.inf, -np.inf, np.inf]
    report = audit(frame)
    finding = the(report, "non-finite", "warning")
    assert "`a` is infinite in 3 rows" in finding.message and passed(report, "missing-values")
    assert passed(follow(finding, frame), "non-finite")


def test_words_among_numbers():
    frame = table().astype({"a": object})
    frame.loc[:4, "a"] = "see note"
    finding = the(audit(frame), "mixed-types", "warning")
    assert "`a` has 595 numbers and 5 other values; it was read as numbers" in finding.message
    assert passed(follow(finding, frame), "mixed-types")


def test_a_few_levels_that_look_like_numbers_are_only_a_note():
    frame = table().assign(children=np.tile(["0", "1", "2", "3+"], 150))
    finding = the(audit(frame), "mixed-types", "info")
    assert "450 numbers and 150 other values; it was read as one column of categories" in finding.message


@pytest.mark.parametrize(("rows", "severity", "named"), [(20, "warning", True), (2, "info", False)])
def test_spellings(rows, severity, named):
    frame = table()
    frame["region"] = frame.region.replace("north", "aa")
    frame.loc[frame.index[frame.region == "aa"][:rows], "region"] = "Aa"
    finding = the(audit(frame), "spelling-variants", severity)
    assert f"1 value also appears with other capitals, in {rows} rows" in finding.message
    assert ("such as “aa” and “Aa”" in finding.message) == named
    assert "may carry meaning" in finding.message and not finding.config
    assert not any(judge("spelling-variants", frame, **{key: ["region"]}) for key in ("unify", "keep_case"))


@pytest.mark.parametrize("column", ["x", "y"])
@pytest.mark.parametrize(
    "pairs",
    [
        {"Male": "M", "Female": "f"},
        {"Yes": "Y", "No": "N"},
        {"yes": "1", "no": "no"},
        {"Small": "S", "Medium": "M", "Large": "L"},
        {"New York": "N.Y.", "California": "CA", "Ohio": "Ohio"},
    ],
)
def test_short_forms_and_the_lines_that_merge_them(pairs, column):
    long = pd.Series(np.resize(list(pairs), 600))
    frame = table().assign(**{column: long.where(long.index > 120, long.map(pairs))})
    (finding,) = judge("spelling-variants", frame)
    assert (finding.severity, finding.columns, finding.facts.difference) == ("warning", (column,), "short forms")
    merged = dataset(frame, **finding.fix["data"]).columns[column]
    assert list(merged.levels[merged.values]) == list(long)


@pytest.mark.parametrize(
    "levels",
    [
        ["A", "AB", "B", "O"],
        ["A", "AAA", "B", "BBB"],
        ["A", "Aaa", "B", "Baa"],
        ["Car", "Carpet", "Bus", "Business", "Food", "Rent", "Travel"],
        ["M", "Married", "Mixed", "S", "Single"],
        ["N", "NE", "NNE", "S", "SE", "SSE"],
        ["yes", "no", "none"],
    ],
)
def test_levels_that_only_begin_alike(levels):
    assert not judge("spelling-variants", table().assign(x=np.resize(levels, 600)))


def test_ticket_numbers_with_letters_are_only_a_note():
    tickets = [f"PC {100 + row % 40}" if row % 4 == 0 else str(100 + row % 40) for row in range(600)]
    assert [one.severity for one in judge("mixed-types", table().assign(ticket=tickets))] == ["info"]


def test_a_pile_that_is_not_written_like_a_code_is_only_asked_about():
    frame = table("regression")
    frame.loc[:47, "y"] = 5000
    (finding,) = judge("disguised-missing", frame)
    assert finding.severity == "warning" and not finding.fix


def test_spelling_needs_categories():
    frame = table("regression", rows=200).drop(columns=["region", "plan"])
    assert skipped(audit(frame), "spelling-variants") == "No feature is a category."


def test_a_wild_value_is_a_warning():
    frame = table()
    frame.loc[7, "d"] = 54_321
    finding = the(audit(frame), "outliers", "warning")
    assert "`d` has 1 such value, of about 54,000," in finding.message and "outweigh all other rows" in finding.message
    assert not finding.config  # it may be real


def test_a_lone_code_among_the_outliers_can_be_declared():
    frame = table()
    frame.loc[7, "d"] = 99_999
    (finding,) = judge("outliers", frame)
    assert finding.fix == {"data": {"missing": {"d": [99_999]}}}
    assert not judge("outliers", frame, **finding.fix["data"])


def test_milder_outliers_are_a_note():
    frame = table()
    frame.loc[:1, "d"] = [30, 40]
    finding = the(audit(frame), "outliers", "info")
    assert "2 such values, as far out as about 39.5" in finding.message and "outweigh" not in finding.message
    assert not finding.config


def test_a_long_tail_is_no_outlier():
    assert passed(audit(table().assign(income=np.exp(10 + 1.3 * noise(600)).round(2))), "outliers")


def test_outliers_need_numbers():
    assert skipped(audit(table(rows=200)[["region", "plan", "y"]]), "outliers") == "No feature is a number."
