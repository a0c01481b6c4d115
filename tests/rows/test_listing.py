"""Which rows are listed, and what is said of each."""

import json

import numpy as np
import pandas as pd
import pytest

from tests.checks.helpers import days, the, two_files
from tests.tables import TASKS, audit, table

LINEAR = {"suite": {"algorithms": ["linear"]}}


def listed(report, code):
    rows = report.rows
    return rows[rows.code == code]


@pytest.fixture(scope="module")
def faulty(tmp_path_factory):
    """The report, and the frame with each row's line in its file as the index."""
    frame = table(rows=600)
    frame.loc[100:139, "a"] = -999
    frame.loc[[7, 300], "b"] = [4000, -5000]
    frame.loc[[3, 4], "y"] = None
    flipped = frame[220:230].assign(y=lambda f: f.y.map({"yes": "no", "no": "yes"}))
    frame = pd.concat([frame, frame[200:215], flipped], ignore_index=True)
    frame.insert(0, "ref", [f"{number:05}" for number in range(len(frame))])
    path = tmp_path_factory.mktemp("rows") / "loans.csv"
    path.write_text("# exported on Monday\n" + frame.to_csv(index=False))
    return audit(path, id="ref", **LINEAR), frame.set_index(frame.index + 3)


@pytest.mark.parametrize(
    ("code", "positions", "column"),
    [
        ("disguised-missing", range(100, 140), "a"),
        ("outliers", [7, 300], "b"),
        ("missing-target", [3, 4], None),
        ("duplicate-rows", range(600, 615), None),
        ("conflicting-labels", [*range(220, 230), *range(615, 625)], None),
    ],
)
def test_a_findings_rows_are_listed_by_line_and_id(faulty, code, positions, column):
    report, frame = faulty
    rows = listed(report, code)
    assert list(rows.line) == list(frame.index[positions])
    assert list(rows.id) == list(frame.ref.iloc[positions])
    assert set(rows.file) == {"loans.csv"}
    assert set(rows.column.fillna("")) == {column or ""}


def test_a_copy_points_to_its_original_and_shares_its_side(faulty):
    report, frame = faulty
    assert list(listed(report, "duplicate-rows").same_as_line) == list(frame.index[200:215])
    conflicts = listed(report, "conflicting-labels")
    assert set(conflicts.groupby("same_as_line").side.nunique()) == {1}
    assert listed(report, "missing-target")[["side", "prediction"]].isna().all(axis=None)


def test_no_row_position_is_in_the_json(faulty):
    text = json.dumps(faulty[0].to_dict())
    assert '"00100' not in text and "100, 101" not in text and "same_as" not in text


@pytest.mark.parametrize("task", TASKS)
def test_the_worst_errors_are_wrong_and_come_worst_first(task):
    frame = table(task)
    rows = listed(audit(frame, **LINEAR), "worst-error")
    actual = frame.y.to_numpy()[rows.line - 1]
    assert len(rows) == 20 and (rows.prediction != actual).all()
    if task == "regression":
        errors = np.abs(rows.prediction - actual)
        assert errors.is_monotonic_decreasing and errors.min() > 15  # the noise has a spread of 10
    if task == "binary":
        assert np.abs(rows.score - (actual == "yes")).is_monotonic_decreasing


def test_rows_that_were_set_aside_are_listed_and_the_others_keep_their_lines():
    frame = table("regression")
    frame.loc[:59, "y"] = -999
    frame.loc[400, "b"] = 4000
    report = audit(frame, **LINEAR)
    assert [one["code"] for one in report.to_dict()["set_aside"]] == ["disguised-missing"]
    assert list(listed(report, "disguised-missing").line) == list(range(1, 61))
    assert listed(report, "disguised-missing").prediction.isna().all()
    assert list(listed(report, "outliers").line) == [401]


def test_an_overlap_names_the_line_in_each_file(tmp_path):
    frame = table(rows=600)
    frame = pd.concat([frame, frame[10:90]], ignore_index=True)
    report = audit(**two_files(frame, tmp_path, 200), **LINEAR)
    rows = listed(report, "train-test-overlap")
    assert len(rows) == the(report, "train-test-overlap").facts["copies"] == 80
    assert (set(rows.file), set(rows.side)) == ({"test.csv"}, {"test"})
    assert (list(rows.line), list(rows.same_as_line)) == (list(range(122, 202)), list(range(12, 92)))


def test_early_test_rows_and_unseen_levels_are_listed(tmp_path):
    frame = table(rows=600).assign(day=days(600))
    frame.loc[500:509, "day"], frame.loc[590:, "region"] = "2021-01-01", "abroad"
    report = audit(**two_files(frame, tmp_path, 100), time="day", **LINEAR)
    assert list(listed(report, "time-overlap").line) == list(range(2, 12))
    assert list(listed(report, "unseen-category").line) == list(range(92, 102))


def test_a_muted_finding_lists_no_rows():
    frame = table(rows=300)
    frame.loc[5, ["a", "b"]] = 4000
    report = audit(frame, checks={"mute": [{"code": "outliers", "columns": ["a"]}]}, **LINEAR)
    assert list(listed(report, "outliers").column) == ["b"]


def test_hidden_test_scores_hide_the_test_rows_predictions():
    frame = table()
    frame.loc[:59, "a"] = -999
    rows = audit(frame, test_scores="none", **LINEAR).rows
    tested = rows[rows.side == "test"]
    assert set(tested.code) == {"disguised-missing"}
    assert tested[["prediction", "score"]].isna().all(axis=None)


@pytest.mark.parametrize(
    ("pattern", "settings", "shown"),
    [
        ("L{}", {}, True),
        ("L{}", {"sensitive": ["ref"]}, False),
        ("user{}@example.org", {}, False),
        ("user{}@example.org", {"public": ["ref"]}, True),
    ],
)
def test_an_id_is_shown_unless_it_is_sensitive_or_personal(pattern, settings, shown):
    frame = table(rows=200).assign(ref=[pattern.format(number) for number in range(200)])
    rows = audit(frame, id="ref", **settings, **LINEAR).rows
    assert list(rows.id.fillna("")) == [pattern.format(line - 1) if shown else "" for line in rows.line]


@pytest.mark.parametrize("sensitive", [[], ["points"]])
def test_a_column_of_scores_is_given_on_its_own_scale_unless_it_is_sensitive(sensitive):
    frame = table(rows=300).assign(points=lambda f: 600 + 40 * f.a)[["y", "points"]]
    frame.loc[5:7, "points"] = np.nan
    report = audit(frame, sensitive=sensitive, model={"scores": "points", "threshold": 610})
    rows = listed(report, "worst-error")
    assert set(rows.side) == {"test"}
    assert list(listed(report, "missing-scores").line) == [6, 7, 8]
    if sensitive:
        assert rows[["prediction", "score"]].isna().all(axis=None)
    else:
        assert list(rows.score) == list(frame.points[rows.line - 1])
        assert list(rows.prediction) == list(np.where(rows.score >= 610, "yes", "no"))
