"""Do the predictions come true as often as they promise? Judged in points, in ratios and by the calibration slope."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from reportgen.analyses.model.scores import Assessment
from reportgen.data.binning import binned
from reportgen.models.metrics import Z_95, Estimate, Predictions, mean_of, share_of, standard_error, wilson
from reportgen.models.tasks import Task

BIN_ROWS, BINS = 40, (3, 10)
"""A bin needs this many rows for a steady rate; and the fewest and most bins."""
RARE = 0.1
"""Where the promises average less, or that much less than 1, bins of equal width would put nearly all rows in one."""
NOTICEABLE = 0.01
"""Under this p-value the report says that a gap is beyond chance, though it may be too small for a finding."""
SUREST = 1e-4
"""A probability is kept this far from 0 and 1, so that its log odds stay finite."""
NEWTON_STEPS, NEWTON_TOLERANCE, MAX_SLOPE = 50, 1e-7, 20
"""A steeper slope only says that the scores separate the classes, and is not reported."""


@dataclass(frozen=True, eq=False)
class Reliability:
    promised: list[float]
    observed: list[Estimate]
    rows: list[int]
    error: float
    """The mean gap between the two."""
    excess: float
    """The typical gap that is left after allowing for chance."""
    p_value: float
    overconfident: bool
    is_rare: bool

    @property
    def beyond_chance(self) -> bool:
        return self.p_value < NOTICEABLE


@dataclass(frozen=True)
class OverallRate:
    """Predicted against observed, over all rows: the rate of a class, or the mean of a number."""

    label: str | None
    predicted: float
    observed: Estimate
    p_value: float

    @property
    def ratio(self) -> Estimate | None:
        """Observed over predicted."""
        if self.predicted <= 0 or self.observed.value < 0:
            return None
        return Estimate(*(value / self.predicted for value in vars(self.observed).values()))

    @property
    def factor(self) -> float:
        """For a class, how many times too rare or too common it is predicted to be, or its absence if that is rarer."""
        rates = np.array([self.predicted, self.observed.value])
        rates = np.maximum(1 - rates if rates.mean() > 0.5 else rates, SUREST**2)
        return float(rates.max() / rates.min())

    @property
    def too_low(self) -> bool:
        return self.predicted < self.observed.value


@dataclass(frozen=True, eq=False)
class Calibration:
    confidence: dict[str, float]
    """By side, the mean probability given to the positive rows (of many classes: to each row's true class)."""
    confidence_when_right: dict[str, float]
    """The same for those of them that the model calls correctly: the true positives."""
    curves: dict[str, Reliability]
    rates: list[OverallRate]
    """Of the judged rows, as is the slope. The furthest out comes first."""
    slope: Estimate | None
    """Of the outcome on the prediction, in log odds for classes. Under 1, the predictions are too extreme."""
    lost: float = 0.0
    """In a regression, the R² that the right level and slope would add."""

    @property
    def level_is_off(self) -> bool:
        return self.rates[0].p_value * len(self.rates) < NOTICEABLE


def calibrate(model: Assessment, task: Task) -> Calibration | None:
    if not task.classes:
        return _of_numbers(model.judged) if model.traits.is_fixed else None
    if not model.traits.has_probabilities:
        return None
    confidence, when_right = {}, {}
    for side, predictions in model.sides.items():
        judged = np.isin(predictions.y, task.classes_to_find)
        given = predictions.values[np.arange(len(judged)), predictions.y]
        if judged.any():
            confidence[side] = float(given[judged].mean())
        if (right := judged & (predictions.called == predictions.y)).any():
            when_right[side] = float(given[right].mean())
    curves = {side: _reliability(task, predictions) for side, predictions in model.sides.items() if side != "train"}
    rates = [_overall_rate(model.judged, task, label) for label in task.classes_to_find]
    rates.sort(key=lambda rate: (rate.p_value * len(rates) >= NOTICEABLE, -rate.factor))
    slope = _logistic_slope(*task.promises(model.judged), model.judged.rows.clusters)
    return Calibration(confidence, when_right, curves, rates, slope)


def _reliability(task: Task, predictions: Predictions) -> Reliability:
    values, (promise, came_true) = predictions.values, task.promises(predictions)
    count = int(np.clip(len(promise) // BIN_ROWS, *BINS))
    is_rare = bool(task.has_threshold and not RARE < promise.mean() < 1 - RARE)
    bins = binned(promise, count) if is_rare else np.minimum(promise * count, count - 1).astype(int)
    bins = (np.cumsum(np.bincount(bins) > 0) - 1)[bins]
    rows = np.bincount(bins)
    promised, observed = np.bincount(bins, promise) / rows, np.bincount(bins, came_true) / rows

    # Rows of one cluster err together, so a bin's variance is the larger of the promised and the clustered one.
    clusters = predictions.rows.clusters
    cells, cell = np.unique(bins * (clusters.max() + 1) + clusters, return_inverse=True)
    surprise = came_true - promise - (observed - promised)[bins]
    clustered = np.bincount(cells // (clusters.max() + 1), np.bincount(cell, surprise) ** 2)
    variance = (np.maximum(np.bincount(bins, promise * (1 - promise)), clustered) + 0.25) / rows**2
    gap, share = observed - promised, rows / rows.sum()
    return Reliability(
        promised.tolist(),
        [wilson(rate, size) for rate, size in zip(observed, rows, strict=True)],
        rows.tolist(),
        float(np.abs(gap) @ share),
        float(np.sqrt(max((gap**2 - variance) @ share, 0))),
        float(special.chdtrc(len(rows), (gap**2 / variance).sum())),
        bool(values.max(axis=1).mean() > np.mean(values.argmax(axis=1) == predictions.y)),
        is_rare,
    )


def _overall_rate(predictions: Predictions, task: Task, label: int) -> OverallRate:
    """A binomial likelihood ratio test, which holds even for a handful of cases."""
    promise, happened, clusters = predictions.values[:, label], predictions.y == label, predictions.rows.clusters
    predicted, observed = float(promise.mean()), share_of(happened, clusters)
    surprise = happened - promise - (observed.value - predicted)
    by_clusters = max(standard_error(surprise, clusters) ** 2 / max(surprise @ surprise, SUREST), 1.0)
    expected = np.clip(predicted, SUREST**2, 1 - SUREST**2)
    deviance = special.rel_entr([observed.value, 1 - observed.value], [expected, 1 - expected]).sum()
    p_value = float(special.chdtrc(1, max(2 * len(promise) * deviance / by_clusters, 0)))
    return OverallRate(task.labels[label], predicted, observed, p_value)


def _logistic_slope(promise: np.ndarray, came_true: np.ndarray, clusters: np.ndarray) -> Estimate | None:
    log_odds = special.logit(np.clip(promise, SUREST, 1 - SUREST))
    if np.ptp(log_odds) == 0 or came_true.all() or not came_true.any():
        return None
    terms = np.column_stack([np.ones(len(log_odds)), log_odds - log_odds.mean()])
    weights = np.array([special.logit(came_true.mean()), 0.0])
    for _ in range(NEWTON_STEPS):
        fitted = special.expit(terms @ weights)
        inverse = np.linalg.pinv((terms.T * (fitted * (1 - fitted))) @ terms)
        step = inverse @ (terms.T @ (came_true - fitted))
        weights += step / max(np.abs(step).max(), 1)
        if np.abs(step).max() < NEWTON_TOLERANCE:
            margin = Z_95 * standard_error(terms @ inverse[1] * (came_true - fitted), clusters)
            slope = float(weights[1])
            return Estimate(slope, slope - margin, slope + margin) if abs(slope) < MAX_SLOPE else None
    return None


def _of_numbers(predictions: Predictions) -> Calibration:
    values, y, clusters = predictions.values, predictions.y, predictions.rows.clusters
    bias = mean_of(values - y, clusters)
    p_value = float(2 * special.ndtr(-abs(bias.value) / bias.error)) if bias.error else float(bias.value == 0)
    rate = OverallRate(None, float(values.mean()), mean_of(y, clusters), p_value)
    if np.ptp(values) == 0 or np.ptp(y) == 0:
        return Calibration({}, {}, {}, [rate], None)
    centred = values - values.mean()
    slope = float(centred @ y / (centred @ centred))
    left = y - y.mean() - slope * centred
    margin = Z_95 * standard_error(centred * left / (centred @ centred), clusters)
    lost = float((np.square(values - y).mean() - np.square(left).mean()) / y.var())
    return Calibration({}, {}, {}, [rate], Estimate(slope, slope - margin, slope + margin), lost)
