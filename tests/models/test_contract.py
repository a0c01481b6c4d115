"""Every kind of model keeps the one contract, and is measured by the same code."""

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline

from reportgen.config.schema import Algorithm
from reportgen.models.estimator import UsersEstimator
from reportgen.models.l1.model import L1Model
from reportgen.models.suite import SuiteMember
from tests.data.studies import experiment
from tests.tables import TASKS, cross_validated, table


def linear(prepared):
    return LogisticRegression() if prepared.task.classes else LinearRegression()


def reading(columns, prepared):
    return make_pipeline(make_column_transformer(("passthrough", columns)), linear(prepared))


MODELS = {
    "l1": lambda prepared, frame: L1Model(prepared.config),
    "suite": lambda prepared, frame: SuiteMember(Algorithm(name="linear"), 0),
    "bare estimator": lambda prepared, frame: UsersEstimator.of(prepared, linear(prepared)),
    "pipeline": lambda prepared, frame: UsersEstimator.of(prepared, reading(list("abcde"), prepared)),
}


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("kind", MODELS)
def test_a_fit_learns_nothing_from_rows_outside_its_mask(kind, task):
    frame = table(task, rows=200)
    prepared = experiment(frame)
    model, sample = MODELS[kind](prepared, frame), prepared.sample
    mask = np.arange(len(sample)) % 2 == 0

    def predictions():
        (fitted,) = model.fit_folds(sample, mask[None])
        return fitted.predict(sample).values

    before = predictions()
    sample.rows.y[~mask] = sample.rows.y[~mask][::-1]
    assert predictions() == pytest.approx(before, abs=1e-4)
    assert before.shape == prepared.task.perfect(sample.rows.y).shape and before.std(axis=0).min() > 0.01


@pytest.mark.parametrize("kind", MODELS)
def test_drivers_agree_with_scikit_learns_permutation_importance(kind):
    frame = table("regression", rows=1500).assign(y=lambda f: 3 * f.a - 2 * f.b + f.c + 0.5 * f.pop("e"), e=0.0)
    prepared = experiment(frame)
    drivers = cross_validated(MODELS[kind](prepared, frame), prepared, with_drivers=True).drivers[:3]
    X = frame[list("abc")]
    theirs = permutation_importance(
        LinearRegression().fit(X, frame.y), X, frame.y, scoring="neg_mean_absolute_error", random_state=0
    ).importances_mean
    assert [(one.column, one.direction) for one in drivers] == [("a", 1), ("b", -1), ("c", 1)]
    assert [one.share for one in drivers] == pytest.approx(theirs / theirs.sum(), abs=0.03)


def test_a_column_that_a_pipeline_never_reads_drives_nothing():
    frame = table()
    prepared = experiment(frame)
    model = UsersEstimator.of(prepared, reading(["b", "c"], prepared))
    assert {one.column for one in cross_validated(model, prepared, with_drivers=True).drivers} == {"b", "c"}


def test_the_drivers_of_a_wide_table_are_found_by_blocks():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(600, 300))).add_prefix("x")
    prepared = experiment(frame.assign(y=frame.x7 + frame.x150 - frame.x299), tuning={"calls": 0})
    drivers = cross_validated(L1Model(prepared.config), prepared, with_drivers=True).drivers
    assert {one.column for one in drivers if one.matters} == {"x7", "x150", "x299"}
