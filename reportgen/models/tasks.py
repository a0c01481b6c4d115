"""What differs between two classes, many classes and regression."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import ClassVar, Generic, TypeVar, get_args

import numpy as np
from scipy import special, stats

from reportgen.config.schema import Config, MetricName
from reportgen.data.binning import binned
from reportgen.data.dataset import Dataset
from reportgen.data.rows import Rows
from reportgen.data.target import TaskName
from reportgen.errors import InputError
from reportgen.models.intervals import interval
from reportgen.models.metrics import METRICS, Predictions
from reportgen.models.target_scale import LogScale, TargetScale

Value = TypeVar("Value")

PROBABILITY_PAD = 0.01
"""Added before taking a logarithm, so that one unlikely row cannot decide a comparison."""
WILD_ERROR_QUANTILE = 0.98
"""A numeric error beyond this is an outlier, and is capped where errors are summed over a segment."""
ROWS_FOR_EXPECTED_ERROR, MAX_ERROR_BINS = 100, 10
EVEN_ENOUGH = 0.5
"""Accuracy is a fair score while the rarer class has this much of its even share."""
HEADLINE_SCORES = 4


@dataclass(frozen=True)
class Task(ABC):
    labels: tuple[str, ...]
    """The classes; none in a regression."""
    headline: tuple[str, ...]
    """The scores of page one. The first leads everywhere."""
    tuned_on: str
    log_offset: float | None = None
    """If models are fitted to the target's logarithm, what is added to it first."""

    name: ClassVar[TaskName]
    default_loss: ClassVar[str]
    check_metric: ClassVar[str]
    """The score that checks judge by: 1 is perfect, and imbalance cannot fool it."""
    chance: ClassVar[float]
    """That score for guessing."""
    has_threshold: ClassVar[bool] = False

    @property
    def metrics(self) -> tuple[str, ...]:
        return tuple(name for name, metric in METRICS.items() if self.name in metric.tasks)

    @property
    def classes(self) -> int:
        return len(self.labels)

    @property
    def outputs(self) -> int:
        """How many numbers a linear model gives for a row."""
        return 1

    @property
    def classes_to_find(self) -> range:
        """The positive class of two, and each of many."""
        return range(self.classes)[-self.outputs :]

    @property
    def main_metric(self) -> str:
        return self.headline[0]

    def above_chance(self, score: float) -> float:
        """0 for guessing and 1 for perfection."""
        return (score - self.chance) / (1 - self.chance)

    def guess(self, train: Rows, rows: Rows) -> Predictions:
        """The naive baseline: the training rows' class shares, or their mean, for every row."""
        return Predictions(rows, np.zeros_like(self.perfect(rows.y)) + train.mean(self.perfect(train.y)))

    def scale_of(self, rows: Rows) -> TargetScale:
        """The scale on which a model is fitted to these outcomes."""
        return TargetScale()

    def requested_scale(self, rows: Rows) -> TargetScale:
        """`data.target_transform` and nothing more, since the parameters of a user's estimator depend on the unit."""
        return TargetScale()

    def transformed(self, y: np.ndarray) -> np.ndarray:
        """After `data.target_transform`."""
        return y

    def outcomes(self, y: np.ndarray) -> np.ndarray:
        """(row, output): the classes as indicators, or the numbers as ranks, which no long tail can sway."""
        return self.indicators(self.bounded(y)).T.astype(float)

    @abstractmethod
    def indicators(self, y: np.ndarray) -> np.ndarray:
        """(output, row): what a linear model is fitted to."""

    @abstractmethod
    def perfect(self, y: np.ndarray) -> np.ndarray:
        """The predictions of a model that knows the answers."""

    @abstractmethod
    def bounded(self, values: np.ndarray) -> np.ndarray:
        """Outcomes or losses without a long tail: ranks in a regression, and as they are for classes."""

    @abstractmethod
    def values(self, margins: np.ndarray, scale: TargetScale) -> np.ndarray:
        """One model's margins (output, row) as probabilities (row, class), or as numbers in the target's unit."""

    @abstractmethod
    def answers(self, predictions: Predictions) -> np.ndarray:
        """The class that is called, or the number that is predicted."""

    @abstractmethod
    def height(self, values: np.ndarray) -> np.ndarray | None:
        """The predictions as one number a row, where higher means more. Many classes have no such number."""

    @abstractmethod
    def agreement(self, first: np.ndarray, second: np.ndarray) -> float:
        """How well one set of answers stands for another, from 0 to 1."""

    @abstractmethod
    def row_loss(self, y: np.ndarray, values: np.ndarray) -> np.ndarray:
        """A loss that no single row can dominate as it can log loss: the Brier score, or the absolute error."""

    @abstractmethod
    def row_error(self, predictions: Predictions) -> np.ndarray:
        """Whether the class is wrong, or by how much the number is."""

    @abstractmethod
    def joint_loss(self, y: np.ndarray, by_model: np.ndarray) -> np.ndarray:
        """Each row's loss under several models together."""

    @abstractmethod
    def loss_against_expectation(self, predictions: Predictions) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each row's loss, the loss that its prediction leads one to expect, and the variance of that."""

    @abstractmethod
    def signal(self, predictions: Predictions) -> float:
        """How many standard errors the predictions lie above guessing."""


@dataclass(frozen=True)
class Multiclass(Task):
    name: ClassVar[TaskName] = "multiclass"
    default_loss, check_metric, chance = "log_loss", "roc_auc", 0.5

    @property
    def outputs(self) -> int:
        return self.classes

    def indicators(self, y: np.ndarray) -> np.ndarray:
        return (y == np.array(self.classes_to_find)[:, None]).astype(np.float32)

    def perfect(self, y: np.ndarray) -> np.ndarray:
        return np.eye(self.classes)[y]

    def bounded(self, values: np.ndarray) -> np.ndarray:
        return values

    def values(self, margins: np.ndarray, scale: TargetScale) -> np.ndarray:
        return special.softmax(margins.astype(float), axis=0).T

    def answers(self, predictions: Predictions) -> np.ndarray:
        return predictions.called

    def height(self, values: np.ndarray) -> np.ndarray | None:
        return None

    def agreement(self, first: np.ndarray, second: np.ndarray) -> float:
        # Each answer counts alike, or always giving the commonest would do where a class is rare.
        return float(np.mean([np.mean(first[second == answer] == answer) for answer in np.unique(second)]))

    def row_loss(self, y: np.ndarray, values: np.ndarray) -> np.ndarray:
        return np.square(values - self.perfect(y)).sum(axis=1)

    def row_error(self, predictions: Predictions) -> np.ndarray:
        return predictions.called != predictions.y

    def joint_loss(self, y: np.ndarray, by_model: np.ndarray) -> np.ndarray:
        # Log loss notices a label that all the models thought unlikely.
        given = by_model[:, np.arange(len(y)), y].mean(axis=0)
        return np.log((1 + PROBABILITY_PAD) / (given + PROBABILITY_PAD))

    def loss_against_expectation(self, predictions: Predictions) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        p = predictions.values
        squares = np.square(p).sum(axis=1)
        # The last two terms allow for the probabilities being estimates themselves.
        variance = 4 * ((p**3).sum(axis=1) - squares**2) + 0.1 * (1 - squares) + 1e-3
        return self.row_loss(predictions.y, p), 1 - squares, variance

    def signal(self, predictions: Predictions) -> float:
        if (area := METRICS[self.check_metric].measure(predictions)) is None:
            return 0.0
        return (area.value - self.chance) / max(interval(area, predictions.rows).error, 1e-12)


@dataclass(frozen=True)
class Binary(Multiclass):
    """The positive class comes second."""

    name: ClassVar[TaskName] = "binary"
    has_threshold = True

    @property
    def outputs(self) -> int:
        return 1

    def values(self, margins: np.ndarray, scale: TargetScale) -> np.ndarray:
        return special.expit(np.column_stack([-margins[0], margins[0]]).astype(float))

    def height(self, values: np.ndarray) -> np.ndarray:
        return values[:, 1]


@dataclass(frozen=True)
class Regression(Task):
    name: ClassVar[TaskName] = "regression"
    default_loss, check_metric, chance = "rmse", "r2", 0.0

    def indicators(self, y: np.ndarray) -> np.ndarray:
        return y[None].astype(float)

    def perfect(self, y: np.ndarray) -> np.ndarray:
        return y.astype(float)

    def bounded(self, values: np.ndarray) -> np.ndarray:
        return stats.rankdata(values)

    def scale_of(self, rows: Rows) -> TargetScale:
        return TargetScale.of(rows) if self.log_offset is None else LogScale.of(rows, self.log_offset)

    def requested_scale(self, rows: Rows) -> TargetScale:
        return replace(self.scale_of(rows), centre=0.0, spread=1.0)

    def transformed(self, y: np.ndarray) -> np.ndarray:
        return y if self.log_offset is None else np.log(y + self.log_offset)

    def values(self, margins: np.ndarray, scale: TargetScale) -> np.ndarray:
        return scale.back(margins[0].astype(float))

    def answers(self, predictions: Predictions) -> np.ndarray:
        return predictions.values

    def height(self, values: np.ndarray) -> np.ndarray:
        return values

    def agreement(self, first: np.ndarray, second: np.ndarray) -> float:
        return float(np.nan_to_num(np.corrcoef(first, second)[0, 1] ** 2))

    def row_loss(self, y: np.ndarray, values: np.ndarray) -> np.ndarray:
        return np.abs(values - y)

    def row_error(self, predictions: Predictions) -> np.ndarray:
        return self.row_loss(predictions.y, predictions.values)

    def joint_loss(self, y: np.ndarray, by_model: np.ndarray) -> np.ndarray:
        return self.row_loss(y, by_model).mean(axis=0)

    def loss_against_expectation(self, predictions: Predictions) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        loss = self.row_error(predictions)
        loss = np.minimum(loss, np.quantile(loss, WILD_ERROR_QUANTILE))
        alike = binned(predictions.values, int(np.clip(len(loss) // ROWS_FOR_EXPECTED_ERROR, 2, MAX_ERROR_BINS)))
        expected = predictions.rows.means_by(alike, loss)[alike]
        return loss, expected, predictions.rows.means_by(alike, np.square(loss - expected))[alike]

    def signal(self, predictions: Predictions) -> float:
        # A small R² is noisy, but predictions that follow the target beyond chance have learned something.
        rows = predictions.rows
        covariance = np.cov(predictions.values, rows.y, aweights=rows.weight)
        independent = rows.unit_count / np.square(rows.relative_weight).mean()
        return float(covariance[0, 1] / np.sqrt(covariance.diagonal()).prod() * np.sqrt(independent))


@dataclass(frozen=True)
class PerTask(Generic[Value]):
    """A constant that depends on the kind of target. Look it up as `CONSTANT[task]`."""

    classes: Value
    numbers: Value
    many_classes: Value | None = None
    """Where more than two classes need another value than two."""

    def __getitem__(self, task: Task) -> Value:
        if task.name == "multiclass" and self.many_classes is not None:
            return self.many_classes
        return self.classes if task.classes else self.numbers


def choose_task(dataset: Dataset, config: Config) -> Task:
    kinds: dict[str, type[Binary | Multiclass | Regression]] = {
        one.name: one for one in (Binary, Multiclass, Regression)
    }
    kind, headline = kinds[dataset.target.task], _headline(dataset, config)
    named = config.cross_validation.metric
    if named != "auto":
        if kind.name not in METRICS[named].tasks:
            usable = ", ".join(
                name for name in METRICS if name in get_args(MetricName) and kind.name in METRICS[name].tasks
            )
            raise InputError(
                f"'{named}' does not apply to a {kind.name} target. Choose from: {usable}.", "cross_validation.metric"
            )
        headline = (named, *(metric for metric in headline if metric != named))[:HEADLINE_SCORES]
    if not kind.has_threshold and (config.model.costs or config.model.threshold != 0.5):
        key = "model.costs" if config.model.costs else "model.threshold"
        raise InputError(f"`{key}` needs two classes, and this is a {kind.name} target. Remove it.", key)
    return kind(
        dataset.target.labels, headline, kind.default_loss if named == "auto" else named, _log_offset(dataset, config)
    )


def _log_offset(dataset: Dataset, config: Config) -> float | None:
    if config.data.target_transform is None:
        return None
    target = dataset.target
    if target.labels or target.y.min() < 0:
        holds = "classes" if target.labels else "negative values"
        raise InputError(
            f"A logarithm needs numbers from 0 up, and the target '{target.name}' holds {holds}. "
            "Remove `data.target_transform`.",
            "data.target_transform",
        )
    return float(target.y.min() == 0)


def _headline(dataset: Dataset, config: Config) -> tuple[str, ...]:
    if dataset.target.task == "regression":
        return ("r2", "rmse", "mae")
    if dataset.target.task == "multiclass":
        return ("balanced_accuracy", "accuracy", "roc_auc")
    if dataset.is_validation:
        return (
            ("roc_auc", "ks", "recall", "precision")
            if config.model.sets_threshold
            else ("roc_auc", "gini", "ks", "brier")
        )
    rarer_share = dataset.train.counts(dataset.train.y, 2).min() / len(dataset.train)
    if rarer_share < config.checks.thresholds.minority_share:
        return ("average_precision", "roc_auc", "recall", "precision")
    return ("roc_auc", "accuracy" if 2 * rarer_share > EVEN_ENOUGH else "balanced_accuracy", "recall", "precision")
