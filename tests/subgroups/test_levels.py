"""How a subgroup column is cut into levels, and which of them are named."""

import json

import numpy as np
import pytest

from reportgen import InputError
from tests.checks.helpers import check, skipped
from tests.data.studies import experiment
from tests.tables import TASKS, audit, table

LINEAR = {"suite": {"algorithms": ["linear"]}}


def levels(report, column):
    return {one["level"]: one for one in report.to_dict()["subgroups"] if one["column"] == column}


def everything_in(report):
    return report.to_html() + json.dumps(report.to_dict(), ensure_ascii=False)


@pytest.fixture(scope="module")
def people():
    rng = np.random.default_rng(3)
    frame = table(rows=1000).assign(
        age=rng.integers(18, 70, 1000).astype(float),
        debt=np.where(np.arange(1000) % 10, 0, np.arange(1000) * 1.37 + 1),
        grade=rng.integers(1, 4, 1000),
        faith=rng.choice(["Animist", "Zoroastrian"], 1000, p=[0.3, 0.7]),
        contact=rng.choice(["ann@example.org", "bob@example.org"], 1000),
        tongue=rng.choice(["Welsh", "Manx", "Cornish", "Norn", "Scots"], 1000, p=[0.6, 0.02, 0.02, 0.02, 0.34]),
        island=np.where(np.arange(1000) < 15, "Rockall", "Britain"),
        joined=np.datetime64("2021-01-01") + rng.integers(0, 730, 1000).astype("timedelta64[D]"),
    )
    frame.loc[:99, "age"] = np.nan
    frame["creed"] = frame.faith.map({"Animist": "creed-A", "Zoroastrian": "creed-Z"})
    named = ["PLAN", {"column": "age", "bins": [25, 45]}, "grade", "e", "faith", "creed", "contact", "tongue"]
    return audit(
        frame,
        subgroups=[*named, "island", "joined", "debt"],
        drop=["plan", "faith", "creed", "contact"],
        sensitive=["faith"],
        **LINEAR,
    )


def test_a_dropped_column_still_has_its_levels_named(people):
    assert list(levels(people, "plan")) == ["basic", "plus"]


def test_numbers_are_cut_at_their_bins_or_their_quartiles_unless_they_are_few(people):
    assert list(levels(people, "age")) == ["under 25", "25 to under 45", "45 and over", "(missing)"]
    assert list(levels(people, "grade")) == ["1", "2", "3"]
    assert list(levels(people, "debt")) == ["up to 0", "over 0"]
    assert list(levels(people, "joined")) == ["2021", "2022"]
    assert [one["rows"] for one in levels(people, "e").values()] == pytest.approx([200] * 4, abs=35)


def test_small_levels_are_pooled_and_not_named(people):
    tongues = levels(people, "tongue")
    assert list(tongues) == ["Scots", "Welsh", "(smaller levels)"]
    assert sum(one["rows"] for one in tongues.values()) == people.to_dict()["split"]["fold_rows"]
    assert "roc_auc" in tongues["(smaller levels)"]["scores"]
    assert levels(people, "island")["(smaller levels)"]["scores"] == {}


def test_sensitive_and_personal_columns_and_their_stand_ins_keep_their_values(people):
    for column in ("faith", "creed", "contact"):
        assert list(levels(people, column)) == ["level 1", "level 2"]
    assert levels(people, "faith")["level 1"]["rows"] > levels(people, "faith")["level 2"]["rows"]
    text = everything_in(people)
    assert [word for word in ("Animist", "Zoroastrian", "creed-Z", "@example.org") if word in text] == []


def test_a_level_of_a_few_people_is_pooled_however_many_rows_they_have():
    frame = table(rows=1000).assign(person=np.arange(1000) // 20)
    frame["ward"] = np.where(frame.person < 5, "Hillside", "Main")
    report = audit(frame, group="person", drop=["ward"], subgroups=["ward"], **LINEAR)
    assert "Hillside" not in everything_in(report)
    assert "two levels" in skipped(report, "subgroup-gap")


@pytest.mark.parametrize("task", TASKS)
def test_a_clean_table_has_its_section_and_no_gap(task):
    report = audit(table(task), subgroups=["region", "plan"], **LINEAR)
    assert check(report, "subgroup-gap") == ("passed", None)
    assert report.to_html().count("The scores of each level of") == 2
    assert report.verdict == "pass"


def test_without_subgroups_nothing_is_assessed():
    report = audit(table(rows=200), **LINEAR)
    assert report.to_dict()["subgroups"] == []
    assert "data.subgroups" in skipped(report, "subgroup-gap")


@pytest.mark.parametrize(
    ("subgroups", "message"),
    [
        (["regoin"], "Did you mean 'region'"),
        (["y"], "is the target"),
        (["plan", "Plan"], "listed twice"),
        ([{"column": "plan", "bins": [1]}], "does not hold numbers"),
    ],
)
def test_a_mistake_is_told_before_any_fit(subgroups, message):
    with pytest.raises(InputError, match=message):
        experiment(table(rows=100), subgroups=subgroups)


def test_bins_must_rise():
    with pytest.raises(InputError, match="rising order"):
        audit(table(rows=100), subgroups=[{"column": "a", "bins": [2, 1]}])
