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
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks import intervals
from reportgen import InputError
from reportgen.analyses.model.errors import class_errors
from reportgen.analyses.model.threshold import cheapest_threshold, weigh_thresholds
from reportgen.analyses.shift.stability import of_score
from reportgen.config.schema import Costs
from reportgen.models.metrics import value_of
from tests.tables import audit, findings, table

COSTS = {"false_positive": 1, "false_negative": 5}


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
