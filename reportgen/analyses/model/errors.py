"""The kinds of error on held-out rows: curves and confusions of classes, or residuals of numbers."""

from dataclasses import dataclass

import numpy as np
from sklearn.metrics import confusion_matrix, precision_recall_curve, roc_curve

from reportgen.models.intervals import Estimate, estimate_mean
from reportgen.models.metrics import Predictions, separation
from reportgen.models.tasks import Task

_CURVE_POINTS = 300
MAX_POINTS = 1500
UNEVEN_RATIO, MIN_ROWS_FOR_SPREAD = 1.6, 60
"""Chance seldom makes the errors of one third this many times those of another, given this many rows."""
BIAS_Z, BIAS_SHARE = 3, 0.1
"""A bias is told from this many standard errors, and this share of the mean error."""


@dataclass(frozen=True, eq=False)
class ClassResult:
    label: str
    rows: int
    recall: Estimate
    precision: float | None
    auc: float
    roc: np.ndarray
    """(2, point): false and true positive rates."""
    precision_recall: np.ndarray


@dataclass(frozen=True, eq=False)
class ClassErrors:
    labels: tuple[str, ...]
    confusion: np.ndarray
    """(actual, called)"""
    rows: int
    """More than `confusion` holds, if a finished model calls a class that no row has."""
    classes: list[ClassResult]
    """The positive class of two; of many, each that is present, the least often found first."""

    @property
    def wrong(self) -> int:
        return self.rows - int(self.confusion.trace())

    @property
    def commonest_confusion(self) -> tuple[str, str, int]:
        mistakes = self.confusion * (1 - np.eye(len(self.labels), dtype=int))
        actual, called = np.unravel_index(mistakes.argmax(), mistakes.shape)
        return self.labels[actual], self.labels[called], int(mistakes.max())


@dataclass(frozen=True, eq=False)
class Residuals:
    rows: int
    actual: np.ndarray
    predicted: np.ndarray
    median_error: float
    ninety_percent_within: float
    bias: float
    """The mean of predicted minus actual, or 0 where chance explains it."""
    error_ratio: float
    """The mean error among the highest third of predictions over that among the lowest third."""

    @property
    def spread(self) -> int:
        """1 if errors grow with the prediction, -1 if they shrink, else 0."""
        if self.rows < MIN_ROWS_FOR_SPREAD:
            return 0
        return int(self.error_ratio > UNEVEN_RATIO) - int(self.error_ratio < 1 / UNEVEN_RATIO)

    @property
    def too_high(self) -> bool:
        return self.bias > 0


def class_errors(predictions: Predictions, task: Task) -> ClassErrors:
    labels, rows, called = task.labels, predictions.rows, predictions.called
    weight = rows.relative_weight * rows.count_scale
    confusion = confusion_matrix(rows.y, called, labels=range(task.classes), sample_weight=weight)
    results = []
    for label in task.classes_to_find:
        actual, score = rows.y == label, predictions.values[:, label]
        if (area := separation(score, actual, rows)) is None:
            continue
        precision, recall, _ = precision_recall_curve(actual, score, sample_weight=weight, drop_intermediate=True)
        results.append(
            ClassResult(
                labels[label],
                round(weight[actual].sum()),
                estimate_mean(called == label, rows, among=actual),
                float(confusion[label, label] / calls) if (calls := confusion[:, label].sum()) else None,
                float(area.value),
                _thinned(np.array(roc_curve(actual, score, sample_weight=weight)[:2])),
                _thinned(np.array([recall, precision])),
            )
        )
    # Rounding the running total keeps the sum of the weighted counts.
    counts = np.diff(confusion.cumsum().round(), prepend=0).astype(int).reshape(confusion.shape)
    results.sort(key=lambda result: result.recall.value)
    return ClassErrors(labels, counts, rows.total_count, results)


def residuals(predictions: Predictions) -> Residuals:
    rows, errors = predictions.rows, predictions.values - predictions.y
    bias, sizes = estimate_mean(errors, rows), np.abs(errors)
    biased = abs(bias.value) > max(BIAS_Z * bias.error, BIAS_SHARE * rows.mean(sizes))
    shown, thirds = predictions.take(rows.sample(MAX_POINTS)), rows.means_by(rows.bins(predictions.values, 3), sizes)
    median, ninety = map(float, rows.quantiles(sizes, [0.5, 0.9]))
    ratio = thirds[-1] / thirds[0] if thirds[0] else 1.0
    return Residuals(len(errors), shown.y, shown.values, median, ninety, bias.value * biased, float(ratio))


def _thinned(curve: np.ndarray) -> np.ndarray:
    return curve[:, np.unique(np.linspace(0, curve.shape[1] - 1, _CURVE_POINTS).astype(int))]
