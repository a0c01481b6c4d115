"""The kinds of error on held-out rows: curves and confusions of classes, or residuals of numbers."""

from dataclasses import dataclass

import numpy as np
from sklearn.metrics import precision_recall_curve, roc_curve

from reportgen.models.metrics import Estimate, Predictions, separation, wilson

_CURVE_POINTS = 300
MAX_POINTS = 1500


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
    classes: list[ClassResult]
    """The positive class of two; of many, each that is present, the least often found first."""

    @property
    def rows(self) -> int:
        return int(self.confusion.sum())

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
        return 0 if self.rows < 60 else int(self.error_ratio > 1.6) - int(self.error_ratio < 1 / 1.6)


def class_errors(predictions: Predictions, labels: tuple[str, ...]) -> ClassErrors:
    count = len(labels)
    confusion = np.bincount(predictions.y * count + predictions.called, minlength=count**2).reshape(count, count)
    results = []
    for code in [1] if count == 2 else range(count):
        actual, score = predictions.y == code, predictions.values[:, code]
        if (area := separation(score, actual)) is None:
            continue
        hits, rows, called = confusion[code, code], int(actual.sum()), confusion[:, code].sum()
        precision, recall, _ = precision_recall_curve(actual, score, drop_intermediate=True)
        results.append(
            ClassResult(
                labels[code],
                rows,
                wilson(hits / rows, rows),
                float(hits / called) if called else None,
                float(area.value),
                _thinned(np.array(roc_curve(actual, score)[:2])),
                _thinned(np.array([recall, precision])),
            )
        )
    return ClassErrors(labels, confusion, sorted(results, key=lambda result: result.recall.value))


def residuals(predictions: Predictions) -> Residuals:
    errors = predictions.values - predictions.y
    thirds = np.array_split(np.abs(errors)[np.argsort(predictions.values, kind="stable")], 3)
    standard_error = np.linalg.norm(np.bincount(predictions.rows.clusters, errors - errors.mean())) / len(errors)
    biased = abs(errors.mean()) > max(3 * standard_error, 0.1 * np.abs(errors).mean())
    shown = predictions.take(predictions.rows.sample(MAX_POINTS))
    median, ninety = map(float, np.quantile(np.abs(errors), [0.5, 0.9]))
    comparable = len(errors) >= 3 and np.ptp(predictions.values) > 0 and thirds[0].any()
    ratio = thirds[2].mean() / thirds[0].mean() if comparable else 1.0
    return Residuals(len(errors), shown.y, shown.values, median, ninety, float(errors.mean() * biased), float(ratio))


def _thinned(curve: np.ndarray) -> np.ndarray:
    return curve[:, np.unique(np.linspace(0, curve.shape[1] - 1, _CURVE_POINTS).astype(int))]
