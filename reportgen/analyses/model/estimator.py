"""The user's own estimator, through the same folds as the L1 model."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone, is_classifier, is_regressor

from reportgen.analyses.model.scores import Assessment, assess
from reportgen.data.rows import Rows
from reportgen.data.table import Column
from reportgen.errors import InputError
from reportgen.models.experiment import Experiment, folds_of
from reportgen.models.l1.fitting import pooled
from reportgen.models.metrics import Predictions
from reportgen.models.suite import predicted


@dataclass(frozen=True, eq=False)
class OwnModel:
    """A pipeline gets the user's columns, and does its own preprocessing. A bare estimator gets ours."""

    experiment: Experiment
    estimator: Any
    frame: pd.DataFrame | None

    @classmethod
    def of(cls, experiment: Experiment, estimator: Any, original: pd.DataFrame | None) -> "OwnModel":
        wanted, suits = ("classifier", is_classifier) if experiment.task.classes else ("regressor", is_regressor)
        if not (hasattr(estimator, "__sklearn_tags__") and not isinstance(estimator, type) and suits(estimator)):
            raise InputError(f"`estimator` must be a scikit-learn {wanted}, as the target is {experiment.task.name}.")
        if experiment.task.lead == "log_loss" and not hasattr(estimator, "predict_proba"):
            raise InputError(
                "Log loss needs an `estimator` with predict_proba. Name another metric.", "cross_validation.metric"
            )
        inner = estimator
        while not hasattr(inner, "steps") and getattr(inner, "estimator", None) is not None:
            inner = inner.estimator  # a search or a calibrator around a pipeline
        return cls(experiment, estimator, _frame(experiment, original) if hasattr(inner, "steps") else None)

    def fit_and_predict(self, fit: Rows, *others: Rows) -> list[np.ndarray]:
        experiment = self.experiment
        if self.frame is not None:
            known, *unknown = (self.frame.iloc[rows.index] for rows in (fit, *others))
        else:
            matrices = [experiment.encode(rows).matrix for rows in (fit, *others)]
            scaling = experiment.sample.encoder.scaling(matrices[0], np.ones((1, len(fit)), bool))
            known, *unknown = map(scaling.apply, matrices)
        if np.ptp(fit.y) == 0:
            return [experiment.task.guess(fit, rows).values for rows in others]
        try:
            labels = _typed(experiment.dataset.target.real_labels) if experiment.task.classes else None
            model = self._seeded().fit(known, fit.y if labels is None else labels[fit.y])
            return [predicted(model, features, experiment.task, labels) for features in unknown]
        except Exception as error:
            raise InputError(f"`estimator` failed on this table with {type(error).__name__}: {error}") from error

    def assess(self) -> Assessment:
        experiment, rows = self.experiment, self.experiment.sample.rows
        folds = folds_of(rows, experiment.config)
        held = [
            self.fit_and_predict(rows.take(fit), rows.take(out))[0]
            for fit, out in zip(folds.fit, folds.held, strict=True)
        ]
        train, test = experiment.dataset.train, experiment.dataset.test
        on_train, on_test = self.fit_and_predict(train, train, test)
        last_step = self.estimator.steps[-1][1] if hasattr(self.estimator, "steps") else self.estimator
        return assess(
            experiment,
            folds,
            Predictions(train, on_train),
            pooled(rows, folds, held),
            Predictions(test, on_test) if experiment.shows_test else None,
            name=type(last_step).__name__,
            has_probabilities=hasattr(self.estimator, "predict_proba"),
        )

    def _seeded(self) -> Any:
        model = clone(self.estimator)
        unseeded = [key for key, value in model.get_params().items() if key.endswith("random_state") and value is None]
        return model.set_params(**dict.fromkeys(unseeded, self.experiment.config.seed))


def _typed(labels: tuple[str, ...]) -> np.ndarray:
    """The classes as the user has them, since a parameter such as `class_weight` names them."""
    if set(labels) == {"True", "False"}:
        return np.array(labels) == "True"
    whole = all(re.fullmatch(r"0|-?[1-9][0-9]{0,15}", label) for label in labels)
    return np.array(labels).astype(int if whole else object)


def _frame(experiment: Experiment, original: pd.DataFrame | None) -> pd.DataFrame:
    """The columns without a role, in the user's own dtypes where the rows are the user's own frame."""
    dataset = experiment.dataset
    columns = dataset.with_role("feature", "text", "constant", "empty")
    if original is not None and dataset.test_source is None and not experiment.config.data.missing:
        filled = original.dropna(how="all")
        labels = {str(label).strip(): label for label in original.columns}
        if len(filled) == dataset.source.rows and all(column.name in labels for column in columns):
            return filled[[labels[column.name] for column in columns]].iloc[dataset.table_rows]
    return pd.DataFrame({column.name: _values(column) for column in columns})


def _values(column: Column) -> Any:
    if column.levels is not None:
        return np.append(column.levels, np.nan)[column.values]
    return pd.to_datetime(column.values, unit="D") if column.kind == "date" else column.values
