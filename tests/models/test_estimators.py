"""Our estimators against scikit-learn's contract and its solvers."""

import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer, load_diabetes, load_wine
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import Lasso, LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import StratifiedKFold, cross_val_score, train_test_split
from sklearn.preprocessing import scale
from sklearn.utils.estimator_checks import parametrize_with_checks

from reportgen import L1LogisticRegression, L1Regression


def scaled(load):
    X, y = load(return_X_y=True)
    return scale(X), y


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@parametrize_with_checks([L1LogisticRegression(), L1Regression()])
def test_the_scikit_learn_contract(estimator, check):
    check(estimator)


@pytest.mark.parametrize("load", [load_breast_cancer, load_wine])
def test_coefficients_and_exact_zeros_agree_with_saga(load):
    X, y = scaled(load)
    ours = L1LogisticRegression(alpha=0.02, tol=1e-8).fit(X, y)
    saga = LogisticRegression(
        l1_ratio=1, C=1 / (0.02 * len(y)), solver="saga", tol=1e-8, max_iter=50_000, random_state=0
    )
    saga.fit(X, y)
    assert 0.4 < np.mean(ours.coef_ == 0) < 0.9
    assert np.array_equal(ours.coef_ == 0, saga.coef_ == 0)
    assert ours.coef_ == pytest.approx(saga.coef_, abs=2e-4)
    assert ours.predict_proba(X) == pytest.approx(saga.predict_proba(X), abs=2e-4)


def test_regression_agrees_with_lasso():
    X, y = scaled(load_diabetes)
    ours, lasso = L1Regression(alpha=2).fit(X + 5, y), Lasso(alpha=2, tol=1e-12).fit(X + 5, y)
    assert (ours.coef_ == 0).sum() == (lasso.coef_ == 0).sum() > 0
    assert [*ours.coef_, ours.intercept_] == pytest.approx([*lasso.coef_, lasso.intercept_], abs=1e-3)


def test_the_history_holds_the_penalised_loss_after_each_epoch():
    X, y = scaled(load_breast_cancer)
    model = L1LogisticRegression(learning_rate=0.1, epochs=60).fit(X, y)
    assert len(model.loss_history_) == model.n_iter_ == 60
    assert (np.diff(model.loss_history_) < 0).all()
    penalty = model.alpha * np.abs(model.coef_).sum()
    assert model.loss_history_[-1] == pytest.approx(log_loss(y, model.predict_proba(X)) + penalty)


def test_the_textbook_folds_on_features_scaled_beforehand():
    X, benign = load_breast_cancer(return_X_y=True)
    X, _, y, _ = train_test_split(X, 1 - benign, test_size=0.2, random_state=42)
    model = L1LogisticRegression(alpha=0, learning_rate=0.5, epochs=2500, random_state=3)
    scores = cross_val_score(model, scale(X), y, cv=StratifiedKFold(10))
    assert (scores.mean(), scores.std()) == pytest.approx((0.971, 0.022), abs=5e-4)


def test_steps_that_diverge_stay_finite_and_warn(monkeypatch):
    monkeypatch.setattr("reportgen.models.l1.estimators.AUTO_EPOCHS", 500)
    with pytest.warns(ConvergenceWarning):
        model = L1Regression(learning_rate=50).fit(*scaled(load_diabetes))
    assert np.isfinite(model.coef_).all()
    assert not model.converged_


@pytest.mark.parametrize("wrong", [{"alpha": -1}, {"learning_rate": 0}, {"epochs": 2.5}, {"tol": "auto"}])
def test_a_bad_parameter_is_named(wrong):
    with pytest.raises(ValueError, match=next(iter(wrong))):
        L1Regression(**wrong).fit([[0], [1]], [0, 1])
