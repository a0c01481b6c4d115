"""The wording of the news, the data's age and the muted checks, as an email gets them."""

import os
import time

import numpy as np
import pytest

from reportgen.delivery.store import Store
from reportgen.history.brief import briefs_of
from tests.tables import audit, table

FIRST = table(rows=400).assign(e=lambda frame: 50 + 10 * frame.e.round())
GAPS = FIRST.d.mask(FIRST.index % 4 == 0)


@pytest.fixture
def night(tmp_path):
    def night(data, **settings):
        audit(data, suite={"algorithms": ["linear"]}, **settings).write(tmp_path, ["json"])
        return briefs_of(Store(tmp_path).history().records)[-1]

    return night


@pytest.mark.parametrize(
    ("changed", "headline"),
    [
        (FIRST.assign(e=FIRST.e * 10), "`e`: median rose from 50 to 500"),
        (FIRST.assign(e=FIRST.e / 10, d=GAPS), "`e`: median fell from 50 to 5; 1 more column drifted"),
        (FIRST.assign(e=FIRST.e.clip(upper=50)), "`e`: share above 50 went from"),
        (FIRST.assign(d=GAPS), "`d`: share missing went from 0% to 25%"),
        (FIRST.assign(plan=FIRST.plan.mask(FIRST.d > 0, "plus")), "`plan`: share of “"),
        (FIRST.rename(columns={"e": "f"}), "`e` is now `f`"),
        (FIRST.drop(columns="e").assign(f=FIRST.d**2), "`e` is gone; `f` is new"),
        (FIRST.assign(e=np.where(FIRST.e > 50, "high", "low")), "`e` went from number to category"),
        (FIRST.assign(y=FIRST.y.where(FIRST.index % 2 == 0, FIRST.y[::-1].to_numpy())), "AUC fell from a usual 0."),
        (FIRST.assign(d=(FIRST.y == "yes") + FIRST.d / 50), "`d` gives the outcome away"),
    ],
)
def test_a_change_is_told_in_one_concrete_line(night, changed, headline):
    assert night(FIRST).headlines == []
    brief = night(changed)
    assert any(line.startswith(headline) for line in brief.headlines), brief.headlines
    assert len(brief.headlines) == len(brief.news)


def test_the_line_is_about_the_column_that_is_new_tonight(night):
    night(FIRST)
    night(FIRST.assign(e=FIRST.e * 10))
    assert night(FIRST.assign(e=FIRST.e * 10, d=GAPS)).headlines == ["`d`: share missing went from 0% to 25%"]


def test_the_age_and_the_muted_checks(night, tmp_path):
    FIRST.to_csv(tmp_path / "t.csv", index=False)
    os.utime(tmp_path / "t.csv", (time.time() - 9 * 86400,) * 2)
    brief = night(tmp_path / "t.csv", checks={"mute": [{"code": "data-drift", "columns": "e", "reason": "seasonal"}]})
    assert brief.data_age.startswith("The data was 9 days old when read")
    assert brief.muted == ["Drifting data, for `e`: seasonal"]
    assert (night(FIRST).data_age, night(FIRST).muted) == (None, [])
