"""A model that is known only by its predictions, which the table holds."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from reportgen.data.dataset import Dataset
from reportgen.data.rows import Rows
from reportgen.data.scores import CERTAINTY, stray_scores
from reportgen.data.table import Column
from reportgen.data.target import MAX_MAGNITUDE, find_label
from reportgen.errors import InputError, suggestion
from reportgen.models.contract import Traits
from reportgen.models.experiment import Experiment
from reportgen.models.fixed import FixedModel
from reportgen.models.guesses import refuse_percent_points
from reportgen.models.metrics import Predictions
from reportgen.models.outputs import refuse_confidences
from reportgen.models.sample import Sample
from reportgen.sources.cells import spell_number

ROUNDING = 0.005
"""What each class's probability may have lost in an export, so that a row's need not add up to exactly 1."""
_FLAGS = {"0": 0, "1": 1, "false": 0, "true": 1}
"""How a column says whether each row was called positive."""
_KEY = "model.scores"


@dataclass(frozen=True, eq=False)
class ScoreColumns(FixedModel):
    names: list[str]
    values: np.ndarray
    """For all rows of the dataset, with NaN where one has no score."""
    calls: np.ndarray | None
    has_probabilities: bool

    @classmethod
    def of(cls, experiment: Experiment) -> Self:
        dataset, config, task = experiment.dataset, experiment.config, experiment.task
        named, names = config.model.scores, config.model.score_columns
        column, calls = _valid(dataset, names[0]), None
        if isinstance(named, dict):
            values, calls, are_probabilities = _by_class(dataset, named, config.data.labels)
        elif not task.classes:
            values, are_probabilities = _numbers(column), False
            refuse_percent_points(values[dataset.test.index], dataset.test.y, dataset, column.name)
        elif (calls := _as_classes(column, dataset, config.data.labels)) is not None:
            values, are_probabilities = np.where(calls[:, None] < 0, np.nan, task.perfect(calls)), False
        elif task.has_threshold:
            scores = _numbers(column)
            are_probabilities = bool(np.nanmin(scores) >= 0 and np.nanmax(scores) <= CERTAINTY)
            values = np.column_stack([1 - scores, scores])
            if are_probabilities:
                refuse_confidences(scores[dataset.test.index], dataset.test.y, f"The scores in '{column.name}'", _KEY)
        else:
            example = ", ".join(f"{label}: COLUMN" for label in task.labels[:3])
            raise InputError(
                f"The target has {task.classes} classes, and '{column.name}' does not hold them. Name a column of "
                f"predicted classes, or one of scores for each class, as in `scores: {{{example}}}`.",
                _KEY,
            )
        if are_probabilities and "threshold" in config.model.model_fields_set and not 0 <= config.model.threshold <= 1:
            raise InputError(
                f"The scores lie between 0 and 1, so no row could cross a threshold of {config.model.threshold:g}. "
                "Give it on the scores' own scale.",
                "model.threshold",
            )
        return cls(names, values, calls, are_probabilities)

    @property
    def traits(self) -> Traits:
        return Traits(", ".join(self.names), "scores", self.has_probabilities, runs_in_workers=False)

    @property
    def makes_calls(self) -> bool:
        return self.has_probabilities or self.calls is not None

    def columns(self, sample: Sample) -> list[str]:
        return []

    def predict(self, sample: Sample) -> Predictions:
        index = sample.rows.index
        return Predictions(sample.rows, self.values[index], calls=None if self.calls is None else self.calls[index])

    def reads(self, columns: Collection[str], sample: Sample) -> None:
        return None

    def scorable(self, rows: Rows) -> Rows:
        return rows.take(~np.isnan(self.values[rows.index].reshape(len(rows), self.values[0].size)).any(axis=1))


def _valid(dataset: Dataset, name: str) -> Column:
    """The column with gaps in place of its stray scores."""
    column = dataset.columns[name]
    stray = stray_scores(column, dataset.target, len(dataset.with_role("score")))
    return replace(column, values=np.where(stray, np.nan, column.values)) if stray.any() else column


def _numbers(column: Column) -> np.ndarray:
    if not column.is_numeric or column.kind == "date":
        raise InputError(
            f"'{column.name}' holds neither numbers nor the target's classes, so it cannot be scored. If it holds "
            "grades, give a column of their ranks or risks; if it has stray words, list them in `data.missing`.",
            _KEY,
        )
    if np.nanmax(np.abs(column.values)) > MAX_MAGNITUDE:
        raise InputError(f"'{column.name}' holds numbers beyond {MAX_MAGNITUDE:g}. List them in `data.missing`.", _KEY)
    return column.values


def _position(label: str, dataset: Dataset, renames: dict[str, str]) -> int:
    """-1 for a class that no row has."""
    labels = dataset.target.real_labels
    found = find_label(renames.get(find_label(label, list(renames)) or "", label), labels)
    return -1 if found is None else labels.index(found)


def _as_classes(column: Column, dataset: Dataset, renames: dict[str, str]) -> np.ndarray | None:
    """Each row's predicted class, or -1 for a gap, if the column holds classes and not scores."""
    distinct = np.unique(column.values[~column.gaps])
    if len(distinct) > len(dataset.target.labels) + len(renames):
        return None
    spelled = list(map(spell_number, distinct)) if column.levels is None else list(column.levels[distinct])
    positions = [_position(label, dataset, renames) for label in spelled]
    if dataset.target.task == "binary" and -1 in positions and {one.lower() for one in spelled} <= _FLAGS.keys():
        positions = [_FLAGS[one.lower()] for one in spelled]
    if -1 in positions:
        return None
    return np.where(column.gaps, -1, np.append(positions, -1)[np.searchsorted(distinct, column.values)])


def _by_class(
    dataset: Dataset, named: dict[str, str], renames: dict[str, str]
) -> tuple[np.ndarray, np.ndarray | None, bool]:
    """The scores by class, the classes that they call, and whether they are probabilities."""
    target = dataset.target
    if not target.labels:
        raise InputError(f"'{target.name}' is a number, so `model.scores` names one column of predictions.", _KEY)
    positions = np.array([_position(label, dataset, renames) for label in named])
    if lacking := [label for position, label in enumerate(target.labels) if position not in positions]:
        spare = [label for label, position in zip(named, positions, strict=True) if position < 0]
        hint = suggestion(lacking[0], spare) if spare and not target.personal else "Give one for each class."
        raise InputError(f"`model.scores` has no column for the class '{lacking[0]}'. {hint}", _KEY)
    scores = np.column_stack([_numbers(_valid(dataset, name)) for name in named.values()])
    filled = scores[~np.isnan(scores).any(axis=1)]
    add_up = (np.abs(filled.sum(axis=1) - 1) <= ROUNDING * len(named) + np.finfo(np.float32).eps).all()
    # Classes that `data.labels` merges add up.
    values = scores @ (positions[:, None] == np.arange(len(target.labels)))
    calls = np.where(positions[scores.argmax(axis=1)] < 0, -1, values.argmax(axis=1))
    return values, calls, bool(add_up and filled.min() >= 0 and not np.isin(filled, (0, 1)).all())
