import numpy as np
import pandas as pd
import pytest

from tests.checks.helpers import days, follow, noise, passed, skipped, the, two_files
from tests.tables import TASKS, audit, findings, table


def as_number(frame):
    return frame.y / frame.y.std() if frame.y.dtype.kind == "f" else pd.factorize(frame.y)[0]


def leak(frame):
    return the(audit(frame), "target-leak", "critical")


@pytest.mark.parametrize("task", TASKS)
def test_a_leak_by_value_is_priced_and_its_advice_works(task):
    frame = table(task).assign(later=lambda f: as_number(f) + 0.05 * noise(600))
    report = audit(frame)
    finding = the(report, "target-leak", "critical")
    price = finding.facts["items"][0]["inflation"]
    assert finding.columns == ["later"] and "`later` alone predicts `y`" in finding.message
    assert price["with_fault"] > 0.95 and price["without_fault"] < 0.88
    assert f"{price['with_fault']:.3f} with the leaking columns, and {price['without_fault']:.3f}" in finding.message
    assert report.verdict == "fail" and not findings(report, "dominant-feature")
    assert follow(finding, frame).verdict == "pass"


def test_a_leak_by_recoding():
    frame = table("multiclass").assign(status=lambda f: f.y.str[::-1])
    assert "`status` is `y` under other names" in leak(frame).message
    frame.loc[:14, "status"] = "der"
    assert "`status` alone predicts" in leak(frame).message


def test_a_leak_by_bands_of_the_target():
    frame = table("regression").assign(band=lambda f: pd.qcut(f.y, 3, labels=["low", "middle", "high"]))
    assert "`band` cuts `y` into 3 ranges that do not overlap" in leak(frame).message


def test_a_column_filled_in_for_one_outcome():
    frame = table().assign(boat=lambda f: pd.Series(noise(600)).where((f.y == "yes") & (f.index % 3 > 0)))
    finding = leak(frame)
    (item,) = finding.facts["items"]
    assert f"is filled in for {item['hits']} of the {item['rows']} with outcome “yes” and for none" in finding.message
    assert item["rows"] + item["other_rows"] == 480 and item["hits"] / item["rows"] == pytest.approx(2 / 3, abs=0.05)


@pytest.mark.parametrize(("sign", "words"), [(1, "at least"), (-1, "at most")])
def test_a_column_blank_at_one_end_of_a_number(sign, words):
    frame = table("regression")
    at_the_end = sign * frame.y > (sign * frame.y).quantile(0.7)
    finding = leak(frame.assign(review=pd.Series(noise(600)).mask(at_the_end & (frame.index % 4 > 0))))
    assert "`review` is blank for" in finding.message and f"with an outcome of {words}" in finding.message


def test_gaps_that_only_lean_towards_an_outcome_are_no_leak():
    frame = table()
    frame.loc[(frame.index % 10 < 1) | ((frame.y == "yes") & (frame.index % 10 < 4)), "e"] = np.nan
    assert passed(audit(frame), "target-leak")


def test_parts_that_add_up_to_the_target():
    frame = table("regression").assign(first=100 * noise(600), second=lambda f: f.y - f["first"])
    finding = leak(frame)
    assert "A weighted sum of `first` and `second` all but equals `y`" in finding.message
    assert passed(follow(finding, frame), "target-leak")


def test_factors_of_the_target():
    frame = table("regression").assign(y=lambda f: f.y + 50, units=np.exp(noise(600)), price=lambda f: f.y / f.units)
    assert "A product or ratio of `units` and `price`" in leak(frame).message


@pytest.mark.parametrize("labels", [["low", "high"], ["low", "middle", "high"]])
def test_classes_that_are_cut_from_a_sum(labels):
    frame = table().assign(first=noise(600), second=noise(600, 2))
    frame["y"] = pd.qcut(frame["first"] + frame.second, len(labels), labels=labels)
    assert "A cut-off on a weighted sum of `first` and `second` gives `y`" in leak(frame).message


def test_a_family_of_leaks_is_one_finding():
    frame = table("regression")
    frame = frame.assign(tax=frame.y / 5 + 0.1 * noise(600), fee=frame.y + noise(600, 2), part=50 * noise(600, 3))
    finding = leak(frame.assign(rest=frame.y - frame.part))
    assert sorted(finding.columns) == ["fee", "part", "rest", "tax"] and finding.title.startswith("4 columns give")


def test_a_good_measurement_among_others_is_no_leak():
    frame = table()
    for seed, name in enumerate("abcde"):
        frame[name] = (frame.y == "yes") * (3 if name == "a" else 2) + noise(600, seed)
    assert passed(audit(frame), "target-leak")


def test_test_labels_have_no_say_in_a_leak(tmp_path):
    frame = table().assign(later=lambda f: np.where(f.index >= 200, as_number(f), noise(600) > 0))
    assert passed(audit(**two_files(frame, tmp_path, 400)), "target-leak")


@pytest.mark.parametrize("code", ["target-leak", "dominant-feature", "group-leak", "sorted-rows"])
def test_few_rows_cannot_show_what_predicts_the_target(tiny, code):
    assert skipped(tiny, code) == "There are too few rows to judge."


def test_a_column_that_carries_the_model():
    frame = table("regression").assign(y=lambda f: 10 * f.a + f.b + 2.6 * noise(600))
    report = audit(frame)
    finding = the(report, "dominant-feature", "warning")
    assert finding.title == "`a` carries the model" and passed(report, "target-leak")
    assert finding.facts["inflation"]["without_fault"] < 0.1 < 0.9 < finding.facts["inflation"]["with_fault"]
    assert passed(follow(finding, frame), "dominant-feature")


def test_a_merely_strongest_column_is_a_note():
    frame = table("regression").assign(y=lambda f: 10 * f.a + 3 * f.b + 6 * noise(600))
    assert the(audit(frame), "dominant-feature").severity == "info"


def test_a_column_that_the_others_could_replace():
    frame = table("regression").assign(y=lambda f: f.a + f.b + f.c + 0.3 * noise(600))
    frame["sister"] = frame.y + 0.45 * noise(600, 2)
    assert the(audit(frame), "dominant-feature").title == "`sister` all but predicts the outcome by itself"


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
    assert the(report, "duplicate-rows").cause == "train-test-overlap"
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
