"""All folds in one matrix product, against a scikit-learn pipeline fitted fold by fold."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Lasso, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from reportgen.models.l1.fitting import Batch, Settings
from tests.data.studies import experiment
from tests.tables import TASKS, table

ALPHA = 0.02


def predictions_of_a_pipeline(task, fit, y, held):
    prepare = make_column_transformer(
        (SimpleImputer(add_indicator=True), list("abcde")), (OneHotEncoder(drop="if_binary"), ["region", "plan"])
    )
    if task == "regression":
        model = TransformedTargetRegressor(Lasso(ALPHA, tol=1e-10), transformer=StandardScaler())
        return make_pipeline(prepare, StandardScaler(), model).fit(fit, y).predict(held)
    model = LogisticRegression(
        l1_ratio=1, C=1 / (ALPHA * len(y)), solver="saga", tol=1e-8, max_iter=9999, random_state=0
    )
    return make_pipeline(prepare, StandardScaler(), model).fit(fit, y).predict_proba(held)


@pytest.mark.parametrize("task", TASKS)
def test_each_fold_imputes_encodes_and_scales_from_its_own_rows(task):
    frame = table(task, rows=250)
    frame["a"] = (1000 + 50 * frame.a).mask(frame.c > 0.8)
    frame["b"] = np.exp(frame.b)
    sample = experiment(frame).sample
    rows, folds = frame.iloc[sample.rows.index], sample.rows.folds(4)
    fits = Batch(sample, folds.fit).fit(Settings(ALPHA), tolerance=2e-6)
    for ours, fit, held in zip(fits, folds.fit, folds.held, strict=True):
        theirs = predictions_of_a_pipeline(task, rows[fit], sample.rows.y[fit], rows[held])
        assert ours.predict(sample.take(held)).values == pytest.approx(
            theirs, abs=1e-2 if task == "regression" else 3e-4
        )


@pytest.mark.parametrize("seed", range(3))
def test_a_regressions_moments_give_the_gradient_that_its_rows_give(seed):
    rng, frame = np.random.default_rng(seed), table("regression", rows=900)
    frame = frame.assign(a=frame.a.mask(frame.c > 0.8), shop=rng.integers(80, size=900), w=rng.gamma(2, size=900))
    sample = experiment(frame.assign(shop="shop " + frame.shop.astype(str)), weight="w").sample
    batch = Batch(sample, sample.rows.folds(4).fit)
    assert batch.problems.moments is not None and len(batch.scaling.encoded) and len(batch.scaling.gappy)
    weights = rng.normal(size=batch.problems.zeros().shape).astype(np.float32)
    by_rows = replace(batch.problems, moments=None).gradient(weights)
    assert batch.problems.gradient(weights) == pytest.approx(by_rows, abs=1e-4)


def test_a_column_that_is_constant_within_a_fold_gets_no_weight_there():
    frame = table(rows=200).assign(spike=0.0)
    frame.loc[::25, "spike"] = 9.0
    sample = experiment(frame).sample
    without_spike = frame.spike.to_numpy()[sample.rows.index] == 0
    fits = Batch(sample, np.array([without_spike, np.ones_like(without_spike)])).fit(Settings(0))
    without, with_spikes = (fit.weights[0, 0, sample.encoder.positions["spike"][0]] for fit in fits)
    assert without == 0
    assert with_spikes != 0
