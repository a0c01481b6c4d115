"""The user's own estimator, cloned and refitted on the audit's folds."""

import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn import config_context
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.dummy import DummyClassifier, DummyRegressor

from reportgen.data import originals
from reportgen.data.encoding import Scaling
from reportgen.errors import InputError
from reportgen.models import boosters, parts, routing
from reportgen.models.contract import Model, Traits
from reportgen.models.experiment import Experiment
from reportgen.models.failures import contained, described, likely_causes
from reportgen.models.inputs import UsersColumns
from reportgen.models.metrics import Predictions
from reportgen.models.outputs import predictions_of
from reportgen.models.sample import Sample
from reportgen.models.target_scale import TargetScale
from reportgen.models.tasks import PerTask

_WANTED = PerTask(classes=("classifier", is_classifier), numbers=("regressor", is_regressor))
_CONSTANT = PerTask(classes=DummyClassifier, numbers=DummyRegressor)


@dataclass(frozen=True, eq=False)
class UsersEstimator(Model):
    """A pipeline gets the user's columns, and does its own preprocessing. A bare estimator gets ours."""

    estimator: Any
    inputs: UsersColumns | None
    labels: np.ndarray
    groups: np.ndarray | None
    """For all rows of the dataset, if a splitter inside the estimator needs them."""
    seed: int

    @classmethod
    def of(cls, experiment: Experiment, estimator: Any) -> Self:
        _require_usable(experiment, estimator)
        return cls(
            estimator,
            _inputs(experiment) if parts.preprocesses(estimator) else None,
            typed_labels(experiment.dataset.target.real_labels),
            _groups(experiment) if any(map(parts.splits_by_group, parts.parts_of(estimator))) else None,
            experiment.config.seed,
        )

    @property
    def traits(self) -> Traits:
        gives_margins = boosters.gives_margins(parts.last_step(self.estimator))
        has_probabilities = hasattr(self.estimator, "predict_proba") and not gives_margins
        return Traits(parts.name_of(self.estimator), "estimator", has_probabilities, runs_in_workers=False)

    @property
    def fingerprint(self) -> str:
        return repr(self.estimator)

    def columns(self, sample: Sample) -> list[str]:
        return super().columns(sample) if self.inputs is None else self.inputs.names

    def fit_folds(self, sample: Sample, masks: np.ndarray) -> Iterator["EstimatorFit"]:
        for part in map(sample.take, masks):
            scaling = part.scaling(np.ones((1, len(part)), bool))
            estimator = self._fresh() if np.ptp(part.rows.y) else _CONSTANT[sample.task]()
            scale, features = sample.task.requested_scale(part.rows), self.features(part, scaling)
            y = self._outcomes(scale.forward(part.rows.y))
            with _contained(features, partial(self._fit_anew, y=y, part=part)):
                self._fit(estimator, features, y, part)
                if scale.needs_residuals:
                    scale = scale.with_residuals(y - np.ravel(estimator.predict(features)), part.rows)
            positions = None
            if sample.task.classes:
                positions = np.array([part.rows.y[np.argmax(y == label)] for label in estimator.classes_])
            yield EstimatorFit(self, estimator, scaling, positions, scale)

    def features(self, sample: Sample, scaling: Scaling) -> pd.DataFrame | np.ndarray:
        return scaling.apply(sample.matrix) if self.inputs is None else self.inputs.of(sample)

    def _outcomes(self, y: np.ndarray) -> np.ndarray:
        if not len(self.labels):
            return y
        if any(parts.comes_from(part, "xgboost") for part in parts.parts_of(self.estimator)):
            # It takes nothing but 0, 1, 2 and so on, with none absent. Of two words, the positive class is the 1.
            return np.unique(y if self.labels.dtype == object else self.labels[y], return_inverse=True)[1]
        return self.labels[y]

    def _fresh(self) -> Any:
        with contained(self._cannot_clone):
            model = clone(self.estimator)
            settings = model.get_params()
        seeds = {key: self.seed for key, value in settings.items() if key.endswith("random_state") and value is None}
        # Margins by class rank the rows, which those by pair of classes cannot. The predictions stay the same.
        shapes = {key: "ovr" for key in settings if key.endswith("decision_function_shape")}
        return model.set_params(**seeds, **shapes)

    def _cannot_clone(self, error: Exception) -> str:
        return (
            f"`estimator` cannot be copied for each fold, since scikit-learn's `clone` fails on this "
            f"{parts.name_of(self.estimator)} with {type(error).__name__}. Each step's `__init__` must store its "
            "parameters unchanged, and CatBoost needs `cat_features` as a tuple. Or fit it, and pass it as `fitted`."
        )

    def _fit_anew(self, features: pd.DataFrame, y: np.ndarray, part: Sample) -> None:
        self._fit(self._fresh(), features, y, part)

    def _fit(self, estimator: Any, features: Any, y: np.ndarray, part: Sample) -> None:
        splitting = [one for one in parts.parts_of(estimator) if parts.splits_by_group(one)]
        resampling = [one for one in parts.parts_of(estimator) if hasattr(one, "cv")]
        # An inner splitter sees only some of the rows, so its groups have to be routed to it.
        is_nested = any(inner in splitting for outer in resampling for inner in list(parts.parts_of(outer))[1:])
        is_routed = is_nested or (part.rows.is_weighted and routing.needs_routing(estimator))
        given = {}
        if self.groups is not None and is_nested:
            given["groups"] = self.groups[part.rows.index]
        elif self.groups is not None:
            for one in splitting:  # not every wrapper can pass groups on, but each takes a list of splits
                one.cv = list(one.cv.split(features, y, self.groups[part.rows.index]))
        with config_context(enable_metadata_routing=is_routed):
            if part.rows.is_weighted and is_routed:
                routing.request_weights(estimator)
                given["sample_weight"] = part.rows.relative_weight
            elif part.rows.is_weighted and (keyword := routing.weight_parameter(estimator)):
                given[keyword] = part.rows.relative_weight
            estimator.fit(features, y, **given)


@dataclass(frozen=True, eq=False)
class EstimatorFit:
    model: UsersEstimator
    estimator: Any
    scaling: Scaling
    positions: np.ndarray | None
    scale: TargetScale

    def predict(self, sample: Sample) -> Predictions:
        features = self.model.features(sample, self.scaling)
        with _contained(features, self.estimator.predict, self.estimator):
            predictions = predictions_of(self.estimator, features, sample, self.positions)
        return replace(predictions, values=self.scale.back(predictions.values))


def typed_labels(labels: tuple[str, ...]) -> np.ndarray:
    """The classes as the user has them, since a parameter such as `class_weight` names them."""
    if set(labels) == {"True", "False"}:
        return np.array(labels) == "True"
    whole = all(re.fullmatch(r"0|-?[1-9][0-9]{0,15}", label) for label in labels)
    return np.array(labels).astype(int if whole else object)


def _require_usable(experiment: Experiment, estimator: Any) -> None:
    task = experiment.task
    wanted, suits = _WANTED[task]
    if not (hasattr(estimator, "__sklearn_tags__") and not isinstance(estimator, type) and suits(estimator)):
        raise InputError(
            f"`estimator` must be a scikit-learn {wanted}, as the target is {task.name}. "
            "To audit a model that is already trained, such as a Booster, pass it as `fitted`."
        )
    if (frozen := parts.frozen_learner(estimator)) is not None:
        raise InputError(
            f"`estimator` holds a frozen {parts.name_of(frozen)}, which cannot be refitted and may have seen the rows "
            "that the audit holds out. Unfreeze it, or fit the whole model and pass it as `fitted`, with new rows."
        )
    if experiment.config.data.weight and routing.weight_parameter(estimator) is None:
        raise InputError(
            f"`estimator` cannot take the weights, since the `fit` of this {parts.name_of(estimator)}, or of a model "
            "inside it, has no `sample_weight`. Choose a model that has, or remove `data.weight`.",
            "data.weight",
        )
    if task.main_metric == "log_loss" and not hasattr(estimator, "predict_proba"):
        raise InputError(
            "Log loss needs an `estimator` with predict_proba. Name another metric.", "cross_validation.metric"
        )


def _inputs(experiment: Experiment) -> UsersColumns:
    dataset, config = experiment.dataset, experiment.config.data
    readable = ("feature", "text", "constant", "empty")
    names = [name for name, role in dataset.roles.items() if role in readable or name in dataset.withheld]
    columns = {name: originals.as_configured(*originals.cells_and_column(dataset, name), config) for name in names}
    # A pipeline names its columns and cannot lose one, so those that the audit set aside are shuffled instead.
    for name in dataset.withheld:
        columns[name] = columns[name].sample(frac=1, random_state=experiment.config.seed, ignore_index=True)
    return UsersColumns(pd.DataFrame({originals.label_of(dataset, name): columns[name] for name in names}), names)


def _groups(experiment: Experiment) -> np.ndarray:
    declared = experiment.dataset.declared
    if (column := declared.get("group", declared.get("id"))) is None:
        raise InputError("`estimator` has a splitter that needs groups. Name their column with `group`.", "data.group")
    codes = pd.factorize(column.values)[0]
    return np.where(column.gaps, len(codes) + np.arange(len(codes)), codes)  # a row without a group is its own


def _contained(features: Any, attempt: Callable[[Any], object], fitted: Any = None) -> AbstractContextManager[None]:
    def explain(error: Exception) -> str:
        causes = likely_causes(fitted, features, attempt) if isinstance(features, pd.DataFrame) else ""
        advice = causes or " Its own message can quote cells, so it is not shown. Fit it yourself to read that."
        return f"`estimator` failed on this table with {described(error)}.{advice}"

    return contained(explain)
