"""What whole reports say of groups, series and sorted rows."""

import numpy as np

from tests.checks.helpers import days, the, two_files, visits
from tests.tables import audit, recording, table


def test_groups_by_prefix():
    frame, person = visits(table(), 10)
    finding = the(audit(frame.assign(who=[f"P{one}_{row}" for row, one in enumerate(person)])), "group-leak")
    assert finding.title == "Rows that share the first part of `who` are on both sides of the split"
    assert "the rows fall into 60 groups" in finding.message and "recognising the group" in finding.message


def test_declared_groups_that_inflate_nothing(tmp_path):
    files = two_files(table().assign(who=np.arange(600) % 100), tmp_path, 120)
    finding = the(audit(**files, group="who"), "group-leak", "warning")
    assert "120 of the 120 test rows belong to a group that is also in training" in finding.message
    assert "no clear inflation" in finding.message and "split by group" in finding.next_step


def test_a_series_with_and_without_dates():
    finding = the(audit(recording()), "serial-rows")
    assert "In the order of the file" in finding.message and finding.next_step.startswith("Split by blocks")
    finding = the(audit(recording("regression").assign(day=days(600))), "serial-rows")
    assert "In the order of `day`" in finding.message and finding.next_step.startswith("Declare `day`")


def test_no_algorithm_is_advised_for_its_score_on_a_shuffled_series():
    report = audit(recording(), checks={"thresholds": {"inflation": 0.9}})
    assert "squared error is" in the(report, "serial-rows", "warning").message
    page = " ".join(report.to_html().split())
    assert "cannot rank the algorithms" in page and "clearly beats" not in page


def test_a_split_by_blocks():
    page = " ".join(audit(recording(), split={"method": "blocks"}).to_html().split())
    assert "cut into blocks of neighbouring rows" in page and "holds whole blocks" in page
    assert "drawn at random" not in page


def test_a_sorted_file_and_an_identifier_that_follows_it():
    report = audit(table("regression").sort_values("y").assign(case_id=range(600)))
    order, identifier = the(report, "sorted-rows"), the(report, "identifier-leak")
    assert order.title == "The rows are sorted by `y`" and order.next_step.startswith("Shuffle before")
    assert identifier.title == "The identifier `case_id` predicts the outcome"
