"""The metrics, each declared once in `METRICS`: how it is measured, what it is called and how it is written."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

import numpy as np

from reportgen.data.rows import Rows
from reportgen.data.target import TaskName
from reportgen.models.intervals import Estimate, Measured, Scale, interval, mean_of

PROBABILITY_FLOOR = 1e-7
KS_LUCK = 0.5
"""The widest of many gaps is partly luck, which falls with the rows to the power 2/3 and widens the interval."""
BINARY: tuple[TaskName, ...] = ("binary",)
CLASSES: tuple[TaskName, ...] = ("binary", "multiclass")
NUMBERS: tuple[TaskName, ...] = ("regression",)


@dataclass(frozen=True, eq=False)
class Predictions:
    rows: Rows
    values: np.ndarray
    """Class probabilities (row, class), or predicted numbers."""
    threshold: float | np.ndarray = 0.5
    calls: np.ndarray | None = None
    """The classes that the model itself names, where it has a rule of its own. They go before the threshold."""

    def take(self, which: np.ndarray) -> Self:
        threshold = self.threshold[which] if isinstance(self.threshold, np.ndarray) else self.threshold
        calls = None if self.calls is None else self.calls[which]
        return replace(self, rows=self.rows.take(which), values=self.values[which], threshold=threshold, calls=calls)

    def at(self, threshold: float | np.ndarray) -> Self:
        """With this threshold instead of any rule of the model's own."""
        return replace(self, threshold=threshold, calls=None)

    @property
    def y(self) -> np.ndarray:
        return self.rows.y

    @property
    def is_bare_calls(self) -> bool:
        """Whether it only names classes, and so does not rank the rows within one."""
        return self.calls is not None and bool(np.isin(self.values, (0, 1)).all())

    @property
    def called(self) -> np.ndarray:
        if self.calls is not None:
            return self.calls
        if self.values.shape[1] == 2:
            return (self.values[:, 1] >= self.threshold).astype(int)
        return self.values.argmax(axis=1)

    @property
    def forecast(self) -> np.ndarray:
        """The predicted number, the probability of the positive class of two, or that of the likeliest of many."""
        if self.values.ndim == 1:
            return self.values
        return self.values[:, 1] if self.values.shape[1] == 2 else self.values.max(axis=1)

    @property
    def observed(self) -> np.ndarray:
        """What `forecast` is to be compared with: the number, or whether the row is of that class."""
        if self.values.ndim == 1:
            return self.y
        return self.y == (1 if self.values.shape[1] == 2 else self.values.argmax(axis=1))


@dataclass(frozen=True)
class Metric:
    measure: Callable[[Predictions], Measured | None]
    """None where the metric is undefined, as recall is without a positive row."""
    scale: Scale | Literal["gini"]
    tasks: tuple[TaskName, ...]
    """Those whose table of scores lists it. The metrics without any only describe subgroups."""
    label: str
    plain_label: str = ""
    """For readers of page one."""
    format: Literal["decimals", "percent", "target_unit"] = "decimals"
    has_baseline: bool = True
    """Whether its value for a naive guess is worth showing beside it."""
    needs_probabilities: bool = False

    @property
    def higher_is_better(self) -> bool:
        return self.scale != "loss"

    @property
    def sign(self) -> int:
        return 1 if self.higher_is_better else -1


def estimate(name: str, predictions: Predictions) -> Estimate | None:
    metric = METRICS[name]
    if metric.scale == "gini":
        area = estimate("roc_auc", predictions)
        return area and area.mapped(lambda value: 2 * value - 1)
    measured = metric.measure(predictions)
    return interval(measured, predictions.rows, metric.scale) if measured else None


def value_of(name: str, predictions: Predictions) -> float | None:
    measured = METRICS[name].measure(predictions)
    return None if measured is None else float(measured.value)


def difference(name: str, first: Predictions, second: Predictions) -> Estimate | None:
    """First minus second, paired on the same rows."""
    a, b = METRICS[name].measure(first), METRICS[name].measure(second)
    return interval(Measured(a.value - b.value, a.influence - b.influence, a.basis), first.rows) if a and b else None


def separation(score: np.ndarray, positive: np.ndarray, rows: Rows) -> Measured | None:
    """The area under the ROC curve, with DeLong's influences."""
    if positive.all() or not positive.any():
        return None
    rank = np.unique(score, return_inverse=True)[1]
    hits, misses = np.bincount(rank, rows.weight * positive), np.bincount(rank, rows.weight * ~positive)
    outranked = ((np.cumsum(misses) - misses / 2) / misses.sum())[rank]
    outranking = (1 - (np.cumsum(hits) - hits / 2) / hits.sum())[rank]
    area = min(np.average(outranked[positive], weights=rows.weight[positive]), 1.0)
    influence = _shares_within_class(positive, rows) * (np.where(positive, outranked, outranking) - area)
    return Measured(area, influence, positive if 2 * positive.sum() < len(positive) else ~positive)


def _shares_within_class(positive: np.ndarray, rows: Rows) -> np.ndarray:
    return rows.weight / np.where(positive, rows.weight[positive].sum(), rows.weight[~positive].sum())


def _average(parts: list[Measured | None], weights: np.ndarray | None = None) -> Measured | None:
    known = [(part, 1 if weights is None else weights[i]) for i, part in enumerate(parts) if part is not None]
    if len(known) <= 1:
        return known[0][0] if known else None
    total = sum(weight for _, weight in known)
    value = sum(part.value * weight for part, weight in known) / total
    return Measured(value, np.sum([part.influence * (weight / total) for part, weight in known], axis=0))


def _judged_classes(p: Predictions) -> np.ndarray:
    """The positive class of two; otherwise each class that is present, against the rest."""
    return np.array([1]) if p.values.shape[1] == 2 else np.unique(p.y)


def _roc_auc(p: Predictions) -> Measured | None:
    # Each class counts by its rows, since the AUC of a class with a handful of them is mostly noise.
    classes = _judged_classes(p)
    areas = [separation(p.values[:, label], p.y == label, p.rows) for label in classes]
    return _average(areas, p.rows.counts(p.y, 2)[classes])


def _gini(p: Predictions) -> Measured | None:
    area = _roc_auc(p)
    return area and Measured(2 * area.value - 1, 2 * area.influence, area.basis)


def _ks(p: Predictions) -> Measured | None:
    """The widest gap between the two classes' shares of rows below any cut-off."""
    positive = p.y == 1
    if positive.all() or not positive.any():
        return None
    order, share = np.argsort(p.values[:, 1]), _shares_within_class(positive, p.rows)
    scores, steps = p.values[order, 1], np.where(positive, share, -share)
    gaps = np.where(np.append(scores[1:] > scores[:-1], True), np.cumsum(steps[order]), 0)
    widest = np.abs(gaps).argmax()
    below = p.values[:, 1] <= scores[widest]
    influence = steps * (below - np.where(positive, share[below & positive].sum(), share[below & ~positive].sum()))
    luck = KS_LUCK * (share @ share) ** (2 / 3)
    return Measured(min(abs(gaps[widest]), 1.0), np.sign(gaps[widest]) * influence, positive, luck**2)


def _average_precision(p: Predictions) -> Measured | None:
    weight = p.rows.weight

    def of_class(score: np.ndarray, positive: np.ndarray) -> Measured | None:
        if positive.all() or not positive.any():
            return None
        rank = np.unique(-score, return_inverse=True)[1]
        hits, called = np.bincount(rank, weight * positive), np.cumsum(np.bincount(rank, weight))
        precision = np.cumsum(hits) / called
        value = hits @ precision / hits.sum()
        # A row counts in the precision at its own score and at every lower one.
        gain, cost = (np.cumsum((hits * part / called)[::-1])[::-1][rank] for part in (1, precision))
        return Measured(value, weight * (positive * (precision[rank] - value + gain) - cost) / hits.sum(), positive)

    return _average([of_class(p.values[:, label], p.y == label) for label in _judged_classes(p)])


def _balanced_accuracy(p: Predictions) -> Measured | None:
    right = p.called == p.y
    recalls = [mean_of(right, p.rows, p.y == label) for label in np.unique(p.y)]
    if len(recalls) < 2 or (mean := _average(recalls)) is None:
        return None
    uniform = np.array([one.basis.sum() for one in recalls if one and one.basis is not None and one.value % 1 == 0])
    return replace(mean, unseen_variance=float(((uniform + 0.5) / 2 / (uniform + 1.0) ** 3).sum() / len(recalls) ** 2))


def _f1(p: Predictions) -> Measured | None:
    def of_class(actual: np.ndarray, called: np.ndarray) -> Measured | None:
        return mean_of(actual & called, p.rows, actual.astype(float) + called)

    called = p.called
    return _average([of_class(p.y == label, called == label) for label in _judged_classes(p)])


def _log_loss(p: Predictions) -> Measured | None:
    return mean_of(-np.log(np.maximum(p.values[np.arange(len(p.y)), p.y], PROBABILITY_FLOOR), dtype=float), p.rows)


def _rmse(p: Predictions) -> Measured | None:
    squared = mean_of(np.square(p.values - p.y), p.rows)
    if squared is None or squared.value == 0:
        return squared
    return Measured(np.sqrt(squared.value), squared.influence / (2 * np.sqrt(squared.value)))


def _r2(p: Predictions) -> Measured | None:
    if np.ptp(p.y) == 0:
        return None
    errors, spread = (p.rows.weight * np.square(guess - p.y) for guess in (p.values, p.rows.mean(p.y)))
    unexplained = errors.sum() / spread.sum()
    return Measured(1 - unexplained, (unexplained * spread - errors) / spread.sum())


def _calibration_gap(p: Predictions) -> Measured | None:
    """Rows that all turn out alike show no variance, so the one that their probabilities imply is the least."""
    gap, shares = mean_of(p.forecast - p.observed, p.rows), p.rows.weight / p.rows.weight.sum()
    implied = shares**2 @ (p.forecast * (1 - p.forecast))
    return gap and replace(gap, unseen_variance=max(implied - gap.influence @ gap.influence, 0))


def _mean(values: Callable[[Predictions], np.ndarray], among: Callable[[Predictions], np.ndarray] | None = None) -> Any:
    return lambda p: mean_of(values(p), p.rows, among(p) if among else None)


_accuracy = _mean(lambda p: p.called == p.y)
_recall = _mean(lambda p: p.called == 1, among=lambda p: p.y == 1)
_specificity = _mean(lambda p: p.called == 0, among=lambda p: p.y == 0)
_precision = _mean(lambda p: p.y == 1, among=lambda p: p.called == 1)
_brier = _mean(lambda p: np.square(p.values[:, 1] - p.y))
_mae = _mean(lambda p: np.abs(p.values - p.y))

METRICS = {
    "accuracy": Metric(_accuracy, "share", CLASSES, "accuracy", "Right answers", "percent"),
    "balanced_accuracy": Metric(
        _balanced_accuracy, "share", CLASSES, "balanced accuracy", "Right answers per class", "percent"
    ),
    "roc_auc": Metric(_roc_auc, "share", CLASSES, "AUC", "Tells classes apart"),
    "average_precision": Metric(_average_precision, "share", CLASSES, "average precision", "Puts real cases first"),
    "recall": Metric(_recall, "share", BINARY, "recall", "Real cases found", "percent", has_baseline=False),
    "specificity": Metric(_specificity, "share", BINARY, "specificity", "Others cleared", "percent"),
    "precision": Metric(
        _precision, "share", BINARY, "precision", "Alarms that are right", "percent", has_baseline=False
    ),
    "f1": Metric(_f1, "share", CLASSES, "F1", "Found and right, combined"),
    "log_loss": Metric(_log_loss, "loss", CLASSES, "log loss", "Error of the probabilities", needs_probabilities=True),
    "gini": Metric(_gini, "gini", BINARY, "Gini", "Ranks the rows"),
    "ks": Metric(_ks, "share", BINARY, "KS", "Widest gap between classes"),
    "brier": Metric(_brier, "loss", BINARY, "Brier score", "Error of the probabilities", needs_probabilities=True),
    "r2": Metric(_r2, "r2", NUMBERS, "R²", "Variation explained"),
    "rmse": Metric(_rmse, "loss", NUMBERS, "RMSE", "Error, stressing big misses", "target_unit"),
    "mae": Metric(_mae, "loss", NUMBERS, "MAE", "Average error", "target_unit"),
    "outcome_rate": Metric(_mean(lambda p: p.y == 1), "share", (), "outcome rate", format="percent"),
    "selection_rate": Metric(_mean(lambda p: p.called == 1), "share", (), "selection rate", format="percent"),
    "mean_probability": Metric(_mean(lambda p: p.forecast), "any", (), "mean probability", format="percent"),
    "calibration_gap": Metric(_calibration_gap, "any", (), "calibration gap", format="percent"),
    "mean_outcome": Metric(_mean(lambda p: p.y), "any", (), "mean outcome", format="target_unit"),
    "mean_prediction": Metric(_mean(lambda p: p.values), "any", (), "mean prediction", format="target_unit"),
    "bias": Metric(_mean(lambda p: p.values - p.y), "any", (), "signed error", format="target_unit"),
}
