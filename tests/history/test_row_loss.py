"""A table that shrinks, and tables whose size merely varies."""

from datetime import timedelta

import numpy as np
import pandas as pd
import pytest

from reportgen.analyses.trend.size import shrinkage
from reportgen.history.snapshot import Flag, Headline
from tests.history.conftest import MONDAY
from tests.history.reading import alarms, finding, news, status
from tests.tables import table

WHOLE = table(rows=2000)
BLANK = {"series": "", "metric": "", "score": None, "holdout": None, "setup": "", "digest": ""}


def flagged_nights(sizes):
    runs = []
    for day, rows in enumerate(sizes):
        run = Headline(created=MONDAY + timedelta(days=day), rows=rows, **BLANK)
        if runs and shrinkage(runs, run, deduplicated=False):
            run.findings = [Flag(code="row-loss", severity="warning", columns=[])]
        runs.append(run)
    return [day for day, run in enumerate(runs) if run.findings]


def test_a_tenth_of_the_rows_is_a_warning_until_they_are_back(night):
    night(WHOLE)
    fell = night(WHOLE[:200])
    assert night.record["brief"]["headlines"][0] == "Rows fell from 2,000 to 200"
    stayed, back = night(WHOLE[:210]), night(WHOLE)
    assert ("row-loss",) in news(fell, "new")
    assert finding(stayed, "row-loss")["facts"] | {"usual": 2000, "rows": 210} == finding(stayed, "row-loss")["facts"]
    assert ("row-loss",) not in news(stayed, "new")
    assert ("row-loss",) in news(back, "resolved")
    assert alarms(back) == set()


def test_outcomes_that_stop_arriving_are_lost_rows(night):
    night(WHOLE[:900])
    found = finding(night(WHOLE[:900].assign(y=WHOLE.y[:300])), "row-loss")
    assert (found["facts"]["rows"], found["facts"]["without_target"]) == (300, 600)
    assert "from 900 to 300 rows with an outcome" in found["title"]


@pytest.mark.parametrize("by_config", [True, False])
def test_removing_copies_is_no_loss(night, by_config):
    copied = pd.concat([WHOLE[:300]] * 3)
    night(copied)
    for _ in range(2):
        assert status(night(copied, deduplicate=True) if by_config else night(WHOLE[:300]), "row-loss") == "passed"


def test_deduplicating_does_not_hide_a_loss(night):
    night(WHOLE[:900], deduplicate=True)
    assert finding(night(pd.concat([WHOLE[:150]] * 6), deduplicate=True), "row-loss")["facts"]["rows"] == 150


@pytest.mark.parametrize(
    ("sizes", "flagged"),
    [
        ([1000, 500], [1]),
        ([1000, 700], []),
        ([*range(1000, 8000, 1000), 5000, 5100, 8000], [7, 8]),
        ([1000] * 15 + [750], [15]),
        ([1000] * 6 + [700] * 10 + [70], [*range(6, 13), 16]),
        ([1000, 1300, 800, 1200, 750, 1100, 650, 100], [7]),
        ([1000, 1000, 100, 1000, 1000, 100], [2, 5]),
        (([1000] * 5 + [300] * 2) * 4 + [1000, 100], [5, 6, 29]),
    ],
    ids=["halved", "unknown spread", "growing", "steady", "new normal", "batches", "twice", "weekends"],
)
def test_which_nights_have_lost_rows(sizes, flagged):
    assert flagged_nights(sizes) == flagged


@pytest.mark.parametrize("spread", [0.05, 0.15, 0.3])
def test_a_batch_that_varies_is_quiet_and_its_collapse_is_found(spread):
    months = (2000 * np.random.default_rng(0).uniform(1 - spread, 1 + spread, (40, 30))).astype(int)
    found = [flagged_nights([*sizes, 600]) for sizes in months]
    assert all(30 in days for days in found)
    assert sum(len(days) - 1 for days in found) <= 0.002 * months.size
