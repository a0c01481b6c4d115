"""What moving the decision threshold trades, on out-of-fold predictions."""

from dataclasses import dataclass

import numpy as np

from reportgen.config.schema import Costs
from reportgen.data.rounding import rounded_quantiles
from reportgen.data.table import Column
from reportgen.models.contract import Traits
from reportgen.models.metrics import Predictions

STEPS, STEPS_FOR_RARE = (0.1, 0.25, 0.5, 0.75, 0.9), (0.02, 0.05, 0.1, 0.25, 0.5, 0.75)
PERCENTILES, STEPS_OF_SCALE = 100, (25, 50, 75, 90, 95)
USUAL, MAX_DIGITS = 0.5, 7
_GRID = np.unique(np.r_[1e-5, 2e-5, 5e-5, 1e-4, 2e-4, 5e-4, 0.001, 0.002, 0.005, np.arange(1, 100) / 100, 0.995, 0.999])


@dataclass(frozen=True)
class Tradeoff:
    threshold: float
    found: int
    missed: int
    false_alarms: int
    recall: float
    precision: float | None
    cost: float | None
    in_use: bool


@dataclass(frozen=True, eq=False)
class Tradeoffs:
    curve: list[Tradeoff]
    table: list[Tradeoff]
    current: Tradeoff
    default: Tradeoff
    """At 0.5, to show what a choice by cost gains."""
    alternative: Tradeoff | None
    """The nearest lower threshold of the table that finds more."""
    of_probabilities: bool


def threshold_at_prevalence(predictions: Predictions) -> float:
    """The threshold that calls about as much of the weight as the real cases hold."""
    rows, scores = predictions.rows, predictions.values[:, 1]
    return threshold_for(predictions, int(np.count_nonzero(scores >= -rows.quantiles(-scores, rows.mean(rows.y)))))


def scale_of(predictions: Predictions, traits: Traits) -> np.ndarray | None:
    """Round thresholds at each percentile of scores that have a scale of their own. None for any others."""
    if traits.has_probabilities or traits.kind != "scores":
        return None
    scores = Column(traits.name, "number", predictions.values[:, 1])
    return np.sort(rounded_quantiles(scores, np.arange(PERCENTILES) / PERCENTILES))


def cheapest_threshold(predictions: Predictions, costs: Costs, scale: np.ndarray | None = None) -> float:
    """Among equally cheap thresholds, the nearest to the one that exact probabilities would call for."""
    grid = _GRID if scale is None else scale
    found, false_alarms = _calls(predictions, grid)
    cost = false_alarms * costs.false_positive - found * costs.false_negative
    in_theory = costs.false_positive / (costs.false_positive + costs.false_negative)
    return float(grid[np.lexsort((np.abs(grid - in_theory), cost.round(6)))[0]])


def own_threshold(predictions: Predictions) -> float:
    """The threshold that gives as many positive calls as the model makes by its own rule."""
    if predictions.calls is None or predictions.values.shape[1] != 2:
        return USUAL
    return threshold_for(predictions, int(np.count_nonzero(predictions.calls == 1)))


def threshold_for(predictions: Predictions, positives: int) -> float:
    """The roundest one that calls this many rows, or as few more as ties allow."""
    scores = np.sort(predictions.values[:, 1])
    scores = np.r_[min(0, scores[0] - np.spacing(abs(scores[0]))), scores, max(1, scores[-1] + USUAL)]
    high = scores[-1 - positives]
    low = scores[max(np.searchsorted(scores, high) - 1, 0)]
    candidates = [USUAL, *(round(float(low + high) / 2, digits) for digits in range(-MAX_DIGITS, MAX_DIGITS))]
    return next((level for level in candidates if low < level <= high or low == level == USUAL), float(high))


def weigh_thresholds(
    cv: Predictions, threshold: float, costs: Costs | None = None, scale: np.ndarray | None = None
) -> Tradeoffs:
    negatives, positives = cv.rows.counts(cv.y, 2) * cv.rows.count_scale

    def at(thresholds: np.ndarray) -> list[Tradeoff]:
        return [
            Tradeoff(
                float(level),
                round(found),
                round(positives) - round(found),
                round(negatives) - round(negatives - alarms),  # weighted counts round as in the confusion matrix
                float(found / (positives or 1)),
                float(found / (found + alarms)) if found + alarms else None,
                float(alarms * costs.false_positive + (positives - found) * costs.false_negative) if costs else None,
                bool(level == threshold),
            )
            for level, found, alarms in zip(thresholds, *_calls(cv, thresholds), strict=True)
        ]

    steps = STEPS_FOR_RARE if cv.rows.mean(cv.y) < STEPS[0] else STEPS
    table = at(np.unique([*(steps if scale is None else scale[list(STEPS_OF_SCALE)]), threshold]))
    current, default = at(np.array([threshold, USUAL]))
    alternative = next((row for row in reversed(table) if row.found > current.found), None)
    return Tradeoffs(
        at(_GRID if scale is None else np.unique(scale)), table, current, default, alternative, scale is None
    )


def _calls(predictions: Predictions, thresholds: np.ndarray) -> list[np.ndarray]:
    """The weighted counts of true and false positives at each threshold."""
    order = np.argsort(thresholds)
    passed = np.searchsorted(thresholds[order], predictions.values[:, 1], "right")
    counts = predictions.rows.counts(2 * passed + predictions.y, 2 * len(order) + 2).reshape(-1, 2)
    at_least = counts[::-1].cumsum(axis=0)[::-1][1:][np.argsort(order)] * predictions.rows.count_scale
    return [at_least[:, 1], at_least[:, 0]]
