import numpy as np
import pandas as pd
import pytest

from tests.checks.helpers import check, follow, judge, passed, skipped, the, two_files
from tests.tables import TASKS, audit, table


@pytest.mark.parametrize("task", TASKS)
def test_duplicates_are_counted_and_priced(task):
    frame = pd.concat([table(task, 300)] * 2)
    report = audit(frame)
    finding = the(report, "duplicate-rows", "warning")
    price = finding.facts["inflation"]
    assert finding.message.startswith("300 rows are copies of other rows. That is 50% of the table")
    assert price["with_fault"] > price["without_fault"] + 0.08
    assert f"{price['without_fault']:.3f} when they are kept together" in finding.message
    assert "This audit keeps copies together" in finding.message
    assert passed(report, "conflicting-labels") and passed(report, "train-test-overlap")
    assert passed(follow(finding, frame), "duplicate-rows")


def test_one_copy_is_a_note():
    frame = table()
    finding = the(audit(pd.concat([frame, frame[:1]])), "duplicate-rows", "info")
    assert finding.title == "1 row is a copy of another row" and "forest" not in finding.message


def test_a_clump_is_spread_over_both_sides():
    frame = table()
    frame.loc[:199, list("abcde")], frame.loc[:199, ["region", "plan"]] = 0.5, ["north", "plus"]
    finding = the(audit(frame), "duplicate-rows", "warning")
    assert "appears 200 times, with 2 different outcomes" in finding.message
    assert "keeps" not in finding.message


@pytest.mark.parametrize("shared", [0.0, 1.5])
def test_few_valued_answers_repeat_by_nature(shared):
    rng = np.random.default_rng(0)
    answers = np.digitize(shared * rng.normal(size=(1000, 1)) + rng.normal(size=(1000, 5)), [-0.6, 0.6])
    frame = pd.DataFrame(answers).add_prefix("q").assign(y=answers.sum(axis=1) + rng.normal(0, 2, 1000) > 5)
    assert frame.duplicated().mean() > 0.5
    report = audit(frame)
    assert all(passed(report, code) for code in ("duplicate-rows", "conflicting-labels", "train-test-overlap"))


@pytest.mark.parametrize(("duplicates", "severity"), [(30, "warning"), (2, "info")])
def test_twins_with_other_outcomes(duplicates, severity):
    frame = table()
    others = frame[:duplicates].assign(y=lambda f: f.y.map({"yes": "no", "no": "yes"}))
    report = audit(pd.concat([frame, others]))
    finding = the(report, "conflicting-labels", severity)
    assert f"In {duplicates} sets of rows with equal features ({2 * duplicates} rows in all)" in finding.message
    assert f"at least {duplicates} rows" in finding.message and passed(report, "duplicate-rows")


def thinned(task, label, rows):
    frame = table(task, 1000)
    return frame.drop(frame.index[frame.y == label][rows:])


def test_imbalance_asks_for_costs():
    frame = thinned("binary", "yes", 30)
    finding = the(audit(frame), "class-imbalance", "warning")
    assert f"That is 30 rows. Always answering “no” would be {1 - 30 / len(frame):.1%} accurate" in finding.message
    assert finding.config["model"]["costs"]["false_negative"] == round((len(frame) - 30) / 30)
    assert "follows the costs" in skipped(follow(finding, frame), "class-imbalance")
    assert (
        "already sets the threshold" in the(audit(frame, model={"threshold": 0.2}), "class-imbalance", "info").next_step
    )


def test_imbalance_among_many_classes():
    finding = the(audit(thinned("multiclass", "blue", 20)), "class-imbalance", "warning")
    assert "“blue”" in finding.title and "class by class" in finding.next_step and not finding.config


def test_a_rare_class_of_two_cannot_be_merged():
    finding = the(audit(thinned("binary", "yes", 5)), "rare-class", "warning")
    assert "The class “yes” has too few rows" in finding.title
    assert "4 training rows and 1 test row." in finding.message and "merge" not in finding.next_step


def test_rare_classes_are_not_merged_by_their_numbers():
    frame = table("multiclass").assign(y=lambda f: f.y.map({"red": 4, "green": 5, "blue": 6}))
    frame.loc[:7, "y"] = [3] * 4 + [8] * 4
    finding = the(audit(frame, task="multiclass"), "rare-class")
    assert finding.title.startswith("2 classes have") and "merge each" in finding.next_step
    assert not finding.config


@pytest.mark.parametrize("code", ["class-imbalance", "rare-class"])
def test_a_number_has_no_classes(clean, code):
    assert skipped(clean["regression"], code) == "The target has no classes."


def test_few_rows(tiny):
    assert "has 24 distinct training rows for 7 features" in the(tiny, "small-sample", "warning").message


def test_few_groups():
    finding = the(audit(table().assign(site=np.arange(600) % 10), group="site"), "small-sample")
    assert "The 480 training rows come from only 8 groups" in finding.message
    assert finding.next_step.startswith("Collect more groups")


def test_more_columns_than_rows():
    wide = pd.DataFrame(np.random.default_rng(0).normal(size=(130, 110))).add_prefix("x")
    finding = the(audit(table(rows=130).join(wide)), "small-sample")
    assert finding.title == "There are more columns than rows" and "by luck alone" in finding.message


def test_few_test_rows(tmp_path):
    frame = table(rows=300)
    finding = the(audit(frame, split={"test_size": 0.04}), "small-sample")
    assert "It has 12 rows" in finding.message
    assert passed(follow(finding, frame, split={"test_size": 0.04}), "small-sample")
    assert not the(audit(**two_files(frame, tmp_path, 12)), "small-sample").config


def test_removing_copies_leaves_the_conflicts_in_view():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.integers(0, 6, (1500, 6))).add_prefix("x")
    frame["y"] = frame.x0 + frame.x1 > 5
    frame = pd.concat([frame, frame[:700], frame[700:730].assign(y=lambda rows: ~rows.y)])
    (before,), (after,) = (judge("conflicting-labels", frame, deduplicate=one) for one in (False, True))
    assert after.facts.sets == before.facts.sets >= 30 and after.severity == "warning"
    assert not judge("duplicate-rows", frame, deduplicate=True)


@pytest.mark.parametrize(("difference", "severity"), [(0.5, "info"), (25, "warning")])
def test_repeated_measurements_conflict_only_if_they_differ_much(difference, severity):
    frame = table("regression")
    (finding,) = judge("conflicting-labels", pd.concat([frame, frame[:60].assign(y=frame.y + difference)]))
    assert finding.severity == severity


@pytest.mark.parametrize(("ragged", "severity"), [("auto", "warning"), ("skip", "info")])
def test_broken_lines_are_a_finding_that_says_where(tmp_path, ragged, severity):
    lines = table().to_csv(index=False).splitlines()
    (tmp_path / "whole.csv").write_text("\n".join(lines))
    lines[99] += ",secret"
    (tmp_path / "t.csv").write_text("\n".join(lines))
    finding = the(audit(tmp_path / "t.csv", ragged=ragged), "malformed-rows", severity)
    assert finding.facts == {"lines": 1, "rows": 599, "file": "t.csv", "first_line": 100}
    assert "It is line 100 of `t.csv`" in finding.message
    assert check(audit(tmp_path / "whole.csv", ragged=ragged), "malformed-rows")[0] == "passed"
