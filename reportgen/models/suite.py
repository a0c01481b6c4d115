"""The scikit-learn algorithms that the audited model is compared with."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, get_args

import numpy as np
from scipy.special import softmax
from sklearn import dummy, ensemble, linear_model, neighbors, svm, tree
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.utils.validation import has_fit_parameter

from reportgen.config.schema import Algorithm, AlgorithmName, Config
from reportgen.data.encoding import Scaling
from reportgen.data.rows import Rows
from reportgen.errors import InputError, suggestion
from reportgen.models.contract import Model, Traits
from reportgen.models.metrics import Predictions
from reportgen.models.sample import Sample
from reportgen.models.target_scale import TargetScale
from reportgen.models.tasks import PerTask, Task

DEFAULT = tuple(name for name in get_args(AlgorithmName) if name != "extra_trees")
DUMMIES = ("constant_dummy", "random_dummy")
BOOSTED_TREES, BOOSTING_ROUNDS = 250, (10, 50)
"""Half of scikit-learn's rounds at twice its step score as well. Each round grows a tree a class, so many get fewer."""
ROWS_A_LEAF, LEAVES = 60, (8, 31)
MAX_PAIRWISE_ROWS = 50_000
"""Nearest neighbours and support vector machines compare every pair of rows, which beyond this takes hours."""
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


@dataclass(frozen=True, eq=False)
class SuiteMember(Model):
    algorithm: Algorithm
    seed: int
    has_few_rows: bool = False
    """Whether a number for each pair of rows, fitted or predicted, fits in memory."""

    @property
    def traits(self) -> Traits:
        name = self.algorithm.name
        return Traits(name, "suite", has_probabilities=name != "support_vector_machine", is_linear=name == "linear")

    def fit_folds(self, sample: Sample, masks: np.ndarray) -> Iterator["MemberFit"]:
        task, scalings = sample.task, sample.scaling(masks)
        for fold, mask in enumerate(masks):
            rows = sample.rows.take(mask)
            scaling, scale = scalings.take([fold]), task.scale_of(rows)
            features, y = scaling.apply(sample.matrix[mask]), scale.forward(rows.y)
            terms = likeliest_terms(features, task.indicators(y))
            estimator = self._fit(task, np.asfortranarray(features[:, terms]), y, rows)  # trees read by column
            if scale.needs_residuals:
                scale = scale.with_residuals(y - estimator.predict(features[:, terms]), rows)
            yield MemberFit(estimator, scaling, terms, scale)

    def _fit(self, task: Task, features: np.ndarray, y: np.ndarray, rows: Rows) -> Any:
        if np.ptp(y) == 0:
            return _default("constant_dummy", task, *features.shape).fit(features, y)
        algorithm = self.algorithm
        estimator = _default(algorithm.name, task, *features.shape)
        if "random_state" in estimator.get_params():
            estimator.set_params(random_state=self.seed)
        if self.has_few_rows and algorithm == Algorithm(name="support_vector_machine"):
            # The default kernel, from one matrix product, which is several times as quick as libsvm's loop.
            estimator.set_params(kernel=partial(rbf_kernel, gamma=1 / (features.shape[1] * features.var() or 1)))
        weights = {"sample_weight": rows.relative_weight} if rows.is_weighted else {}
        if weights and not has_fit_parameter(estimator, "sample_weight"):  # then rows are drawn by their weights
            drawn = np.random.default_rng(self.seed).choice(len(y), len(y), p=rows.weight / rows.weight.sum())
            features, y, weights = features[drawn], y[drawn], {}
        try:
            estimator.set_params(**algorithm.params).fit(features, y, **weights)
            if algorithm.params:
                estimator.predict(features[:1])  # some parameters fail only here
        except (ValueError, TypeError) as error:
            if not algorithm.params:
                raise
            raise InputError(f"{algorithm.name} cannot run with its `params`: {error}", "suite.algorithms") from None
        if hasattr(estimator, "estimators_"):
            estimator.n_jobs = 1  # threads would add the trees up in another order each time
        return estimator


@dataclass(frozen=True, eq=False)
class MemberFit:
    estimator: Any
    scaling: Scaling
    terms: np.ndarray | slice
    scale: TargetScale

    def predict(self, sample: Sample) -> Predictions:
        values = _predicted(self.estimator, self.scaling.apply(sample.matrix)[:, self.terms], sample.task)
        return Predictions(sample.rows, self.scale.back(values))


def members(config: Config) -> list[SuiteMember]:
    listed = config.suite.algorithms
    algorithms = [Algorithm(name=name) for name in DEFAULT] if listed == "default" else listed
    return [SuiteMember(algorithm, config.seed, has_few_rows=True) for algorithm in algorithms]


def is_affordable(name: str, rows: int) -> bool:
    return rows <= MAX_PAIRWISE_ROWS or name not in ("nearest_neighbours", "support_vector_machine")


def require_usable(config: Config, task: Task, rows: int) -> None:
    """Refuse a wrong parameter, or an audited algorithm that cannot do the job, before anything is fitted."""
    model, listed = config.model, [("suite.algorithms", one.algorithm) for one in members(config)]
    if model.algorithm != "l1" and model.algorithm != "best":
        audited = SuiteMember(Algorithm(name=model.algorithm, params=model.params), config.seed)
        listed.append(("model.params", audited.algorithm))
        if not is_affordable(model.algorithm, rows):
            limit = f"is limited to {MAX_PAIRWISE_ROWS:,} training rows, and there are {rows:,}"
            raise InputError(
                f"{model.algorithm} {limit}. Choose gradient_boosting, or audit a sample.", "model.algorithm"
            )
        if task.main_metric == "log_loss" and not audited.traits.has_probabilities:
            raise InputError(
                f"{model.algorithm} gives no probabilities. Name another metric.", "cross_validation.metric"
            )
    for key, algorithm in listed:
        known = _default(algorithm.name, task, rows=10, terms=10).get_params() if algorithm.params else {}
        for name in algorithm.params.keys() - known.keys():
            raise InputError(f"{algorithm.name} has no parameter '{name}'. {suggestion(name, known)}", key)


def boosting_size(task: Task, rows: int) -> tuple[int, float, int, int]:
    """The rounds, the learning rate, the leaves of a tree, and the fewest rows in a leaf."""
    rounds = int(np.clip(BOOSTED_TREES // task.outputs, *BOOSTING_ROUNDS))
    rate = 0.2 if task.outputs <= BOOSTED_TREES // BOOSTING_ROUNDS[1] else 0.3
    return rounds, rate, int(np.clip(rows // ROWS_A_LEAF, *LEAVES)), min(20, rows // 10 + 1)


def _default(name: str, task: Task, rows: int, terms: int) -> Any:
    sizes = zip(
        ("max_iter", "learning_rate", "max_leaf_nodes", "min_samples_leaf"), boosting_size(task, rows), strict=True
    )
    boosting = {**dict(sizes), "l2_regularization": 1.0, "max_bins": 127, "early_stopping": False}
    forest = {"n_estimators": 50, "max_features": PerTask[Any]("sqrt", min(max(terms // 2, 1), 30))[task]}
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
            PerTask({"strategy": "stratified"}, {})[task],
        ),
    }
    classifier, regressor, parameters = choices[name]
    return PerTask(classifier, regressor)[task](**parameters)


def _predicted(estimator: Any, features: np.ndarray, task: Task) -> np.ndarray:
    """Numbers, or something like probabilities for all the task's classes, so that losses can be pooled."""
    if not task.classes:
        return estimator.predict(features).astype(float)
    if hasattr(estimator, "predict_proba"):
        seen = estimator.predict_proba(features)
    else:
        margins = estimator.decision_function(features).astype(float)
        margins = np.column_stack([np.zeros_like(margins), margins]) if margins.ndim == 1 else margins
        seen = softmax(2 * margins, axis=1)
    values = np.zeros((len(seen), task.classes))
    values[:, estimator.classes_] = seen
    return values


def likeliest_terms(standardised: np.ndarray, indicators: np.ndarray) -> np.ndarray | slice:
    if standardised.shape[1] <= MAX_TERMS:
        return slice(None)
    centred = indicators - indicators.mean(axis=1, keepdims=True)
    strength = np.square(centred.astype(np.float32) @ standardised).sum(axis=0)
    return np.sort(np.argsort(-strength, kind="stable")[:MAX_TERMS])
