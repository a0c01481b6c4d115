"""Each form of proof, on data that has it and on data that only resembles it. These tests read facts."""

import itertools

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer, load_iris, load_wine
from sklearn.metrics import r2_score, roc_auc_score

from reportgen.analyses.statistics import score_alone
from tests.checks.helpers import follow, judge, noise, passed, skipped, the, two_files, visits
from tests.data.studies import experiment
from tests.tables import TASKS, audit, findings, table

ROWS = np.arange(600)
START = pd.Timestamp("2022-01-01")


def as_number(frame):
    return frame.y / frame.y.std() if frame.y.dtype.kind == "f" else pd.factorize(frame.y)[0]


def proofs(frame, **settings):
    found = judge("target-leak", frame, **settings)
    assert all(one.severity == "critical" and one.fix == {"data": {"drop": list(one.columns)}} for one in found)
    return [one.facts.proof for one in found]


def proof(frame, way, *columns, **settings):
    (leak,) = proofs(frame, **settings)
    assert (leak.way, leak.columns) == (way, columns)
    return leak


def in_days(days):
    return START + pd.to_timedelta(np.round(days), "D")


@pytest.mark.parametrize("task", TASKS)
def test_a_copy_with_a_little_noise(task):
    frame = table(task).assign(later=lambda f: as_number(f) + 0.05 * noise(600))
    (finding,) = judge("target-leak", frame)
    assert finding.columns == ("later",) and finding.facts.proof.way == "value"
    assert finding.facts.inflation.with_fault > 0.95 and finding.facts.inflation.without_fault < 0.88
    assert proofs(frame, drop=["later"]) == []


def test_a_recoding_and_a_careless_one():
    frame = table("multiclass").assign(status=lambda f: f.y.str[::-1])
    assert proof(frame, "recoding", "status").levels == 3
    frame.loc[:14, "status"] = "der"
    train = frame.iloc[experiment(frame).dataset.train.index]
    assert proof(frame, "levels", "status").wrong == (train.status != train.y.str[::-1]).sum() > 0


def test_the_target_on_another_scale():
    leak = proof(table("regression").assign(log=lambda f: np.log(f.y + 50).round(3)), "value", "log")
    assert leak.ranked and leak.r2 > 0.9999 and leak.others_r2 < 0.8


def test_classes_that_are_cut_from_a_number_where_nothing_else_predicts():
    frame = table().assign(change=noise(600), y=lambda f: np.where(f.change > 0, "up", "down"))
    assert proof(frame, "cut", "change").wrong == 0


def test_bands_of_the_target():
    frame = table("regression").assign(band=lambda f: pd.qcut(f.y, 3, labels=["low", "middle", "high"]))
    assert proof(frame, "bands", "band").levels == 3


def test_a_column_filled_in_for_one_outcome():
    frame = table().assign(boat=lambda f: pd.Series(noise(600)).where((f.y == "yes") & (f.index % 3 > 0)))
    marker, train = proof(frame, "missingness", "boat").marker, frame.iloc[experiment(frame).dataset.train.index]
    assert (marker.state, marker.label, marker.strays) == ("filled", "yes", 0)
    assert (marker.hits, marker.rows, marker.other_rows) == (train.boat.count(), *train.y.value_counts()[["yes", "no"]])


@pytest.mark.parametrize(("sign", "side"), [(1, "from"), (-1, "up_to")])
def test_a_column_blank_at_one_end_of_a_number(sign, side):
    frame = table("regression")
    at_the_end = sign * frame.y > (sign * frame.y).quantile(0.7)
    frame["review"] = pd.Series(noise(600)).mask(at_the_end & (frame.index % 4 > 0))
    marker = proof(frame, "missingness", "review").marker
    assert (marker.state, marker.side) == ("blank", side) and marker.cut not in set(frame.y)


def test_gaps_that_only_lean_towards_an_outcome():
    frame = table()
    frame.loc[(frame.index % 10 < 1) | ((frame.y == "yes") & (frame.index % 10 < 4)), "e"] = np.nan
    assert proofs(frame) == []


def test_a_question_that_does_not_apply_to_rows_that_are_easy_anyway():
    frame = table(rows=2000)
    frame.loc[frame.a < -1, ["e", "y"]] = np.nan, "no"
    assert proofs(frame) == []


@pytest.mark.parametrize(("state", "value", "rest"), [("not_zero", 1 + ROWS, 0), ("one_value", "sent", "none")])
def test_a_value_that_only_one_class_has(state, value, rest):
    frame = table().assign(refund=lambda f: np.where((f.y == "yes") & (ROWS % 3 > 0), value, rest))
    leak = proof(frame, "marker", "refund")
    assert (leak.marker.state, leak.marker.strays) == (state, 0) and leak.others_wrong > leak.rows / 4


def test_an_amount_that_nearly_all_of_one_class_have_and_a_share_made_from_it():
    """Both also go with `d` within the class, as honest measurements would, and each stands in for the other."""
    frame = table(rows=1500)
    spends = (frame.y == "yes") & (np.arange(1500) % 30 > 0)
    frame["spent"] = np.where(spends, np.exp(frame.d + noise(1500)), 0).round(3)
    frame["share"] = (frame.spent + 0.01) / np.exp(4 + 0.2 * frame.e)
    assert sorted(name for leak in proofs(frame) for name in leak.columns) == ["share", "spent"]


def test_a_value_that_only_one_class_has_because_it_is_a_precondition():
    frame = pd.DataFrame(itertools.product(range(4), repeat=5), columns=list("abcde"))
    accepted = (frame.a > 0) & (frame.b + frame.c + frame.d > 2)
    assert proofs(("level " + frame.astype(str)).assign(y=np.where(accepted, "yes", "no"))) == []


def test_a_value_that_only_one_class_has_where_the_other_columns_know_as_much():
    frame = table().assign(a=lambda f: f.a + 3 * (f.y == "yes"), b=lambda f: f.b - 3 * (f.y == "yes"))
    assert proofs(frame.assign(smell=np.where((frame.y == "yes") & (ROWS % 2 > 0), "foul", "none"))) == []


def test_an_exact_curve_that_nothing_else_predicts_may_be_a_law_but_a_straight_copy_is_not():
    frame = table("regression")
    assert proofs(frame.assign(y=np.exp(frame.e))) == []
    proof(frame.assign(y=(32 + 1.8 * frame.e).round(2)), "value", "e")


def closures(frame):
    """Hundreds of codes in no order, each of one class or of one narrow band."""
    rng = np.random.default_rng(0)
    if frame.y.dtype.kind == "f":
        return rng.permutation(300)[pd.qcut(frame.y + 0.3 * noise(len(frame)), 300, labels=False)]
    return rng.permutation(600)[3 * rng.integers(200, size=len(frame)) + pd.factorize(frame.y)[0]]


@pytest.mark.parametrize(
    ("task", "form"),
    [("binary", "C{}"), ("multiclass", "{}"), ("regression", "C{}"), ("binary", "closed by the desk under rule {}")],
)
def test_hundreds_of_codes_that_fix_the_outcome(task, form):
    frame = table(task, rows=1800)
    frame["closure"] = list(map(form.format, closures(frame)))
    assert proof(frame, "levels", "closure").levels > 200
    assert (experiment(frame).dataset.roles["closure"] == "text") == (" " in form)


def test_narrow_bands_beside_a_coarser_grouping_of_them():
    frame = table("regression", rows=3000)
    band = pd.qcut(frame.y, 35, labels=False)
    frame = frame.assign(y=band + 0.4 * noise(3000), grade=[f"G{one // 7}" for one in band])
    proof(frame.assign(subgrade=[f"S{one}" for one in band]), "levels", "subgrade")


def test_the_same_codes_under_the_name_of_a_person():
    frame = table(rows=1800)
    assert proofs(frame.assign(patient=[f"C{one}" for one in closures(frame)])) == []


def test_codes_that_fix_the_outcome_and_describe_other_columns_too():
    frame, person = visits(table(), 6)
    assert proofs(frame.assign(closure=[f"C{one}" for one in person])) == []


@pytest.mark.parametrize("settings", [{}, {"group": "patient"}])
def test_people_whom_the_other_columns_recognise_do_not_hide_a_leak(settings):
    frame, person = visits(table(), 10)
    frame = frame.assign(patient=[f"P{one}" for one in person], later=lambda f: as_number(f) + 0.05 * noise(600))
    assert proof(frame, "value", "later", **settings).others_wrong > 100


def test_many_levels_with_a_real_effect():
    frame, product = table(rows=3000), np.arange(3000) % 300
    frame["y"] = 3 * noise(300)[product] + frame.a + noise(3000, 2) > 0
    assert proofs(frame.assign(product=[f"P{one}" for one in product])) == []


def test_an_experiment_with_a_large_effect():
    assert proofs(table("regression").assign(dose=ROWS % 6, y=lambda f: 10 * f.dose + noise(600))) == []


def test_parts_that_add_up_to_the_target_are_named_without_the_innocent():
    frame = table("regression").assign(first=100 * noise(600), second=lambda f: 3 * (f.y - f["first"]))
    assert proof(frame, "sum", "first", "second").r2 == pytest.approx(1)


def test_a_sum_with_a_small_remainder_but_not_a_good_linear_fit():
    frame = table("regression").assign(fare=10 * noise(600), tip=4 * noise(600, 2))
    total = frame.fare + frame.tip + noise(600, 3)
    leak = proof(frame.assign(y=total), "sum", "fare", "tip")
    assert leak.r2 == pytest.approx(r2_score(total, frame.fare + frame.tip), abs=0.002)
    assert proofs(frame.assign(y=total, fare=frame.fare / 3, tip=frame.tip / 2)) == []


def test_a_known_column_is_never_to_blame():
    frame = table("regression").assign(first=100 * noise(600), second=lambda f: f.y - f["first"], copy=lambda f: f.y)
    assert proof(frame, "sum", "second", known=["first", "copy"]).beside == ("first",)


def test_a_mean_with_a_small_remainder():
    frame = table("regression").assign(high=10 * noise(600), low=10 * noise(600, 2))
    proof(frame.assign(y=(frame.high + frame.low) / 2 + 0.5 * noise(600, 3)), "sum", "high", "low")


def test_factors_of_the_target():
    frame = table("regression").assign(y=lambda f: f.y + 50, units=np.exp(noise(600)), price=lambda f: f.y / f.units)
    proof(frame, "product", "units", "price")


@pytest.mark.parametrize("labels", [["low", "high"], ["low", "middle", "high"]])
def test_classes_that_are_cut_from_a_sum_or_a_ratio(labels):
    frame = table().assign(first=noise(600), second=noise(600, 2))
    frame["y"] = pd.qcut(frame["first"] + 2 * frame.second, len(labels), labels=labels)
    proof(frame, "sum_cut", "first", "second")
    proof(frame.assign(first=np.exp(frame["first"]), second=np.exp(-frame.second)), "product_cut", "first", "second")


def test_one_amount_below_another():
    frame = table().assign(billed=np.exp(5 + 2 * noise(600)).round(2))
    frame["paid"] = frame.billed * np.where((frame.y == "yes") & (ROWS > 3), 0.99, 1)
    proof(frame, "comparison", "billed", "paid")


@pytest.mark.parametrize(
    ("name", "settings", "guilty"),
    [
        ("due", {}, ("closed",)),
        ("seen", {}, ("seen", "closed")),
        ("seen", {"known": ["seen"]}, ("closed",)),
        ("seen", {"time": "seen"}, ("closed",)),
    ],
)
def test_one_date_before_another(name, settings, guilty):
    frame, first = table(), 900 * np.random.default_rng(0).random(600)
    frame[name], frame["closed"] = in_days(first), in_days(first + np.where(frame.y == "yes", -1, 1) * (2 + ROWS % 7))
    proof(frame, "comparison", *guilty, **settings)
    assert proofs(frame.assign(closed=in_days(first + 5 * noise(600))), **settings) == []


def test_the_time_between_two_dates_blames_the_later():
    frame, first = table("regression"), 9000 * np.random.default_rng(0).random(600)
    frame = frame.assign(left=in_days(first + frame.y + 30), came=in_days(first))
    assert proof(frame, "comparison", "left").beside == ("came",)


def test_a_date_against_one_that_is_spread_over_three_columns():
    frame, arrival = table(), in_days(900 * np.random.default_rng(0).random(600))
    frame = frame.assign(year=arrival.year, month=arrival.month_name(), day=arrival.day)
    frame["changed"] = arrival + pd.to_timedelta(np.where(frame.y == "yes", -1, 1) * (1 + ROWS % 7), "D")
    assert proof(frame, "comparison", "changed").beside == ("year", "month", "day")


def test_a_family_whose_members_would_vouch_for_one_another():
    frame = table("regression")
    frame = frame.assign(tax=frame.y / 5 + 0.1 * noise(600), fee=frame.y + noise(600, 2), part=50 * noise(600, 3))
    leaks = proofs(frame.assign(rest=frame.y - frame.part))
    assert [leak.columns for leak in leaks] == [("tax",), ("fee",), ("part", "rest")]


@pytest.mark.parametrize("load", [load_iris, load_wine, load_breast_cancer])
def test_real_classes_that_lie_apart(load):
    frame = load(as_frame=True).frame.rename(columns={"target": "y"})
    assert proofs(frame) == [] and proofs(frame.assign(y=frame.y == 0)) == []


@pytest.mark.parametrize("distance", [3, 5, 8])
def test_several_measurements_that_each_separate_the_classes(distance):
    frame = table()
    frame["d"], frame["e"] = (distance * (frame.y == "yes") + frame[name] for name in "de")
    assert proofs(frame) == []


def test_measurements_that_each_set_one_class_apart():
    frame = table("multiclass")
    assert proofs(frame.assign(a=frame.a + 20 * (frame.y == "red"), b=frame.b + 20 * (frame.y == "blue"))) == []


def test_one_measurement_that_separates_the_classes_and_goes_with_another():
    frame = table().assign(length=lambda f: 5 * (f.y == "yes") + f.d, width=lambda f: f.d + f.e)
    assert proofs(frame.drop(columns=["d", "e"])) == []


def test_the_one_real_cause_of_a_number():
    assert proofs(table("regression").assign(y=lambda f: 20 * f.a + f.b + noise(600))) == []


def test_test_labels_have_no_say_in_a_leak(tmp_path):
    frame = table().assign(later=lambda f: np.where(f.index >= 200, as_number(f), noise(600) > 0))
    assert passed(audit(**two_files(frame, tmp_path, 400)), "target-leak")


@pytest.mark.parametrize("code", ["target-leak", "dominant-feature", "group-leak", "sorted-rows"])
def test_few_rows_cannot_show_what_predicts_the_target(tiny, code):
    assert skipped(tiny, code) == "There are too few rows to judge."


def test_the_advice_on_a_leak_works():
    frame = table().assign(status=lambda f: f.y.str.upper() + "!")
    report = audit(frame)
    assert report.verdict == "fail" and not findings(report, "dominant-feature")
    assert follow(the(report, "target-leak"), frame).verdict == "pass"


def test_a_column_that_carries_the_model_is_a_note_without_lines_to_paste():
    report = audit(table("regression").assign(y=lambda f: 10 * f.a + f.b + 2.6 * noise(600)))
    finding = the(report, "dominant-feature", "info")
    assert finding.columns == ["a"] and finding.facts["carries"] and not finding.config
    assert finding.facts["inflation"]["without_fault"] < 0.1 < 0.9 < finding.facts["inflation"]["with_fault"]


def test_a_column_that_the_others_could_replace():
    frame = table("regression").assign(y=lambda f: f.a + f.b + f.c + 0.3 * noise(600))
    finding = the(audit(frame.assign(sister=frame.y + 0.4 * noise(600, 2))), "dominant-feature", "info")
    assert finding.columns == ["sister"] and not finding.facts["carries"]


def test_no_column_dominates_a_balanced_model(clean):
    assert all(passed(report, "dominant-feature") for report in clean.values())


def test_a_column_alone_scores_no_more_than_its_best_function():
    # The zeros are rare, so the ranks agree far better than the numbers do.
    grade = np.round(10 + 3 * noise(600))
    study = experiment(table("regression").assign(a=grade, y=np.where(ROWS % 20, grade + 0.3 * noise(600, 2), 0)))
    rows = study.dataset.train
    best = r2_score(rows.y, pd.Series(rows.y).groupby(grade[rows.index]).transform("mean"))
    assert best - 0.05 < score_alone(study.task, rows, grade[rows.index]) <= best


def test_a_column_alone_scores_its_area_under_the_curve():
    study = experiment(table())
    rows = study.dataset.train
    values = study.dataset.columns["b"].values[rows.index]
    assert score_alone(study.task, rows, values) == pytest.approx(roc_auc_score(rows.y, -values))
