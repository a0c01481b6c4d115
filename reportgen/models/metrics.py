"""Scores with 95% intervals.

Each metric gives its value and every row's influence on it. Summing influences within clusters (groups, duplicates,
stretches of time) gives a standard error that respects the split, and subtracting two gives a paired comparison,
all without resampling.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np
from scipy import special

from reportgen.data.rows import Rows

PROBABILITY_FLOOR = 1e-7
KS_LUCK = 0.5
"""The widest of many gaps is partly luck, which falls with the rows to the power 2/3 and widens the interval."""
Z_95 = float(special.ndtri(0.975))


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float

    @property
    def error(self) -> float:
        """The standard error that the interval's width implies."""
        return (self.high - self.low) / (2 * Z_95)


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


@dataclass(frozen=True, eq=False)
class Measured:
    value: float
    influence: np.ndarray
    """To first order, the value's error is the sum of these."""
    basis: np.ndarray | None = None
    """For a share, the rows that it rests on; they set the interval when no row varies."""
    unseen_variance: float = 0.0
    """What the influences miss: a small class whose rows are all right, or all wrong, shows no variation."""


@dataclass(frozen=True)
class Metric:
    measure: Callable[[Predictions], Measured | None]
    scale: Literal["share", "gini", "loss", "r2"]
    needs_probabilities: bool = False

    @property
    def higher_is_better(self) -> bool:
        return self.scale != "loss"

    @property
    def sign(self) -> int:
        return 1 if self.higher_is_better else -1


def estimate(name: str, predictions: Predictions) -> Estimate | None:
    """None where the metric is undefined, as recall is without a positive row."""
    metric = METRICS[name]
    if metric.scale == "gini":
        area = estimate("roc_auc", predictions)
        return area and Estimate(2 * area.value - 1, 2 * area.low - 1, 2 * area.high - 1)
    measured = metric.measure(predictions)
    if measured is None:
        return None
    clusters = predictions.rows.clusters
    value, error = float(measured.value), standard_error(measured.influence, clusters)
    error = float(np.hypot(error, np.sqrt(measured.unseen_variance)))
    count = clusters.max() + 1
    few_clusters = 1 < count < len(clusters)
    z = float(special.stdtrit(count - 1, 0.975)) if few_clusters else Z_95
    if metric.scale == "share":
        if error > 1e-9 and 1e-9 < value < 1 - 1e-9:
            return wilson(value, value * (1 - value) / error**2, z)
        return wilson(value, len(np.unique(clusters if measured.basis is None else clusters[measured.basis])), z)
    # A loss, or the share that R² leaves unexplained, is positive and skewed: its interval is even on a log scale.
    loss = value if metric.scale == "loss" else 1 - value
    factor = float(np.exp(min(z * error / loss, 10))) if loss > 0 else 1.0
    if metric.scale == "loss":
        return Estimate(value, loss / factor, loss * factor)
    return Estimate(value, min(value, 1 - loss * factor), max(value, 1 - loss / factor))


def value_of(name: str, predictions: Predictions) -> float | None:
    measured = METRICS[name].measure(predictions)
    return None if measured is None else float(measured.value)


def difference(name: str, first: Predictions, second: Predictions) -> Estimate | None:
    """First minus second, paired on the same rows."""
    a, b = METRICS[name].measure(first), METRICS[name].measure(second)
    if a is None or b is None:
        return None
    gap, margin = float(a.value - b.value), Z_95 * standard_error(a.influence - b.influence, first.rows.clusters)
    return Estimate(gap, gap - margin, gap + margin)


def standard_error(influence: np.ndarray, clusters: np.ndarray) -> float:
    return float(np.linalg.norm(np.bincount(clusters, influence)))


def mean_of(values: np.ndarray, clusters: np.ndarray) -> Estimate:
    mean = float(values.mean())
    margin = Z_95 * standard_error((values - mean) / len(values), clusters)
    return Estimate(mean, mean - margin, mean + margin)


def share_of(happened: np.ndarray, clusters: np.ndarray) -> Estimate:
    """Wilson's interval, for as many independent rows as the clusters are worth."""
    rate = mean_of(happened.astype(float), clusters)
    varies = 0 < rate.value < 1 and rate.error > 1e-12
    return wilson(rate.value, rate.value * (1 - rate.value) / rate.error**2 if varies else len(np.unique(clusters)))


def wilson(share: float, rows: float, z: float = Z_95) -> Estimate:
    share = min(max(float(share), 0.0), 1.0)
    pull = z**2 / rows
    centre = (share + pull / 2) / (1 + pull)
    margin = np.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return Estimate(share, float(np.clip(centre - margin, 0, share)), float(np.clip(centre + margin, share, 1)))


def separation(score: np.ndarray, positive: np.ndarray) -> Measured | None:
    """The area under the ROC curve, with DeLong's influences."""
    positives, negatives = positive.sum(), (~positive).sum()
    if not (positives and negatives):
        return None
    rank = np.unique(score, return_inverse=True)[1]
    hits, misses = np.bincount(rank, positive) / positives, np.bincount(rank, ~positive) / negatives
    outranked = (np.cumsum(misses) - misses / 2)[rank]
    outranking = (1 - np.cumsum(hits) + hits / 2)[rank]
    area = outranked[positive].mean()
    influence = np.where(positive, (outranked - area) / positives, (outranking - area) / negatives)
    return Measured(area, influence, positive if positives < negatives else ~positive)


def _mean(values: np.ndarray, among: np.ndarray | None = None) -> Measured | None:
    weights = np.ones(len(values)) if among is None else among.astype(float)
    if not weights.any():
        return None
    mean = values @ weights / weights.sum()
    return Measured(mean, (values - mean) * weights / weights.sum(), among)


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
    # Weighted by rows, since the AUC of a class with a handful of rows is mostly noise.
    classes = _judged_classes(p)
    return _average(
        [separation(p.values[:, label], p.y == label) for label in classes], np.bincount(p.y, minlength=2)[classes]
    )


def _gini(p: Predictions) -> Measured | None:
    area = _roc_auc(p)
    return area and Measured(2 * area.value - 1, 2 * area.influence)


def _ks(p: Predictions) -> Measured | None:
    """The widest gap between the two classes' shares of rows below any cut-off."""
    positive = p.y == 1
    if positive.all() or not positive.any():
        return None
    order = np.argsort(p.values[:, 1])
    scores, weights = p.values[order, 1], np.where(positive, 1 / positive.sum(), -1 / (~positive).sum())
    gaps = np.where(np.append(scores[1:] > scores[:-1], True), np.cumsum(weights[order]), 0)
    widest = np.abs(gaps).argmax()
    below = p.values[:, 1] <= scores[widest]
    influence = weights * (below - np.where(positive, below[positive].mean(), below[~positive].mean()))
    luck = KS_LUCK * (1 / positive.sum() + 1 / (~positive).sum()) ** (2 / 3)
    return Measured(min(abs(gaps[widest]), 1.0), np.sign(gaps[widest]) * influence, positive, luck**2)


def _average_precision(p: Predictions) -> Measured | None:
    def of_class(score: np.ndarray, positive: np.ndarray) -> Measured | None:
        if positive.all() or not positive.any():
            return None
        rank = np.unique(-score, return_inverse=True)[1]
        hits, called = np.bincount(rank, positive), np.cumsum(np.bincount(rank))
        precision = np.cumsum(hits) / called
        value = hits @ precision / hits.sum()
        # A row counts in the precision at its own score and at every lower one.
        gain, cost = (np.cumsum((hits * part / called)[::-1])[::-1][rank] for part in (1, precision))
        return Measured(value, (positive * (precision[rank] - value + gain) - cost) / hits.sum(), positive)

    return _average([of_class(p.values[:, label], p.y == label) for label in _judged_classes(p)])


def _balanced_accuracy(p: Predictions) -> Measured | None:
    right = p.called == p.y
    recalls = [_mean(right, p.y == label) for label in np.unique(p.y)]
    if len(recalls) < 2 or (mean := _average(recalls)) is None:
        return None
    uniform = np.array(
        [part.basis.sum() for part in recalls if part and part.basis is not None and part.value % 1 == 0]
    )
    return replace(mean, unseen_variance=float(((uniform + 0.5) / 2 / (uniform + 1.0) ** 3).sum() / len(recalls) ** 2))


def _f1(p: Predictions) -> Measured | None:
    def of_class(actual: np.ndarray, called: np.ndarray) -> Measured | None:
        hits, involved = 2.0 * (actual & called), actual.astype(float) + called
        if not involved.any():
            return None
        value = hits.sum() / involved.sum()
        return Measured(value, (hits - value * involved) / involved.sum(), involved > 0)

    called = p.called
    return _average([of_class(p.y == label, called == label) for label in _judged_classes(p)])


def _log_loss(p: Predictions) -> Measured | None:
    return _mean(-np.log(np.maximum(p.values[np.arange(len(p.y)), p.y], PROBABILITY_FLOOR), dtype=float))


def _rmse(p: Predictions) -> Measured | None:
    squared = _mean(np.square(p.values - p.y))
    if squared is None or squared.value == 0:
        return squared
    return Measured(np.sqrt(squared.value), squared.influence / (2 * np.sqrt(squared.value)))


def _r2(p: Predictions) -> Measured | None:
    if np.ptp(p.y) == 0:
        return None
    errors, spread = np.square(p.values - p.y), np.square(p.y - p.y.mean())
    unexplained = errors.sum() / spread.sum()
    return Measured(1 - unexplained, (unexplained * spread - errors) / spread.sum())


METRICS = {
    "accuracy": Metric(lambda p: _mean(p.called == p.y), "share"),
    "balanced_accuracy": Metric(_balanced_accuracy, "share"),
    "roc_auc": Metric(_roc_auc, "share"),
    "average_precision": Metric(_average_precision, "share"),
    "recall": Metric(lambda p: _mean(p.called == 1, p.y == 1), "share"),
    "specificity": Metric(lambda p: _mean(p.called == 0, p.y == 0), "share"),
    "precision": Metric(lambda p: _mean(p.y == 1, p.called == 1), "share"),
    "f1": Metric(_f1, "share"),
    "log_loss": Metric(_log_loss, "loss", needs_probabilities=True),
    "gini": Metric(_gini, "gini"),
    "ks": Metric(_ks, "share"),
    "brier": Metric(lambda p: _mean(np.square(p.values[:, 1] - p.y)), "loss", needs_probabilities=True),
    "rmse": Metric(_rmse, "loss"),
    "mae": Metric(lambda p: _mean(np.abs(p.values - p.y)), "loss"),
    "r2": Metric(_r2, "r2"),
}
