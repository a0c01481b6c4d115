"""The model that an audit fitted, for use on new rows."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from reportgen.data import originals
from reportgen.data.new_rows import TableColumns
from reportgen.data.rows import Rows
from reportgen.models.contract import Fitted, Traits
from reportgen.models.estimator import EstimatorFit, typed_labels
from reportgen.models.experiment import Experiment
from reportgen.models.inputs import UsersColumns
from reportgen.models.metrics import Predictions
from reportgen.models.sample import Sample
from reportgen.sources.in_memory import as_frame


class TrainedModel:
    """It takes a frame with the audited table's columns, and prepares them as the audit did. Others are ignored."""

    def __init__(self, experiment: Experiment, traits: Traits, fitted: Fitted, threshold: float) -> None:
        dataset, config, encoder = experiment.dataset, experiment.config, experiment.sample.encoder
        self._traits, self._task = traits, experiment.task
        self._threshold = threshold if self._task.has_threshold and config.model.sets_threshold else None
        self._labels = typed_labels(dataset.target.real_labels)
        self._pipeline_labels, names = None, list(encoder.positions)
        if isinstance(fitted, EstimatorFit):  # without the audit's rows, which it would otherwise carry along
            if inputs := fitted.model.inputs:
                self._pipeline_labels, names = list(inputs.frame), inputs.names
            fitted = replace(fitted, model=replace(fitted.model, inputs=None, groups=None))
        self._fitted, self._layout = fitted, TableColumns.of(dataset, names, config.data)
        with_new_level = {name: np.insert(numbers, -1, 0) for name, numbers in encoder.level_numbers.items()}
        self._encoder = replace(encoder, level_numbers=with_new_level)

    @property
    def feature_names_in_(self) -> np.ndarray:
        return np.array(list(self._layout.columns), object)

    @property
    def classes_(self) -> np.ndarray:
        """Sorted, as in scikit-learn. The columns of `predict_proba` are in this order."""
        if not self._task.classes:
            raise AttributeError("A regression model has no classes.")
        return np.sort(self._labels)

    @property
    def estimator(self) -> Any:
        """The fitted scikit-learn object inside. None for the L1 model."""
        return getattr(self._fitted, "estimator", None)

    def predict(self, frame: Any) -> np.ndarray:
        predictions = self._predictions(as_frame(frame))
        if not self._task.classes:
            return predictions.values
        return self._labels[(predictions if self._threshold is None else predictions.at(self._threshold)).called]

    def predict_proba(self, frame: Any) -> np.ndarray:
        if not (self._task.classes and self._traits.has_probabilities):
            raise AttributeError("This model gives no probabilities.")
        return self._predictions(as_frame(frame)).values[:, np.argsort(self._labels)]

    def __repr__(self) -> str:
        return f"<TrainedModel {self._traits.name!r}, columns: {len(self._layout.columns)}>"

    def _predictions(self, frame: pd.DataFrame) -> Predictions:
        cells, typed = self._layout.read(frame)
        rows, fitted = Rows.independent(np.zeros(len(frame), int)), self._fitted
        if self._pipeline_labels is not None and isinstance(fitted, EstimatorFit):
            values = [originals.as_configured(cells[name], typed[name], self._layout.config) for name in typed]
            inputs = UsersColumns(pd.DataFrame(dict(zip(self._pipeline_labels, values, strict=True))), list(typed))
            fitted, matrix = replace(fitted, model=replace(fitted.model, inputs=inputs)), np.empty((len(rows), 0))
        else:
            columns = {name: self._layout.with_known_levels(column) for name, column in typed.items()}
            matrix = self._encoder.transform(columns, rows.index)
        return fitted.predict(Sample(self._task, self._encoder, rows, matrix))
