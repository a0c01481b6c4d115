"""`data.weight` reaches every fit and score. scikit-learn and repeated rows give the independent answers."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit
from sklearn import metrics
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks import intervals
from reportgen import InputError
from reportgen.analyses.inflation import reference_predictions
from reportgen.analyses.model.errors import class_errors
from reportgen.analyses.model.threshold import cheapest_threshold, weigh_thresholds
from reportgen.analyses.shift.nights import distances
from reportgen.analyses.shift.stability import of_columns, of_score
from reportgen.config.schema import Costs
from reportgen.data.privacy import Privacy
from reportgen.data.rows import Rows
from reportgen.data.table import Column
from reportgen.history.summaries import summaries_of, watched
from reportgen.models.metrics import value_of
from tests.checks.helpers import the
from tests.data.studies import experiment
from tests.tables import audit, findings, table

COSTS = {"false_positive": 1, "false_negative": 5}
BIASED = {"logisticregression__class_weight": [None, {0: 1, 1: 10}]}
"""The second undoes the weights, and wins if a search scores its candidates without them."""
BY_LOG_LOSS = {"cv": 2, "scoring": "neg_log_loss"}


def book(rows=6000, seed=0):
    """Loans of which about 8% default. `risk` is the true chance."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(rows, 2)).round(4), columns=["a", "b"])
    frame["risk"] = expit(frame.a - 0.5 * frame.b - 2.9).round(5)
    return frame.assign(y=(rng.random(rows) < frame.risk).astype(int))


def oversampled(frame):
    """Every default, and a tenth of the other loans."""
    kept = frame[(frame.y == 1) | (frame.index % 10 == 0)]
    return kept.assign(w=np.where(kept.y == 1, 1, 10))


@settings(max_examples=12, deadline=None, derandomize=True)
@given(st.sampled_from(intervals.TASKS), st.integers(0, 1000))
def test_whole_weights_give_the_estimates_of_repeated_rows(task, seed):
    rng = np.random.default_rng(seed)
    (plain, other), times = intervals.simulated(task, 30, 300, False, rng), rng.integers(1, 5, 300)
    weighted = replace(plain, rows=replace(plain.rows, weight=times.astype(float)))
    repeated = plain.take(np.repeat(np.arange(300), times))
    for name in (*task.metrics, *intervals.FOR_SUBGROUPS[task.name]):
        assert value_of(name, weighted) == pytest.approx(value_of(name, repeated)), name
    assert of_score(weighted, other, task).psi.value == pytest.approx(of_score(repeated, other, task).psi.value)
    if task.has_threshold:
        assert cheapest_threshold(weighted, Costs(**COSTS)) == cheapest_threshold(repeated, Costs(**COSTS))


def test_a_validation_with_whole_weights_equals_one_of_repeated_rows():
    frame = book(1500).assign(w=lambda f: f.index % 3 + 1, side=lambda f: np.where(f.b > 0, "east", "west"))
    given = {"model": {"scores": "risk"}, "subgroups": ["side"]}
    weighted = audit(frame, weight="w", **given).to_dict()
    repeated = audit(frame.loc[frame.index.repeat(frame.w)].drop(columns="w"), **given).to_dict()

    def values(document):
        scores = [document["model"]["test"], *(level["scores"] for level in document["subgroups"])]
        tenths = [one[key] for one in document["validation"]["deciles"] for key in ("outcome", "lift", "gains")]
        found = [*(one for part in scores for one in part.values()), *tenths, document["model"]["calibration"]["slope"]]
        return [one["value"] for one in found]

    assert values(weighted) == pytest.approx(values(repeated))
    auc = metrics.roc_auc_score(frame.y, frame.risk, sample_weight=frame.w)
    assert weighted["model"]["test"]["roc_auc"]["value"] == pytest.approx(auc)


@pytest.mark.parametrize(
    "given",
    [
        {},
        {"model": {"algorithm": "linear"}},
        {"estimator": LogisticRegression()},
        {"estimator": make_pipeline(make_column_transformer((StandardScaler(), ["a", "b"])), LogisticRegression())},
        {"estimator": GridSearchCV(make_pipeline(StandardScaler(), LogisticRegression()), {}, cv=2)},
        {"estimator": GridSearchCV(make_pipeline(StandardScaler(), LogisticRegression()), BIASED, **BY_LOG_LOSS)},
        {"estimator": FixedThresholdClassifier(LogisticRegression(), threshold=0.2)},
    ],
)
def test_a_model_of_an_oversampled_book_predicts_the_true_rate(given):
    report, new = audit(oversampled(book(9000)).drop(columns="risk"), weight="w", **given), book(seed=1)
    assert report.model.predict_proba(new)[:, 1].mean() == pytest.approx(new.risk.mean(), rel=0.25)
    assert not findings(report, "target-leak")
    assert "Each row counts by its weight in `w`." in report.to_dict()["summary"]["about"]


def test_a_threshold_from_an_oversampled_sample_is_right_with_weights_and_a_finding_without():
    development, now = oversampled(book(20_000)), book(seed=1).assign(w=1)
    given = {"model": {"scores": "risk", "costs": COSTS}}
    weighted = audit(development, test_path=now, weight="w", **given)
    assert weighted._audit.measured.model.audited.threshold == pytest.approx(1 / 6, abs=0.05)
    assert not findings(weighted, "target-shift")
    for groups in ({}, {"group": "branch"}):
        old, new = (one.drop(columns="w").assign(branch=lambda f: f.index // 10 % 8) for one in (development, now))
        (finding,) = findings(audit(old, test_path=new, **groups, **given), "target-shift")
        assert finding.severity == "warning" and "threshold was chosen on the development rows" in finding.message


@pytest.mark.parametrize(("wrong", "told"), [(-1, "negative"), (np.nan, "missing"), (np.inf, "missing or infinite")])
def test_a_weight_that_cannot_count_is_refused(wrong, told):
    frame = table().assign(w=lambda f: f.a.abs().mask(f.index == 4, wrong))
    with pytest.raises(InputError, match=f"'w' is {told} in 1 of the rows, first in row 5"):
        audit(frame, weight="w")


@pytest.mark.parametrize(("column", "told"), [("region", "must hold numbers"), ("y", "is the target"), ("z", "is 0")])
def test_a_column_that_cannot_be_the_weight_is_refused(column, told):
    with pytest.raises(InputError, match=told):
        audit(table().assign(z=0), weight=column)


@pytest.mark.parametrize("estimator", [KNeighborsClassifier(), CalibratedClassifierCV(KNeighborsClassifier())])
def test_an_estimator_that_takes_no_weights_is_refused(estimator):
    with pytest.raises(InputError, match="cannot take the weights"):
        audit(table().assign(w=lambda f: f.e.abs()), weight="w", estimator=estimator)


def test_equal_weights_change_nothing_and_rows_without_weight_are_left_out():
    frame = table(rows=300)
    padded = pd.concat([frame.assign(w=2.5), table(rows=50, seed=1).assign(w=0)], ignore_index=True)
    assert audit(padded, weight="w").to_dict()["model"]["test"] == audit(frame).to_dict()["model"]["test"]


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("task", intervals.TASKS[::2], ids=lambda task: task.name)
def test_every_kind_of_interval_covers_with_few_clusters_and_with_many(task, weighted):
    """So few repeats can only bound each kind loosely. benchmarks/intervals.py measures them."""
    shares = np.array(list(intervals.coverage(task, weighted, 80, population=(10_000, 200_000)).values()))
    assert shares.min() >= 0.85 and (shares.mean(axis=0) >= 0.93).all()


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.integers(0, 1000))
def test_the_table_of_thresholds_and_the_confusion_matrix_round_weighted_counts_alike(seed):
    task = intervals.TASKS[0]
    predictions, _ = intervals.simulated(task, 30, 300, True, np.random.default_rng(seed))
    current = weigh_thresholds(predictions, 0.5).current
    (_, false_alarms), (missed, found) = class_errors(predictions, task).confusion
    assert (current.false_alarms, current.missed, current.found) == (false_alarms, missed, found)


def cases_and_controls(rate, seed=0):
    """500 of each, weighted to the rate. `risk` is the true chance."""
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.repeat([0, 1], 500))
    frame = pd.DataFrame({"a": (rng.normal(size=1000) + 2 * y).round(4), "b": rng.normal(size=1000).round(4), "y": y})
    return frame.assign(w=np.where(y, 1, (1 - rate) / rate), risk=expit(2 * frame.a - 2 + np.log(rate / (1 - rate))))


def test_the_reference_model_learns_a_class_of_little_weight_and_predicts_its_rate():
    frame = cases_and_controls(0.001).drop(columns="risk")
    honest = reference_predictions(experiment(frame, weight="w").sample)
    assert np.median(honest.values[honest.y == 0, 1]) < 0.001 < np.median(honest.values[honest.y == 1, 1]) < 0.1
    leaking = reference_predictions(experiment(frame.assign(refund=frame.y * frame.a.abs()), weight="w").sample)
    assert value_of("roc_auc", leaking) > 0.99


def test_right_labels_of_an_oversampled_class_are_no_suspects():
    report = audit(cases_and_controls(0.02, seed=1).drop(columns="risk"), weight="w")
    assert not findings(report, "suspect-labels")
    assert "That share is weighted, and rests on 500 rows." in the(report, "class-imbalance").message


def test_a_class_of_very_little_weight_keeps_its_counts_and_its_cheapest_threshold():
    frame, costs = cases_and_controls(0.0002), {"false_positive": 1, "false_negative": 5000}
    report = audit(frame, weight="w", model={"scores": "risk", "costs": costs})
    model = report.to_dict()["model"]
    (_, _), (missed, found) = model["confusion"]["counts"]
    assert found / (found + missed) == pytest.approx(model["test"]["recall"]["value"], abs=0.05)
    assert model["threshold"] == pytest.approx(1 / 5001, rel=0.01)
    assert "a probability of 0.02%" in report.to_html() and "every 100,000 rows that the" in report.to_html()


@pytest.mark.parametrize("side", [0, 1])
def test_one_enormous_weight_is_a_small_sample(side):
    frame = table("regression", rows=400).assign(w=1.0)
    sides = [frame[:300].copy(), frame[300:].copy()]
    assert not findings(audit(sides[0], test_path=sides[1], weight="w"), "small-sample")
    sides[side].iloc[3, -1] = 1e9
    finding = the(audit(sides[0], test_path=sides[1], weight="w"), "small-sample", "warning")
    assert f"{['300 training', '100 test'][side]} rows are worth only 1 of equal weight" in finding.message


def test_another_way_of_sampling_is_no_drift_and_a_median_is_weighted():
    def night(step, seed):
        whole = book(12_000, seed)
        whole["income"] = (whole.a + 3 * whole.y).mask((whole.y == 1) & (whole.b < 0))
        kept = whole[(whole.y == 1) | (whole.index % step == 0)]
        dataset = experiment(kept.assign(w=np.where(kept.y, 1, step)), weight="w").dataset
        return dataset, whole.income.median()

    (first, median), (second, _) = night(20, 0), night(2, 1)
    stored = summaries_of(first, Privacy(frozenset()))["income"]
    (income,) = [column for column in watched(second) if column.name == "income"]
    moves = list(distances(stored, len(first), income))
    assert [one.aspect for one in moves] == ["gaps", "numbers"] and min(one.p_value for one in moves) > 0.01
    assert moves[1].medians == pytest.approx((median, median), abs=0.15)


@pytest.mark.parametrize(("first_shop", "shift"), [(0, "none"), (150, "large")])
def test_many_rare_levels_that_come_and_go_are_a_shift(first_shop, shift):
    rng = np.random.default_rng(0)
    shops = Column("shop", "category", np.r_[rng.integers(200, size=3000), first_shop + rng.integers(200, size=3000)])
    rows = Rows.independent(np.zeros(6000))
    assert of_columns([shops], rows.take(np.arange(3000)), rows.take(np.arange(3000, 6000)))[0].shift == shift
