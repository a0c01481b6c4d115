"""The algorithms that the audited model is compared with, and how any of them is fitted to a fold."""

from collections.abc import Sequence
from typing import Any, get_args

import numpy as np
from scipy.special import softmax
from sklearn import dummy, ensemble, linear_model, neighbors, svm, tree
from sklearn.base import BaseEstimator, RegressorMixin

from reportgen.config.schema import Algorithm, AlgorithmName, SuiteConfig
from reportgen.data.rows import Folds
from reportgen.errors import InputError, suggestion
from reportgen.models.l1.fitting import Sample
from reportgen.models.tasks import Task

DEFAULT = tuple(name for name in get_args(AlgorithmName) if name != "extra_trees")
DUMMIES = ("constant_dummy", "random_dummy")
MAX_TERMS = 300
"""Of a wider table, these algorithms get the terms that follow the target best in each fold's fitting rows."""


class RandomTargetRegressor(RegressorMixin, BaseEstimator):
    """The stratified dummy's counterpart: it answers with the target of a random training row."""

    def __init__(self, random_state: int | None = None) -> None:
        self.random_state = random_state

    def fit(self, X: np.ndarray, y: np.ndarray) -> "RandomTargetRegressor":
        self.targets_ = y
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        return np.random.default_rng(self.random_state).choice(self.targets_, len(X))


def members(config: SuiteConfig, task: Task) -> list[Algorithm]:
    if config.algorithms == "default":
        return [Algorithm(name=name) for name in DEFAULT]
    for algorithm in config.algorithms:
        known = _default(algorithm.name, task, rows=10, terms=10).get_params()
        for name in algorithm.params.keys() - known.keys():
            raise InputError(
                f"{algorithm.name} has no parameter '{name}'. {suggestion(name, known)}", "suite.algorithms"
            )
    return config.algorithms


def fit_folds(
    algorithm: Algorithm, sample: Sample, folds: Folds, seed: int, extra: Sequence[Sequence[np.ndarray]] = ()
) -> list[list[np.ndarray]]:
    """Predictions for each fold's held rows, and then for each of `extra`, which holds a matrix for each fold."""
    task, y = sample.task, sample.rows.y
    scaling = sample.encoder.scaling(sample.matrix, folds.fit)
    centres, spreads = task.target_scale(y, folds.fit)
    results = []
    for fold, (fit, held) in enumerate(zip(folds.fit, folds.held, strict=True)):
        parts = [sample.matrix[held], *(matrices[fold] for matrices in extra)]
        known, unknown = scaling.apply(sample.matrix[fit], fold), scaling.apply(np.vstack(parts), fold)
        target = y[fit] if task.classes else (y[fit] - centres[fold]) / spreads[fold]
        if known.shape[1] > MAX_TERMS:
            best = _likeliest_terms(known, task.indicators(target))
            known, unknown = known[:, best], unknown[:, best]
        values = _fit_and_predict(algorithm, task, known, target, unknown, seed)
        if not task.classes:
            values = values * spreads[fold] + centres[fold]
        results.append(np.split(values, np.cumsum([len(part) for part in parts[:-1]])))
    return [list(by_fold) for by_fold in zip(*results, strict=True)]


def predicted(model: Any, features: Any, task: Task, labels: np.ndarray | None = None) -> np.ndarray:
    """Numbers, or probabilities of all the task's classes. Scores that are not probabilities keep their order.

    `labels` is for a model that was fitted to the classes' labels rather than their positions.
    """
    if not task.classes:
        return np.asarray(model.predict(features), float).ravel()
    if hasattr(model, "predict_proba"):
        seen = model.predict_proba(features)
    elif hasattr(model, "decision_function"):
        margins = np.asarray(model.decision_function(features), float)
        seen = softmax(
            2 * (np.column_stack([np.zeros_like(margins), margins]) if margins.ndim == 1 else margins), axis=1
        )
    else:
        seen = np.asarray(model.predict(features))[:, None] == model.classes_
    values = task.empty_values(len(seen))
    values[:, model.classes_ if labels is None else list(map(list(labels).index, model.classes_))] = seen
    return values


def _fit_and_predict(
    algorithm: Algorithm, task: Task, features: np.ndarray, target: np.ndarray, unknown: np.ndarray, seed: int
) -> np.ndarray:
    if np.ptp(target) == 0:
        return predicted(_default("constant_dummy", task, *features.shape).fit(features, target), unknown, task)
    model = _default(algorithm.name, task, *features.shape)
    if "random_state" in model.get_params():
        model.set_params(random_state=seed)
    try:
        return predicted(model.set_params(**algorithm.params).fit(features, target), unknown, task)
    except (ValueError, TypeError) as error:
        if not algorithm.params:
            raise
        raise InputError(f"{algorithm.name} cannot run with its `params`: {error}", "suite.algorithms") from None


def _default(name: str, task: Task, rows: int, terms: int) -> Any:
    # Boosting grows a tree a class in each round, so many classes get fewer, larger steps.
    rounds = 40 if task.classes <= 2 else max(8, 80 // task.classes)
    boosting = {
        "max_iter": rounds if rows < 5000 else 2 * rounds,
        "learning_rate": 0.15 if task.classes <= 2 else 0.25,
        "max_leaf_nodes": 8 if rows < 5000 else 16,
        "min_samples_leaf": min(20, rows // 10 + 1),
        "l2_regularization": 1.0,
        "max_bins": 63,
        "early_stopping": False,
    }
    forest = {"n_estimators": 50, "max_features": "sqrt" if task.classes else min(max(terms // 2, 1), 30)}
    neighbours = {"n_neighbors": min(5, rows), "algorithm": "brute"}
    choices: dict[str, tuple[Any, Any, dict[str, Any]]] = {
        "linear": (linear_model.LogisticRegression, linear_model.Ridge, {}),
        "decision_tree": (tree.DecisionTreeClassifier, tree.DecisionTreeRegressor, {}),
        "nearest_neighbours": (neighbors.KNeighborsClassifier, neighbors.KNeighborsRegressor, neighbours),
        "support_vector_machine": (svm.SVC, svm.SVR, {}),
        "random_forest": (ensemble.RandomForestClassifier, ensemble.RandomForestRegressor, forest),
        "extra_trees": (ensemble.ExtraTreesClassifier, ensemble.ExtraTreesRegressor, forest),
        "gradient_boosting": (
            ensemble.HistGradientBoostingClassifier,
            ensemble.HistGradientBoostingRegressor,
            boosting,
        ),
        "constant_dummy": (dummy.DummyClassifier, dummy.DummyRegressor, {}),
        "random_dummy": (
            dummy.DummyClassifier,
            RandomTargetRegressor,
            {"strategy": "stratified"} if task.classes else {},
        ),
    }
    classifier, regressor, parameters = choices[name]
    return (classifier if task.classes else regressor)(**parameters)


def _likeliest_terms(standardised: np.ndarray, indicators: np.ndarray) -> np.ndarray:
    centred = indicators - indicators.mean(axis=1, keepdims=True)
    strength = np.square(centred.astype(np.float32) @ standardised).sum(axis=0)
    return np.sort(np.argsort(-strength, kind="stable")[:MAX_TERMS])
