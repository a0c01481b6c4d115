"""The L1 models as scikit-learn estimators."""

import warnings
from numbers import Integral, Real
from typing import Any, Literal, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from reportgen.models.l1.solver import Loss, Problems, link, solve

AUTO_EPOCHS = 20_000


def random_start(shape: tuple[int, ...], random_state: Any) -> np.ndarray:
    """Small normal weights and a zero bias, the same for every problem of a batch."""
    start = np.zeros(shape)
    start[..., :-1] = check_random_state(random_state).normal(0, 0.01, (shape[1], shape[2] - 1))
    return start


def _shares(sample_weight: Any, rows: int) -> np.ndarray:
    weight = np.ones(rows) if sample_weight is None else np.asarray(sample_weight, float)
    if weight.shape != (rows,) or not (np.isfinite(weight).all() and weight.min() >= 0 and weight.any()):
        raise ValueError("sample_weight must hold one weight for each row: none negative, and not all zero.")
    return weight / weight.sum()


def _exact_optimum(X: np.ndarray, y: np.ndarray, shares: np.ndarray, weights: np.ndarray, alpha: float) -> np.ndarray:
    """Once the signs of the coefficients are known, a squared loss has its optimum in closed form. X is centred."""
    signs, exact = np.sign(weights[:-1]), np.append(np.zeros(X.shape[1]), shares @ y)
    used = np.flatnonzero(signs)
    weighted = X[:, used].T * shares
    exact[used], _, rank, _ = np.linalg.lstsq(weighted @ X[:, used], weighted @ y - alpha * signs[used], rcond=None)
    return exact if rank == len(used) and (np.sign(exact[:-1]) == signs).all() else weights


class _L1Model(BaseEstimator):
    def __init__(
        self,
        alpha: float = 0.01,
        *,
        learning_rate: float | Literal["auto"] = "auto",
        epochs: int | Literal["auto"] = "auto",
        tol: float = 1e-6,
        random_state: Any = None,
    ) -> None:
        self.alpha = alpha
        self.learning_rate = learning_rate
        self.epochs = epochs
        self.tol = tol
        self.random_state = random_state

    def _descend(self, X: np.ndarray, targets: np.ndarray, loss: Loss, sample_weight: Any) -> np.ndarray:
        self._check_parameters()
        learning_rate = None if self.learning_rate == "auto" else self.learning_rate
        shares = _shares(sample_weight, len(X))
        # Centring changes no optimum and speeds the way there, but plain steps must stay the plain update.
        centre = shares @ X if learning_rate is None else np.zeros(X.shape[1])
        problems = Problems(X - centre, targets, shares[None, None], loss)
        history: list[float] = []

        def record(weights: np.ndarray) -> None:
            margins = problems.margins(weights)
            history.append(problems.row_losses(margins)[0] @ shares + self.alpha * np.abs(weights[..., :-1]).sum())

        start = None if self.random_state is None else random_start(problems.zeros().shape, self.random_state)
        epochs = AUTO_EPOCHS if self.epochs == "auto" else self.epochs
        solution = solve(problems, self.alpha, learning_rate, epochs, self.tol, start, record)
        self.loss_history_ = np.array(history)
        self.n_iter_ = solution.epochs
        self.converged_ = bool(solution.converged[0])
        if self.epochs == "auto" and not self.converged_:
            message = f"No convergence in {epochs} epochs. Scale the features, or raise alpha."
            warnings.warn(message, ConvergenceWarning, stacklevel=3)
        weights = solution.weights[0]
        if loss == "squared" and self.converged_ and learning_rate is None:
            weights[0] = _exact_optimum(problems.matrix, targets[0], shares, weights[0], self.alpha)
        weights[:, -1] -= weights[:, :-1] @ centre
        return weights

    def _check_parameters(self) -> None:
        for name in ("alpha", "tol"):
            if not (isinstance(value := getattr(self, name), Real) and float(value) >= 0):
                raise ValueError(f"{name} must be a number of at least 0, not {value!r}.")
        for name, kind in (("learning_rate", Real), ("epochs", Integral)):
            if (value := getattr(self, name)) != "auto" and not (isinstance(value, kind) and float(value) > 0):
                raise ValueError(f"{name} must be 'auto' or a positive number, not {value!r}.")

    def _checked(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return validate_data(self, X, dtype=np.float64, reset=False)


class L1LogisticRegression(ClassifierMixin, _L1Model):
    """Logistic regression (softmax beyond two classes) that minimises mean log loss + alpha * sum(|coef|).

    Parameters
    ----------
    alpha : the strength of the penalty. The intercept is not penalised.
    learning_rate : "auto" takes accelerated steps; a number takes plain proximal steps of that size.
    epochs : the most passes over the data; "auto" runs to convergence.
    tol : converged means that no coefficient's slope exceeds this.
    random_state : None starts from zeros; a seed starts from normal(0, 0.01) weights.

    Attributes
    ----------
    coef_, intercept_, classes_, n_iter_ : as in scikit-learn.
    loss_history_ : the penalised training loss after each epoch.
    converged_ : whether `tol` was reached.
    """

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        X, y = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("The target has one class only, and at least two are needed.")
        targets = np.eye(len(self.classes_))[:, codes]
        binary = len(self.classes_) == 2
        weights = self._descend(
            X, targets[1:] if binary else targets, "logistic" if binary else "softmax", sample_weight
        )
        self.coef_, self.intercept_ = weights[:, :-1], weights[:, -1]
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        margins = self._checked(X) @ self.coef_.T + self.intercept_
        return margins[:, 0] if len(self.classes_) == 2 else margins

    def predict_proba(self, X: Any) -> np.ndarray:
        margins = self.decision_function(X)
        if margins.ndim == 1:
            margins = np.column_stack([np.zeros_like(margins), margins])
        return link(margins, "softmax")

    def predict(self, X: Any) -> np.ndarray:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]


class L1Regression(RegressorMixin, _L1Model):
    """Linear regression that minimises half the mean squared error + alpha * sum(|coef|).

    Its parameters and attributes are those of `L1LogisticRegression`.
    """

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        X, y = validate_data(self, X, y, dtype=np.float64, y_numeric=True)
        weights = self._descend(X, y[None].astype(float), "squared", sample_weight)
        self.coef_, self.intercept_ = weights[0, :-1], float(weights[0, -1])
        return self

    def predict(self, X: Any) -> np.ndarray:
        return self._checked(X) @ self.coef_ + self.intercept_
