"""The user's fitted model. It gets exactly the columns that it was fitted on, and is never fitted again."""

from collections.abc import Collection, Hashable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import joblib
import numpy as np
import pandas as pd
from sklearn.base import is_classifier, is_regressor
from sklearn.exceptions import NotFittedError

from reportgen.data import originals
from reportgen.data.dataset import Dataset
from reportgen.data.target import find_label
from reportgen.errors import InputError, nearest
from reportgen.models import boosters, parts
from reportgen.models.contract import Traits
from reportgen.models.experiment import Experiment
from reportgen.models.fixed import FixedModel
from reportgen.models.inputs import UsersColumns
from reportgen.models.metrics import Predictions
from reportgen.models.outputs import predictions_of
from reportgen.models.sample import Sample
from reportgen.models.supplied import Supplied
from reportgen.sources.frames import spell
from reportgen.sources.names import clean_name, matching_names

TRIAL_ROWS = 2000
"""Enough to see whether shuffling a column moves any prediction."""
_UNFITTED = "The model has not been fitted. Fit it first, or pass it from Python as `estimator` to have it refitted."


@dataclass(frozen=True, eq=False)
class FittedModel(FixedModel):
    supplied: Supplied
    estimator: Any
    """The supplied one, behind scikit-learn's methods."""
    inputs: UsersColumns
    positions: np.ndarray | None

    @classmethod
    def of(cls, experiment: Experiment, supplied: Supplied) -> Self:
        estimator, dataset = supplied.estimator, experiment.dataset
        _require_suitable(estimator, experiment)
        names = _columns_for(estimator, dataset)
        frame = pd.DataFrame(
            {label: originals.as_it_stands(*originals.cells_and_column(dataset, name)) for label, name in names.items()}
        )
        inputs = UsersColumns(boosters.with_categories(frame, estimator), list(names.values()))
        if not hasattr(estimator, "__sklearn_tags__") and not hasattr(estimator, "classes_"):
            estimator = boosters.BarePredictor.of(estimator, experiment.task.classes)
        model = cls(supplied, estimator, inputs, _positions(estimator, experiment) if experiment.task.classes else None)
        model.predict(experiment.sample.at_most(TRIAL_ROWS))  # so that a model which cannot run fails before any work
        if model.reads([dataset.target.name], experiment.sample):
            raise InputError(f"The model reads the target '{dataset.target.name}' itself. Fit it without that column.")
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
        try:
            predictions = predictions_of(self.estimator, self.inputs.of(sample), sample, self.positions)
        except NotFittedError:
            raise InputError(_UNFITTED) from None
        except InputError:
            raise
        except Exception as error:
            raise InputError(
                f"The fitted model failed on this table with {type(error).__name__}: {error}. It gets the columns as "
                "they stand, so any preparation of them has to be part of it, as in a pipeline."
            ) from error
        if not np.isfinite(predictions.values).all():
            raise InputError("The fitted model answers some rows with NaN or infinity. Mend it, or leave them out.")
        return predictions

    def reads(self, columns: Collection[str], sample: Sample) -> bool:
        if not (given := [name for name in columns if name in self.inputs.names]):
            return False
        sample = sample.at_most(TRIAL_ROWS)
        shuffled = sample.shuffled([given], np.random.default_rng(0).permutation(len(sample)))
        return not np.allclose(self.predict(shuffled).values, self.predict(sample).values, rtol=1e-9, atol=0)


def _require_suitable(estimator: Any, experiment: Experiment) -> None:
    task, kind = experiment.task, type(estimator).__name__
    if isinstance(estimator, type) or not hasattr(estimator, "predict"):
        raise InputError(f"The fitted model must have a `predict` method, and this {kind} has none.")
    if not hasattr(estimator, "__sklearn_tags__"):
        return
    if is_regressor(estimator) and task.classes:
        raise InputError(
            f"The fitted {kind} predicts numbers, and '{experiment.dataset.target.name}' was read as classes. Set "
            "`data.task: regression`, or save its predictions as a column and name that in `model.scores`.",
        )
    if is_classifier(estimator) and not task.classes:
        raise InputError(
            f"The fitted {kind} predicts classes, and '{experiment.dataset.target.name}' was read as a number. "
            "Set `data.task: multiclass`."
        )
    if task.classes and not hasattr(estimator, "classes_"):
        raise InputError(_UNFITTED)


def _columns_for(estimator: Any, dataset: Dataset) -> dict[Hashable, str]:
    """The model's name for each column that it takes, with the table's, in the model's order."""
    if (wanted := boosters.feature_names(estimator)) is None:
        return _columns_in_order(estimator, dataset)
    # LightGBM writes an underscore for a space.
    spellings = {name.replace(" ", "_"): name for name in dataset.columns} | {name: name for name in dataset.columns}
    found = {label: (matching_names(clean_name(label), spellings) or [""])[0] for label in wanted}
    if lacking := [label for label, spelling in found.items() if not spelling]:
        near = nearest(lacking[0], dataset.columns.keys() - found.values())
        raise InputError(
            f"The model was fitted on a column '{lacking[0]}' that the table lacks"
            + (f", and on {len(lacking) - 1:,} more" if lacking[1:] else "")
            + (f". Is it '{near}'?" if near else ".")
            + " Audit the table that the model is given, or make its preparation part of the model."
        )
    return {label: spellings[spelling] for label, spelling in found.items()}


def _columns_in_order(estimator: Any, dataset: Dataset) -> dict[Hashable, str]:
    """A model that was fitted on an array knows only how many columns it takes."""
    unnamed = ("feature", "text", "constant", "empty")
    choices = [
        [name for name, role in dataset.roles.items() if role in roles] for roles in (unnamed, (*unnamed, "identifier"))
    ]
    count = boosters.feature_count(estimator) or len(choices[0])
    if (names := next((one for one in choices if len(one) == count), None)) is None:
        raise InputError(
            f"The model takes {count:,} columns and does not know their names, while the table offers "
            f"{len(choices[0]):,}. Keep just its columns, in its order, and list the others in `data.drop`."
        )
    return {originals.label_of(dataset, name): name for name in names}


def _positions(estimator: Any, experiment: Experiment) -> np.ndarray:
    """Where each of the model's classes stands among the table's."""
    target, renames = experiment.dataset.target, experiment.config.data.labels
    labels, own = target.real_labels, [spell(label) for label in np.asarray(estimator.classes_).tolist()]
    found = [
        find_label(label, labels) or find_label(renames.get(find_label(label, list(renames)) or "", ""), labels)
        for label in own
    ]
    if set(labels) <= set(found) or (any(found) and len(labels) > 2 and set(labels) > set(found)):
        return np.array([-1 if label is None else labels.index(label) for label in found])
    if len(labels) == 2 and own in (["0", "1"], ["False", "True"]):
        return np.arange(2)  # its 1 is the positive class, as page one says
    shown = "other classes" if target.personal else f"the classes {', '.join(own[:8])}"
    raise InputError(
        f"The model knows {shown}, and '{target.name}' holds {', '.join(target.labels[:8])}. "
        "Rename the table's classes to the model's with `data.labels`.",
        "data.labels",
    )
