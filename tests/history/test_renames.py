"""Columns that come back under other names."""

import numpy as np
import pytest

from tests.history.reading import alarms, finding, items, news
from tests.tables import table

WHOLE = table(rows=700)
FIRST = WHOLE[:600]
FEATURES = [name for name in WHOLE if name != "y"]


def renamed(document):
    return {one["old_name"]: name for name, one in items(document, "schema-change").items() if one["old_name"]}


@pytest.mark.parametrize(
    ("frame", "names"),
    [
        (FIRST.iloc[:, ::-1], {name: f"v{place}" for place, name in enumerate(FEATURES)}),
        (WHOLE, {name: f"v{place}" for place, name in enumerate(FEATURES)}),
        (WHOLE.iloc[:, ::-1], {name: f"x_{name}" for name in FEATURES}),
        (WHOLE.iloc[:, ::-1], {"region": "area"}),
    ],
    ids=["by their values", "by their places", "by their names", "by its levels"],
)
def test_renamed_columns_are_matched_and_stay_a_warning(night, frame, names):
    night(night.exported(FIRST))
    changed, stayed = (night(night.exported(frame.rename(columns=names))) for _ in range(2))
    assert renamed(changed) == renamed(stayed) == names
    assert stayed["changes"]["news"] == []
    undone = night(night.exported(frame))
    assert alarms(undone) == set()
    assert [code for code, *_ in news(undone, "resolved")] == ["schema-change"]


def test_columns_that_cannot_be_told_apart_are_not_paired(night):
    night(night.exported(FIRST))
    document = night(night.exported(WHOLE.drop(columns=["a", "b"]).assign(p=WHOLE.a, q=WHOLE.b)))
    changes = {name: one["change"] for name, one in items(document, "schema-change").items()}
    assert changes == {"a": "removed", "b": "removed", "p": "added", "q": "added"}


def test_another_column_in_the_same_place_is_no_rename(night):
    night(FIRST)
    other = FIRST.assign(e=np.random.default_rng(5).normal(size=len(FIRST)))
    assert renamed(night(other.rename(columns={"e": "f"}))) == {}


@pytest.mark.parametrize("as_file", [True, False])
def test_a_renamed_target_keeps_its_history(night, as_file):
    source = night.exported if as_file else lambda frame: frame
    night(source(FIRST))
    for _ in range(2):
        document = night(source(FIRST.add_prefix("x_")), "x_y")
        assert renamed(document) == {name: f"x_{name}" for name in FIRST}


def test_a_fault_in_a_renamed_column_is_no_news(night):
    gappy = FIRST.assign(e=FIRST.e.mask(FIRST.index % 2 == 0))
    night(gappy)
    document = night(gappy.rename(columns={"e": "income"}))
    assert (news(document, "new"), news(document, "resolved")) == ([("schema-change", "income", "e")], [])
    assert finding(document, "schema-change")["title"] == "`e` seems to have been renamed to `income`"
    assert night.record["brief"]["headlines"][0] == "`e` is now `income`"
