import numpy as np
import pytest

from tests.checks.helpers import days, follow, noise, passed, skipped, the, two_files
from tests.tables import TASKS, audit, table

ROWS, TEST_ROWS = 1000, 250
IN_TEST = np.arange(ROWS) >= ROWS - TEST_ROWS


@pytest.fixture
def files(tmp_path):
    return lambda frame: two_files(frame, tmp_path, TEST_ROWS)


def test_a_moved_mean(files):
    frame = table(rows=ROWS).assign(e=lambda f: f.e + 0.6 * IN_TEST)
    finding = the(audit(**files(frame)), "feature-shift", "warning")
    (item,) = finding.facts["items"]
    assert finding.title == "`e` differs between training and test rows" and "has a median of" in finding.message
    assert item["quantiles"][1][1] == pytest.approx(frame.e[IN_TEST].median(), abs=0.02)
    assert passed(follow(finding, **files(frame)), "feature-shift")
    hidden = the(audit(**files(frame), sensitive=["e"]), "feature-shift")
    assert "median" not in hidden.message and "of the rows apart" in hidden.message


def test_a_wider_spread_more_gaps_and_other_levels(files):
    frame = table(rows=ROWS).assign(d=lambda f: f.d * (1 + 2 * IN_TEST))
    frame.loc[900:, "e"], frame.loc[750:, "plan"] = np.nan, "plus"
    frame.loc[750:, "region"] = "east"
    finding = the(audit(**files(frame)), "feature-shift")
    assert sorted(finding.columns) == ["d", "e", "plan", "region"] and not finding.config
    assert "`e` is missing in 0% of the training rows and 40% of the test rows" in finding.message
    share = (frame.region[~IN_TEST] == "east").mean()
    assert f"“east” makes up {share:.0%} of the training rows and 100% of the test rows" in finding.message


def test_many_small_moves(files):
    frame = table(rows=ROWS)
    for seed in range(14):
        values = noise(ROWS, seed + 1)
        frame[f"x{seed}"] = values - np.where(IN_TEST, values[IN_TEST].mean() - 0.19, values[~IN_TEST].mean())
    finding = the(audit(**files(frame)), "feature-shift")
    assert finding.title.startswith("Taken together") and "many have moved a little" in finding.message
    assert all(name.startswith("x") for name in finding.columns)


def test_a_changed_relation(files):
    frame = table(rows=ROWS).assign(e=lambda f: np.where(IN_TEST, f.e, 0.8 * f.d + 0.6 * f.e))
    finding = the(audit(**files(frame)), "feature-shift")
    assert finding.columns == ["d", "e"] and "the way they go together has changed" in finding.message


def test_a_moved_class_share(files):
    frame = table(rows=ROWS)
    frame.loc[900:, "y"] = "yes"
    finding = the(audit(**files(frame), positive_class="yes"), "target-shift", "warning")
    before, after = (frame.y == "yes").groupby(IN_TEST).mean()
    assert f"“yes” makes up {before:.0%} of the training rows and {after:.0%} of the test rows" in finding.message
    assert "set the threshold anew" in finding.next_step


def test_a_moved_number(files):
    frame = table("regression", ROWS).assign(y=lambda f: f.y + 12 * IN_TEST)
    finding = the(audit(**files(frame)), "target-shift", "warning")
    assert finding.facts["test"] == pytest.approx(frame.y[IN_TEST].median(), abs=0.5)
    assert "The median of `y`" in finding.message and "threshold" not in finding.next_step


@pytest.mark.parametrize(("rows", "severity"), [(40, "warning"), (3, "info")])
def test_a_new_level(files, rows, severity):
    frame = table(rows=ROWS)
    frame.loc[ROWS - rows :, "region"] = "overseas"
    finding = the(audit(**files(frame)), "unseen-category", severity)
    assert f"In `region`, {rows} test rows" in finding.message and "hold 1 new level" in finding.message
    assert ("such as “overseas”" in finding.message) == (rows >= 10)
    assert passed(follow(finding, **files(frame)), "unseen-category")


def test_a_tail_of_rare_levels_brings_new_ones_by_nature(files):
    frame = table(rows=ROWS).assign(town=[f"town {n}" for n in np.random.default_rng(0).zipf(1.6, ROWS)])
    assert not frame.town[IN_TEST].isin(frame.town[~IN_TEST]).all()
    assert passed(audit(**files(frame)), "unseen-category")


def test_new_levels_need_categories(only_numbers):
    assert skipped(only_numbers, "unseen-category") == "No feature is a category."


@pytest.mark.parametrize("code", ["feature-shift", "target-shift"])
def test_a_shift_needs_rows_or_groups(tiny, code):
    assert skipped(tiny, code) == "There are too few rows to judge."
    grouped = audit(table(rows=200).assign(site=np.arange(200) % 20), group="site")
    assert skipped(grouped, code) == "There are too few groups to judge."


def corrupted(task):
    frame = table(task, ROWS)
    frame.loc[850:, "y"] = frame.y[:150].to_numpy()
    return frame


@pytest.mark.parametrize("task", TASKS)
def test_a_clean_split_has_no_score_gap_and_a_corrupted_test_set_has(files, task):
    assert passed(audit(table(task, ROWS), split={"method": "random"}), "score-gap")
    finding = the(audit(**files(corrupted(task))), "score-gap", "warning")
    assert finding.title.startswith("Models do worse") and "follow another rule" in finding.message
    assert f"{finding.facts['loss_change']:.0%} higher" in finding.message


def test_hidden_test_scores_leave_only_a_direction(files):
    finding = the(audit(**files(corrupted("binary")), test_scores="none"), "score-gap")
    assert finding.facts == {"worse": True, "method": "test_file", "loss_change": None, "p_value": None} and not any(
        map(str.isdigit, finding.message)
    )


def test_an_easier_test_set(files):
    frame = table("regression", ROWS).assign(y=lambda f: f.a + f.b + noise(ROWS) * np.where(IN_TEST, 0.2, 1))
    finding = the(audit(**files(frame)), "score-gap")
    assert finding.title.startswith("Models do better") and "lower" in finding.message and "flatter" in finding.message


def test_a_rule_that_changes_with_time():
    finding = the(audit(corrupted("regression").assign(day=days(ROWS)), time="day"), "score-gap")
    assert "latest period" in finding.message and "retrain often" in finding.next_step


def test_dummies_alone_give_nothing_to_compare():
    report = audit(table(rows=200), suite={"algorithms": ["constant_dummy"]})
    assert skipped(report, "score-gap") == "The suite gave nothing to compare."
    assert report.to_dict()["model"]["rival"]["name"] == "gradient_boosting"


def test_one_absurd_outcome_is_a_warning_on_whichever_side_it_falls():
    frame = table("regression")
    dataset = audit(frame)._audit.measured.data.dataset
    for rows, code, words in (
        (dataset.test, "target-shift", "1 row far outside"),
        (dataset.train, "outliers", "`y` has"),
    ):
        report = audit(frame.assign(y=frame.y.mask(frame.index == rows.index[0], 1e6)))
        (finding,) = [one for one in report.findings if one.code in ("target-shift", "outliers")]
        assert (finding.code, finding.severity) == (code, "warning")
        assert words in finding.message


def test_copied_rows_do_not_explain_a_worse_test_set(files):
    frame = table(rows=ROWS)
    frame.loc[IN_TEST & (frame.index % 3 == 0), "y"] = frame.y.map({"yes": "no", "no": "yes"})
    frame.iloc[-10:] = frame.iloc[:10].to_numpy()
    report = audit(**files(frame))
    assert the(report, "train-test-overlap").severity != "info"
    assert the(report, "score-gap", "warning").cause is None
