"""Sorted rows and series, and the shift checks once a series is split in order."""

import numpy as np
import pytest

from reportgen.errors import NotAssessed
from tests.checks.helpers import days, judge, noise
from tests.tables import TASKS, recording, table

UNSHUFFLED = {"cross_validation": {"shuffle": False}}


def assessed(code, frame, **settings):
    try:
        return judge(code, frame, **settings)
    except NotAssessed:
        return []


@pytest.mark.parametrize("task", TASKS)
def test_rows_sorted_by_the_target_are_a_note_and_no_series(task):
    frame = table(task).sort_values("y")
    (finding,) = judge("sorted-rows", frame)
    assert finding.severity == "info" and finding.facts.by_target and finding.facts.score > 0.9
    assert not finding.facts.dependent and judge("serial-rows", frame) == []


def test_an_order_matters_once_the_folds_follow_it():
    (finding,) = judge("sorted-rows", table("regression").sort_values("a"), **UNSHUFFLED)
    assert finding.severity == "warning" and finding.fix == {"cross_validation": {"shuffle": True}}


def test_rows_in_date_order():
    frame = table().assign(day=days(600))
    (finding,) = judge("sorted-rows", frame)
    assert (finding.severity, finding.facts.score, finding.fix) == ("info", None, {"data": {"time": "day"}})
    assert judge("serial-rows", frame) == []


@pytest.mark.parametrize(
    ("task", "dated", "method", "fix"),
    [
        ("binary", False, "auto", {"split": {"method": "blocks"}}),
        ("regression", True, "auto", {"data": {"time": "day"}}),
        ("regression", True, "random", {"data": {"time": "day"}, "split": {"method": "time"}}),
    ],
)
def test_a_series_that_inflates_the_score(task, dated, method, fix):
    frame = recording(task).assign(day=days(600)) if dated else recording(task)
    (finding,) = judge("serial-rows", frame, split={"method": method})
    assert (finding.severity, finding.fix) == ("critical", fix)
    assert finding.facts.inflation.with_fault > 0.85 and finding.facts.inflation.size > 0.2
    with pytest.raises(NotAssessed):
        judge("serial-rows", frame, **fix.get("data", {}), split=fix.get("split", {}))


def test_a_series_whose_outcome_the_features_explain_costs_nothing():
    frame = recording("regression", 1500)
    assert judge("serial-rows", frame.assign(y=frame.a + frame.a.std() * noise(1500))) == []


def test_a_series_is_never_to_be_shuffled():
    (finding,) = judge("sorted-rows", recording("regression"), **UNSHUFFLED)
    assert finding.facts.dependent and not finding.facts.unshuffled and not finding.fix


def test_a_series_within_each_patient_is_told_once_as_groups():
    frame = recording("regression").assign(patient=np.arange(600) // 30)
    assert [one.severity for one in judge("group-leak", frame)] == ["critical"] and judge("serial-rows", frame) == []


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("settings", [{"time": "day"}, {"split": {"method": "blocks"}, "drop": ["day"]}], ids=str)
def test_wandering_is_no_shift(settings, seed):
    frame = recording("regression", 3000, seed).assign(day=days(3000))
    assert assessed("feature-shift", frame, **settings) == assessed("target-shift", frame, **settings) == []


@pytest.mark.parametrize("change", [np.linspace(0, 3, 3000), np.arange(3000) >= 2400], ids=["trend", "step"])
def test_a_real_change_in_time_still_shows_among_wandering_columns(change):
    frame = recording("regression", 3000).assign(day=days(3000), moved=noise(3000) + change)
    assert [one.columns for one in judge("feature-shift", frame, time="day")] == [("moved",)]
