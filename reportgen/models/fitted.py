"""The user's fitted model. It gets exactly the columns that it was fitted on, and is never fitted again."""

from collections.abc import Collection
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import joblib
import numpy as np
import pandas as pd
from sklearn.base import is_classifier, is_regressor

from reportgen.data.rows import Rows
from reportgen.data.target import find_label
from reportgen.errors import InputError
from reportgen.models import answers, boosters, parts, regressions
from reportgen.models.columns import ColumnChoice, column_choices
from reportgen.models.contract import Traits
from reportgen.models.estimator import typed_labels
from reportgen.models.experiment import Experiment
from reportgen.models.failures import contained, described, likely_causes
from reportgen.models.feeding import TRIAL_ROWS, Feeder
from reportgen.models.fixed import FixedModel
from reportgen.models.guesses import Guesses, refuse_percent_points
from reportgen.models.inputs import UsersColumns
from reportgen.models.metrics import Predictions
from reportgen.models.outputs import predictions_of, refuse_confidences
from reportgen.models.sample import Sample
from reportgen.models.supplied import Supplied
from reportgen.sources.frames import spell

JUDGED_ROWS = 20_000
"""Enough to see whether a guess of ours has made the model worse than chance."""
ANSWER_NOISE = 1e-6
"""In single precision, an answer can move so far with its row's place in the batch."""
_PREPARATION = " It gets the columns as pandas reads them, so any preparation has to be part of it, as in a pipeline."


@dataclass(frozen=True, eq=False)
class FittedModel(FixedModel):
    supplied: Supplied
    estimator: Any
    """The supplied one, behind scikit-learn's methods."""
    inputs: UsersColumns
    development: UsersColumns
    """The development sample, whose dtypes may be others. Without one, the same as `inputs`."""
    positions: np.ndarray | None

    @classmethod
    def of(cls, experiment: Experiment, supplied: Supplied) -> Self:
        """Whatever keeps the model from being scored exactly stops the audit here, before any work."""
        own, dataset = supplied.estimator, experiment.dataset
        with _contained(supplied):
            _require_suitable(own, experiment)
            output = answers.output_of(own)
            choice, frame, feeder, guessed_codes = _feed(own, output, experiment)
            development = feeder.development(frame) if dataset.split.own_test_file else frame
        with _contained(supplied, rows := feeder.tried(frame)):
            positions, guessed_classes = None, False
            if experiment.task.classes:
                estimator = answers.as_classifier(own, output, rows, dataset.target.real_labels)
                positions, guessed_classes = _positions(estimator, answers.own_classes(own) is None, experiment)
            else:
                estimator = answers.as_regressor(output, rows)
        names = list(choice.names.values())
        model = cls(supplied, estimator, UsersColumns(frame, names), UsersColumns(development, names), positions)
        judged = experiment.unencoded(dataset.test).at_most(JUDGED_ROWS)
        predictions = model.predict(judged)
        model._require_row_order(judged)
        if model.reads([dataset.target.name], judged):
            raise InputError(f"The model reads the target '{dataset.target.name}' itself. Fit it without that column.")
        model._require_usable_scale(predictions, experiment)
        if not experiment.task.classes:
            refuse_percent_points(predictions.values, predictions.y, dataset)
        guessed_order = not choice.by_name and model._goes_by_order(judged)
        Guesses(model.inputs.names if guessed_order else [], guessed_codes, guessed_classes).check(
            predictions, experiment
        )
        return model

    @property
    def traits(self) -> Traits:
        has_probabilities = hasattr(self.estimator, "predict_proba")
        return Traits(parts.name_of(self.supplied.estimator), "fitted", has_probabilities, runs_in_workers=False)

    @cached_property
    def fingerprint(self) -> str:
        with suppress(Exception):  # not every object can be pickled
            return self.supplied.sha256 or joblib.hash(self.supplied.estimator)
        return repr(self.supplied.estimator)

    def columns(self, sample: Sample) -> list[str]:
        return self.inputs.names

    def predict(self, sample: Sample) -> Predictions:
        inputs = self.inputs if sample.rows.index[0] in self.inputs.frame.index else self.development
        with _contained(self.supplied, rows := inputs.of(sample)):
            predictions = predictions_of(self.estimator, rows, sample, self.positions)
            if not np.isfinite(predictions.values).all():
                raise InputError(
                    "The fitted model answers some rows with NaN or infinity."
                    + (_causes(self.supplied.estimator, rows) or " Mend it, or leave them out.")
                )
        return predictions

    def reads(self, columns: Collection[str], sample: Sample) -> bool:
        if not (given := [name for name in columns if name in self.inputs.names]):
            return False
        sample = sample.take(np.flatnonzero(self._takes(sample.rows))).at_most(TRIAL_ROWS)
        if not len(sample):
            return True
        shuffled = sample.shuffled([given], np.random.default_rng(0).permutation(len(sample)))
        return not np.allclose(self.predict(shuffled).values, self.predict(sample).values, rtol=1e-9, atol=0)

    def scorable(self, rows: Rows) -> Rows:
        return rows.take(self._takes(rows))

    def _takes(self, rows: Rows) -> np.ndarray:
        return np.isin(rows.index, self.inputs.frame.index) | np.isin(rows.index, self.development.frame.index)

    def _require_row_order(self, sample: Sample) -> None:
        """Answers that were sorted are the same ones for the reversed rows, but not in reverse."""
        sample = sample.at_most(TRIAL_ROWS)
        forth, back = self.predict(sample).values, self.predict(sample.take(np.arange(len(sample))[::-1])).values[::-1]
        if not np.allclose(forth, back, atol=ANSWER_NOISE) and np.allclose(np.sort(forth, 0), np.sort(back, 0)):
            raise InputError(
                "The fitted model answers in another order than that of the rows, and does not say which answer is "
                "whose. Have it keep their order, or answer with a Series or a DataFrame that has their index."
            )

    def _goes_by_order(self, sample: Sample) -> bool:
        """A wrapper that keeps no names may still pick its columns by name."""
        sample = sample.at_most(TRIAL_ROWS)
        with _contained(self.supplied), suppress(Exception):
            again = predictions_of(self.estimator, self.inputs.of(sample).iloc[:, ::-1], sample, self.positions)
            return not np.allclose(again.values, self.predict(sample).values)
        return True

    def _require_usable_scale(self, predictions: Predictions, experiment: Experiment) -> None:
        if not experiment.task.has_threshold:
            return
        if not self.traits.has_probabilities and "threshold" in experiment.config.model.model_fields_set:
            raise InputError(
                "The fitted model gives no probabilities, so it has no scale for `model.threshold`. Remove that, or "
                "save its scores as a column and name that in `model.scores`.",
                "model.threshold",
            )
        is_plain = self.traits.has_probabilities and not parts.is_scikit_learns(self.estimator)
        if is_plain and self.positions is not None and answers.output_of(self.supplied.estimator).scale is None:
            second = self.positions[1]
            refuse_confidences(predictions.values[:, second], predictions.y == second, "The fitted model's scores")


def _contained(supplied: Supplied, rows: pd.DataFrame | None = None) -> AbstractContextManager[None]:
    def explain(error: Exception) -> str:
        causes = "" if rows is None else _causes(supplied.estimator, rows)
        advice = causes + supplied.version_note or _PREPARATION
        return f"The fitted model failed on this table with {described(error)}.{advice}"

    return contained(explain)


def _causes(model: Any, rows: pd.DataFrame) -> str:
    def attempt(trial: pd.DataFrame) -> None:
        if pd.isna(answers.output_of(model)(trial)).any():
            raise ValueError

    return likely_causes(model, rows, attempt)


def _require_suitable(estimator: Any, experiment: Experiment) -> None:
    task, kind = experiment.task, type(estimator).__name__
    if isinstance(estimator, type) or not (hasattr(estimator, "predict") or hasattr(estimator, "predict_proba")):
        raise InputError(f"The fitted model must have a `predict` or `predict_proba` method, and this {kind} has none.")
    if parts.is_unfitted(estimator):
        raise InputError(
            "The model has not been fitted. Fit it first, or pass it from Python as `estimator` to have it refitted."
        )
    target = experiment.dataset.target
    # A formula has to turn words into 0 and 1, and which is which is one of the `Guesses`.
    is_numeric = experiment.dataset.columns[target.name].is_numeric
    if (
        is_numeric
        and regressions.is_results(estimator)
        and (outcome := regressions.transform_of(estimator, target.name))
    ):
        raise InputError(
            f"The model's formula predicts `{outcome}`, and not '{target.name}' itself. Add that as a column and name "
            f"it in `data.target`, or save predictions of '{target.name}' as a column and name that in `model.scores`."
        )
    if not hasattr(estimator, "__sklearn_tags__") or boosters.native_output(estimator):
        return
    if is_regressor(estimator) and task.classes:
        raise InputError(
            f"The fitted {kind} predicts numbers, and '{target.name}' was read as classes. Set "
            "`data.task: regression`, or save its predictions as a column and name that in `model.scores`.",
        )
    if is_classifier(estimator) and not task.classes:
        raise InputError(
            f"The fitted {kind} predicts classes, and '{target.name}' was read as a number. "
            "Set `data.task: multiclass`."
        )


def _feed(
    model: Any, output: answers.Output, experiment: Experiment
) -> tuple[ColumnChoice, pd.DataFrame, Feeder, list[str]]:
    """The first choice of columns that the model runs on, or else the likeliest, with what `Feeder` makes of it."""
    tried = []
    for choice in column_choices(model, experiment.dataset):
        feeder = Feeder(model, output, choice.names, experiment)
        frame, guessed_codes = feeder.frame()
        tried.append((choice, frame, feeder, guessed_codes))
        if feeder.runs(frame):
            return tried[-1]
    return tried[0]


def _positions(estimator: Any, is_unnamed: bool, experiment: Experiment) -> tuple[np.ndarray, bool]:
    """Where each of the model's classes stands among the table's, and whether that is a guess."""
    target, renames = experiment.dataset.target, experiment.config.data.labels
    labels, own = target.real_labels, [spell(label) for label in np.asarray(estimator.classes_).tolist()]
    found = [
        find_label(label, labels) or find_label(renames.get(find_label(label, list(renames)) or "", ""), labels)
        for label in own
    ]
    if set(labels) <= set(found) or (any(found) and len(labels) > 2 and set(labels) > set(found)):
        return np.array([-1 if label is None else labels.index(label) for label in found]), False
    if len(labels) == 2 and own in (["0", "1"], ["False", "True"]):
        return np.arange(2), True  # its 1 is the positive class, as page one says
    if is_unnamed:
        return np.argsort(typed_labels(labels)), True  # as scikit-learn numbers them
    shown = "other classes" if target.personal else f"the classes {', '.join(own[:8])}"
    raise InputError(
        f"The model knows {shown}, and '{target.name}' holds {', '.join(target.labels[:8])}. "
        "Rename the table's classes to the model's with `data.labels`.",
        "data.labels",
    )
