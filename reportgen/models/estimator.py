"""The user's own estimator, cloned and refitted on the audit's folds."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import softmax
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.dummy import DummyClassifier, DummyRegressor

from reportgen.data.encoding import Scaling
from reportgen.data.table import Column
from reportgen.errors import InputError
from reportgen.models.contract import Model, Traits
from reportgen.models.experiment import Experiment
from reportgen.models.metrics import Predictions
from reportgen.models.sample import Sample
from reportgen.models.tasks import PerTask, Task

_WANTED = PerTask(classes=("classifier", is_classifier), numbers=("regressor", is_regressor))
_CONSTANT = PerTask(classes=DummyClassifier, numbers=DummyRegressor)


@dataclass(frozen=True, eq=False)
class UsersEstimator(Model):
    """A pipeline gets the user's columns, and does its own preprocessing. A bare estimator gets ours."""

    estimator: Any
    frame: pd.DataFrame | None
    labels: np.ndarray | None
    seed: int

    @classmethod
    def of(cls, experiment: Experiment, estimator: Any, original: pd.DataFrame | None) -> Self:
        task, labels = experiment.task, experiment.dataset.target.real_labels
        wanted, suits = _WANTED[task]
        if not (hasattr(estimator, "__sklearn_tags__") and not isinstance(estimator, type) and suits(estimator)):
            raise InputError(f"`estimator` must be a scikit-learn {wanted}, as the target is {task.name}.")
        if task.lead == "log_loss" and not hasattr(estimator, "predict_proba"):
            raise InputError(
                "Log loss needs an `estimator` with predict_proba. Name another metric.", "cross_validation.metric"
            )
        inner = estimator
        while not hasattr(inner, "steps") and getattr(inner, "estimator", None) is not None:
            inner = inner.estimator  # a search or a calibrator around a pipeline
        frame = _scrambled(_frame(experiment, original), experiment) if hasattr(inner, "steps") else None
        return cls(estimator, frame, _typed(labels) if labels else None, experiment.config.seed)

    @property
    def traits(self) -> Traits:
        last_step = self.estimator.steps[-1][1] if hasattr(self.estimator, "steps") else self.estimator
        has_probabilities = hasattr(self.estimator, "predict_proba")
        return Traits(type(last_step).__name__, "estimator", has_probabilities, runs_in_workers=False)

    @property
    def fingerprint(self) -> str:
        return repr(self.estimator)

    def columns(self, sample: Sample) -> list[str]:
        return super().columns(sample) if self.frame is None else [str(label).strip() for label in self.frame]

    def fit_folds(self, sample: Sample, masks: np.ndarray) -> Iterator["EstimatorFit"]:
        for part in map(sample.take, masks):
            scaling = part.scaling(np.ones((1, len(part)), bool))
            y = part.rows.y if self.labels is None else self.labels[part.rows.y]
            estimator = self._seeded() if np.ptp(part.rows.y) else _CONSTANT[sample.task]()
            try:
                estimator.fit(self.features(part, scaling), y)
            except Exception as error:
                raise _failure(error) from error
            yield EstimatorFit(self, estimator, scaling)

    def features(self, sample: Sample, scaling: Scaling) -> pd.DataFrame | np.ndarray:
        if self.frame is None:
            return scaling.apply(sample.matrix)
        frame = self.frame.iloc[sample.rows.index].copy()
        for label, name in zip(self.frame, self.columns(sample), strict=True):
            if name in sample.donors:
                frame[label] = self.frame[label].array[sample.donors[name]]
        return frame

    def _seeded(self) -> Any:
        model = clone(self.estimator)
        unseeded = [key for key, value in model.get_params().items() if key.endswith("random_state") and value is None]
        return model.set_params(**dict.fromkeys(unseeded, self.seed))


@dataclass(frozen=True, eq=False)
class EstimatorFit:
    model: UsersEstimator
    estimator: Any
    scaling: Scaling

    def predict(self, sample: Sample) -> Predictions:
        features = self.model.features(sample, self.scaling)
        try:
            return Predictions(sample.rows, predicted(self.estimator, features, sample.task, self.model.labels))
        except Exception as error:
            raise _failure(error) from error


def predicted(estimator: Any, features: Any, task: Task, labels: np.ndarray | None = None) -> np.ndarray:
    """Numbers, or probabilities of all the task's classes. Scores that are not probabilities keep their order.

    `labels` is for an estimator that was fitted to the classes' labels rather than their positions.
    """
    if not hasattr(estimator, "classes_"):
        return np.asarray(estimator.predict(features), float).ravel()
    if hasattr(estimator, "predict_proba"):
        seen = estimator.predict_proba(features)
    elif hasattr(estimator, "decision_function"):
        margins = np.asarray(estimator.decision_function(features), float)
        margins = np.column_stack([np.zeros_like(margins), margins]) if margins.ndim == 1 else margins
        seen = softmax(2 * margins, axis=1)
    else:
        seen = np.asarray(estimator.predict(features))[:, None] == estimator.classes_
    values = np.zeros((len(seen), task.classes))
    values[:, estimator.classes_ if labels is None else list(map(list(labels).index, estimator.classes_))] = seen
    return values


def _failure(error: Exception) -> InputError:
    return InputError(f"`estimator` failed on this table with {type(error).__name__}: {error}")


def _typed(labels: tuple[str, ...]) -> np.ndarray:
    """The classes as the user has them, since a parameter such as `class_weight` names them."""
    if set(labels) == {"True", "False"}:
        return np.array(labels) == "True"
    whole = all(re.fullmatch(r"0|-?[1-9][0-9]{0,15}", label) for label in labels)
    return np.array(labels).astype(int if whole else object)


def _frame(experiment: Experiment, original: pd.DataFrame | None) -> pd.DataFrame:
    """The columns without a role, in the user's own dtypes where the rows are the user's own frame."""
    dataset = experiment.dataset
    read = {column.name for column in dataset.with_role("feature", "text", "constant", "empty")} | {*dataset.withheld}
    columns = [column for name, column in dataset.columns.items() if name in read]
    if original is not None and dataset.test_source is None and not experiment.config.data.missing:
        filled = original.dropna(how="all")
        labels = {str(label).strip(): label for label in original.columns}
        if len(filled) == dataset.source.rows and all(column.name in labels for column in columns):
            return filled[[labels[column.name] for column in columns]].iloc[dataset.table_rows]
    return pd.DataFrame({column.name: _values(column) for column in columns})


def _scrambled(frame: pd.DataFrame, experiment: Experiment) -> pd.DataFrame:
    """A pipeline names its columns and cannot lose one, so those that the audit set aside are shuffled instead."""
    frame, order = frame.copy(), np.random.default_rng(experiment.config.seed).permutation(len(frame))
    for label in frame:
        if str(label).strip() in experiment.dataset.withheld:
            frame[label] = frame[label].array[order]
    return frame


def _values(column: Column) -> Any:
    if column.levels is not None:
        return np.append(column.levels, np.nan)[column.values]
    return pd.to_datetime(column.values, unit="D") if column.kind == "date" else column.values
