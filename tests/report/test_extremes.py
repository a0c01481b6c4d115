"""Values at the ends of what floats and the calendar hold, and a report that cannot be drawn whole."""

import numpy as np
import pytest

from reportgen.report import formatting, page
from tests.tables import audit, table

STEPS = np.random.default_rng(0).integers(0, 50, 150)
LAST_DAYS = (np.datetime64("9999-12-31") - 8 * STEPS).astype(str)
FIRST_DAYS = (np.datetime64("0001-01-01") + STEPS).astype(str)


@pytest.mark.parametrize(
    ("columns", "settings"),
    [
        ({"v": 1e15 + STEPS}, {"subgroups": "v"}),
        ({"a": lambda frame: 1e15 + (10 * frame.a).round()}, {}),
        ({"y": lambda frame: 1e15 + (3 * frame.a + STEPS / 9).round()}, {"task": "regression"}),
        ({"end": LAST_DAYS, "start": FIRST_DAYS}, {}),
        ({"end": LAST_DAYS}, {"time": "end"}),
    ],
)
def test_extreme_values_spoil_nothing(columns, settings):
    report = audit(table(rows=150).assign(**columns), **settings)
    assert "incomplete" not in report.to_html().partition("<body")[2].lower()
    assert report.to_dict()["faults"] == []


def test_a_part_that_cannot_be_drawn_makes_the_verdict_incomplete_in_python_too(monkeypatch):
    monkeypatch.setattr(page, "column_table", lambda *_: 1 / 0)
    report = audit(table(rows=150))
    assert "incomplete" in report.to_html().partition("<body")[2].lower()
    assert report.verdict == report.to_dict()["verdict"] == "incomplete"


@pytest.mark.parametrize(("days", "text"), [(2_932_897, "31 December 9999"), (-800_000, "1 January 1")])
def test_a_day_beyond_the_calendar_is_printed_as_its_end(days, text):
    assert formatting.cell(days, "date").replace(" 000", " ") == text
