"""Do the predictions match the observed rates? Judged in points, in ratios and by the calibration slope."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from reportgen.analyses.model.scores import Assessment
from reportgen.models.intervals import Estimate, Measured, estimate_mean, interval, mean_of
from reportgen.models.metrics import Predictions
from reportgen.models.tasks import Task

BIN_ROWS, BINS = 40, (3, 10)
"""A bin needs this many rows for a steady rate; and the fewest and most bins."""
RARE = 0.1
"""If the probabilities average this close to 0 or 1, bins of equal width would put nearly all rows in one."""
NOTICEABLE = 0.01
"""Under this p-value the report says that a gap is beyond chance, though it may be too small for a finding."""
SUREST = 1e-4
"""A probability is kept this far from 0 and 1, so that its log odds stay finite."""
NEWTON_STEPS, NEWTON_TOLERANCE, MAX_SLOPE = 50, 1e-7, 20
"""A steeper slope only says that the scores separate the classes, and is not reported."""


@dataclass(frozen=True, eq=False)
class Reliability:
    predicted: list[float]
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
        return self.observed.mapped(lambda value: value / self.predicted)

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
        return None if "train" in model.sides else _of_numbers(model.judged)  # a least-squares fit has the right level
    if not model.traits.has_probabilities:
        return None
    confidence, when_right = dict[str, float](), dict[str, float]()
    for side, predictions in model.sides.items():
        judged = np.isin(predictions.y, task.classes_to_find)
        given = predictions.values[np.arange(len(judged)), predictions.y]
        for means, among in ((confidence, judged), (when_right, judged & (predictions.called == predictions.y))):
            if mean := mean_of(given, predictions.rows, among):
                means[side] = float(mean.value)
    curves = {side: _reliability(task, predictions) for side, predictions in model.sides.items() if side != "train"}
    rates = [_overall_rate(model.judged, task, label) for label in task.classes_to_find]
    rates.sort(key=lambda rate: (rate.p_value * len(rates) >= NOTICEABLE, -rate.factor))
    return Calibration(confidence, when_right, curves, rates, _logistic_slope(model.judged))


def _reliability(task: Task, predictions: Predictions) -> Reliability:
    rows, values, forecast, happened = predictions.rows, predictions.values, predictions.forecast, predictions.observed
    count = int(np.clip(len(rows) // BIN_ROWS, *BINS))
    is_rare = bool(task.has_threshold and not RARE < rows.mean(forecast) < 1 - RARE)
    bins = rows.bins(forecast, count) if is_rare else rows.bins(np.minimum(forecast * count, count - 1) // 1, count)
    weight, sizes, predicted = rows.relative_weight, rows.counts(bins), rows.means_by(bins, forecast)
    observed = [estimate_mean(happened, rows, bins == number) for number in range(len(sizes))]
    gap, share = np.array([rate.value for rate in observed]) - predicted, sizes / sizes.sum()

    # Rows of one cluster err together, so a bin's variance is the larger of the predicted and the clustered one.
    cells, cell = np.unique(bins * (rows.clusters.max() + 1) + rows.clusters, return_inverse=True)
    by_cell = np.bincount(cell, weight * (happened - forecast - gap[bins]))
    clustered = np.bincount(cells // (rows.clusters.max() + 1), by_cell**2)
    one_case = np.bincount(bins, weight**2) / np.bincount(bins) / 4
    variance = (np.maximum(np.bincount(bins, weight**2 * forecast * (1 - forecast)), clustered) + one_case) / sizes**2
    return Reliability(
        predicted.tolist(),
        observed,
        np.bincount(bins).tolist(),
        float(np.abs(gap) @ share),
        float(np.sqrt(max((gap**2 - variance) @ share, 0))),
        float(special.chdtrc(len(sizes), (gap**2 / variance).sum())),
        bool(rows.mean(values.max(axis=1)) > rows.mean(values.argmax(axis=1) == rows.y)),
        is_rare,
    )


def _overall_rate(predictions: Predictions, task: Task, label: int) -> OverallRate:
    """A binomial likelihood ratio test, which holds even for a handful of cases."""
    rows, forecast, happened = predictions.rows, predictions.values[:, label], predictions.y == label
    predicted, observed = float(rows.mean(forecast)), estimate_mean(happened, rows)
    surprise = happened - forecast - (observed.value - predicted)
    # How many times the variance of independent rows of equal weight the clusters and the weights bring about.
    design_effect = (
        estimate_mean(surprise, rows).error ** 2 * len(rows) / max(rows.mean(surprise**2), SUREST / len(rows))
    )
    expected = np.clip(predicted, SUREST**2, 1 - SUREST**2)
    deviance = special.rel_entr([observed.value, 1 - observed.value], [expected, 1 - expected]).sum()
    p_value = float(special.chdtrc(1, max(2 * len(rows) * deviance / max(design_effect, 1), 0)))
    return OverallRate(task.labels[label], predicted, observed, p_value)


def _logistic_slope(predictions: Predictions) -> Estimate | None:
    rows, happened = predictions.rows, predictions.observed
    log_odds = special.logit(np.clip(predictions.forecast, SUREST, 1 - SUREST))
    if np.ptp(log_odds) == 0 or happened.all() or not happened.any():
        return None
    terms = np.column_stack([np.ones(len(log_odds)), log_odds - rows.mean(log_odds)])
    coefficients = np.array([special.logit(rows.mean(happened)), 0.0])
    for _ in range(NEWTON_STEPS):
        fitted = special.expit(terms @ coefficients)
        inverse = np.linalg.pinv((terms.T * (rows.weight * fitted * (1 - fitted))) @ terms)
        step = inverse @ (terms.T @ (residuals := rows.weight * (happened - fitted)))
        coefficients += step / max(np.abs(step).max(), 1)
        if np.abs(step).max() < NEWTON_TOLERANCE:
            lever = terms @ inverse[1]
            slope = Measured(coefficients[1], lever * residuals, lever**2 * fitted * (1 - fitted))
            return interval(slope, rows) if abs(slope.value) < MAX_SLOPE else None
    return None


def _of_numbers(predictions: Predictions) -> Calibration:
    rows, values, y = predictions.rows, predictions.values, predictions.y
    bias = estimate_mean(values - y, rows)
    p_value = float(2 * special.ndtr(-abs(bias.value) / bias.error)) if bias.error else float(bias.value == 0)
    rate = OverallRate(None, float(rows.mean(values)), estimate_mean(y, rows), p_value)
    if np.ptp(values) == 0 or np.ptp(y) == 0:
        return Calibration({}, {}, {}, [rate], None)
    centred, deviations = values - rate.predicted, y - rate.observed.value
    lever = rows.weight * centred / (rows.weight @ centred**2)
    left = deviations - (slope := lever @ deviations) * centred
    lost = float(rows.mean(np.square(values - y) - left**2) / rows.mean(deviations**2))
    return Calibration({}, {}, {}, [rate], interval(Measured(slope, lever * left, centred**2), rows), lost)
