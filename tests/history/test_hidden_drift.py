"""Drift in columns whose values are not stored."""

import json

import numpy as np
import pytest

from reportgen.analyses.shift.nights import distances
from reportgen.data.privacy import Privacy
from reportgen.data.table import Column
from reportgen.history import summaries
from reportgen.history.summaries import summarise
from tests.history.reading import alarms, finding, items, reason
from tests.report.reading import words
from tests.tables import table

ROWS = 1500
RNG = np.random.default_rng(3)
FRAME = table(rows=ROWS).assign(
    salary=RNG.normal(5e4, 5e3, ROWS).round(),
    faith=RNG.choice(["aaa", "bbb", "ccc"], ROWS),
    shop=[f"S{number}x" for number in RNG.integers(0, 60, ROWS)],
)
HIDDEN = {"sensitive": ["salary", "faith"]}


def levels(codes, prefix="L"):
    return Column("c", "category", codes, np.array([f"{prefix}{code}" for code in range(codes.max() + 1)], object))


def drifted(before, now, hidden):
    summary = summarise(before, Privacy(frozenset("c" if hidden else "")))
    return any(one.distance >= 0.1 and one.p_value < 5e-5 for one in distances(summary, len(before.values), now))


@pytest.mark.parametrize(
    ("column", "values", "aspect", "headline"),
    [
        ("salary", FRAME.salary * 100, "size", "values are larger than before"),
        ("salary", FRAME.salary / 1000, "size", "values are smaller than before"),
        ("salary", FRAME.salary.mask(FRAME.index % 3 == 0, 51234), "repeats", "rows crowd into fewer values"),
        ("faith", FRAME.faith.mask(FRAME.index % 2 == 0, "aaa"), "repeats", "rows crowd into fewer values"),
        ("shop", FRAME.shop.mask(FRAME.index % 10 > 0, "XX"), "repeats", "rows crowd into fewer values"),
        ("shop", FRAME.shop.str.replace("S", "T"), "mix", "the mix of values has changed"),
    ],
    ids=["larger", "smaller", "a default", "a hidden level", "collapsed", "recoded"],
)
def test_drift_is_found_and_no_value_is_told(night, column, values, aspect, headline):
    night(FRAME, **HIDDEN)
    document = night(FRAME.assign(**{column: values}), **HIDDEN)
    (item,) = items(document, "data-drift").values()
    assert (item["column"], item["level"], item["cut"], item["medians"]) == (column, None, None, None)
    assert item["aspect"] == aspect
    assert f"`{column}`: {headline}" in night.record["brief"]["headlines"]


def test_the_summary_of_a_hidden_column_is_the_same_whatever_its_values_are():
    """So no guess can be checked against it, hashed or not."""
    hidden = Privacy(frozenset("c"))
    for count in (2, 10, 200):
        codes = RNG.integers(0, count, 2000)
        assert summarise(levels(codes), hidden) == summarise(levels(count - 1 - codes, "other"), hidden)
    for first, second in [(FRAME.salary, 120_000 - FRAME.salary), (FRAME.index % 2, 70 + FRAME.index % 2)]:
        one, other = (summarise(Column("c", "number", v.to_numpy(float)), hidden) for v in (first, second))
        assert one == other


@pytest.mark.parametrize("count", [51, 60, 300])
def test_no_bucket_singles_out_a_level(count):
    column = levels(RNG.integers(0, count, 20_000))
    buckets = summarise(column, Privacy(frozenset())).buckets
    assert min(buckets) > 2 * summaries.value_counts(column).mean() / 20_000
    column.values[:5000] = 0
    assert summarise(column, Privacy(frozenset())).buckets == []


@pytest.mark.parametrize("hidden", [True, False])
@pytest.mark.parametrize("count", [2, 5, 60, 1000])
def test_samples_of_one_distribution_have_not_drifted(count, hidden):
    rng = np.random.default_rng(count)
    for skew, sizes in [(0, (2000, 40)), (0, (300, 3000)), (1, (2000, 40)), (1, (500, 500))] * 15:
        shares = 1 / np.arange(1, count + 1) ** skew
        before, now = (levels(rng.choice(count, size, p=shares / shares.sum())) for size in sizes)
        assert not drifted(before, now, hidden)


def test_a_table_that_grows_by_new_customers_has_not_drifted(night):
    frame = FRAME.assign(basket=[f"B{row // 5}x" for row in range(ROWS)])
    night(frame[:700])
    assert alarms(night(frame[:760])) == alarms(night(frame)) == set()


def test_the_checklist_names_what_was_not_tested_in_full(night, monkeypatch):
    monkeypatch.setattr(summaries, "MAX_SUMMARIES", 10)
    night(FRAME, **HIDDEN)
    told = reason(night(FRAME, **HIDDEN), "data-drift")
    assert [name for name in FRAME if f"`{name}`" in told] == ["salary", "faith", "shop"]
    assert "order of magnitude: salary" in words(night.report.to_html())


def test_values_that_were_stored_before_a_column_was_hidden_are_compared_and_not_quoted(night):
    night(FRAME)
    document = night(FRAME.assign(salary=FRAME.salary + 4000, faith=FRAME.faith.replace("aaa", "ddd")), **HIDDEN)
    assert {one["aspect"] for one in items(document, "data-drift").values()} == {"mix"}
    assert set(items(document, "data-drift")) == {"salary", "faith"}
    assert "aaa" not in json.dumps([document, night.record])
    assert ",000" not in finding(document, "data-drift")["message"]


def test_the_commoner_spelling_of_a_level_may_change(night):
    night(FRAME.assign(plan=FRAME.plan.where(FRAME.index % 3 == 0, FRAME.plan.str.title())))
    assert alarms(night(FRAME.assign(plan=FRAME.plan.where(FRAME.index % 3 > 0, FRAME.plan.str.title())))) == set()
