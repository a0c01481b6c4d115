import numpy as np
import pandas as pd
import pytest

from tests.checks.helpers import days, follow, passed, skipped, the, two_files
from tests.tables import audit, table


def with_copies(count):
    frame = table(rows=800)
    frame.iloc[800 - count :] = frame.iloc[:count].to_numpy()
    return frame


@pytest.mark.parametrize(("copies", "severity"), [(100, "critical"), (6, "warning"), (1, "info")])
def test_training_rows_in_the_test_file(tmp_path, copies, severity):
    files = two_files(with_copies(copies), tmp_path, 200)
    report = audit(**files)
    finding = the(report, "train-test-overlap", severity)
    assert f": {copies} with the same features as a training row." in finding.message
    assert ("a forest scores" in finding.message) == (severity != "info")
    assert passed(report, "duplicate-rows") and passed(follow(finding, **files), "train-test-overlap")


def test_copies_with_other_outcomes_get_no_lines_that_would_not_work(tmp_path):
    frame = with_copies(40)
    frame.loc[760:, "y"] = "yes"
    assert not the(audit(**two_files(frame, tmp_path, 200)), "train-test-overlap").config


def test_ids_shared_by_the_two_files(tmp_path):
    frame = table().assign(key=np.r_[0:450, 400:550])
    finding = the(audit(**two_files(frame, tmp_path, 150), id="key"), "train-test-overlap", "warning")
    assert "33% of the test set: 50 with the same `key`." in finding.message and finding.columns == ["key"]


def test_a_plain_split_parts_copies():
    frame, plain = pd.concat([table(rows=300)] * 2), {"split": {"method": "random"}}
    report = audit(frame, **plain)
    finding = the(report, "train-test-overlap", "critical")
    assert "Use the default split" in finding.next_step
    assert the(report, "duplicate-rows").cause is None  # the copies are still there once the split is mended
    assert passed(follow(finding, frame, **plain), "train-test-overlap")


def test_training_on_the_future():
    frame, settings = table().assign(day=days(600)), {"time": "day", "split": {"method": "stratified"}}
    finding = the(audit(frame, **settings), "time-overlap", "warning")
    assert finding.facts["share"] > 0.95 and finding.next_step.startswith("Split by time.")
    mended = follow(finding, frame, **settings)
    assert passed(mended, "time-overlap")
    assert skipped(mended, "group-leak") == "In a split by time, known groups may recur."


def test_a_test_file_from_the_same_period(tmp_path):
    files = two_files(table().assign(day=days(600)[np.r_[0:450, 419:569]]), tmp_path, 150) | {"time": "day"}
    finding = the(audit(**files), "time-overlap", "warning")
    assert "30 test rows (20%)" in finding.message and "Use a test file from after" in finding.next_step
    assert passed(follow(finding, **files), "time-overlap")


def test_time_has_to_be_declared(clean):
    assert skipped(clean["binary"], "time-overlap") == "No time column is declared (data.time)."
