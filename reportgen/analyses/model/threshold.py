"""What moving the decision threshold trades, on out-of-fold predictions."""

from dataclasses import dataclass

import numpy as np

from reportgen.config.schema import Costs
from reportgen.models.metrics import Predictions

STEPS, STEPS_FOR_RARE = (0.1, 0.25, 0.5, 0.75, 0.9), (0.02, 0.05, 0.1, 0.25, 0.5, 0.75)
USUAL, MAX_DIGITS = 0.5, 7
_GRID = np.unique(np.r_[0.001, 0.002, 0.005, np.arange(1, 100) / 100, 0.995, 0.999])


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


def cheapest_threshold(predictions: Predictions, costs: Costs) -> float:
    """Among equally cheap thresholds, the nearest to the one that exact probabilities would call for."""
    found, false_alarms = _calls(predictions, _GRID)
    cost = false_alarms * costs.false_positive - found * costs.false_negative
    in_theory = costs.false_positive / (costs.false_positive + costs.false_negative)
    return float(_GRID[np.lexsort((np.abs(_GRID - in_theory), cost))[0]])


def own_threshold(predictions: Predictions) -> float:
    """The roundest threshold that gives as many positive calls as the model makes by its own rule."""
    if predictions.calls is None or predictions.values.shape[1] != 2:
        return USUAL
    scores, positives = np.r_[0, np.sort(predictions.values[:, 1]), 1], np.count_nonzero(predictions.calls == 1)
    low, high = scores[-2 - positives], scores[-1 - positives]
    candidates = [USUAL, *(round(float(low + high) / 2, digits) for digits in range(1, MAX_DIGITS))]
    return next((level for level in candidates if low <= level <= high), float(high))


def weigh_thresholds(cv: Predictions, threshold: float, costs: Costs | None = None) -> Tradeoffs:
    positives = int(cv.y.sum())

    def at(thresholds: np.ndarray) -> list[Tradeoff]:
        return [
            Tradeoff(
                float(level),
                int(found),
                int(positives - found),
                int(alarms),
                float(found / max(positives, 1)),
                float(found / (found + alarms)) if found + alarms else None,
                float(alarms * costs.false_positive + (positives - found) * costs.false_negative) if costs else None,
                bool(level == threshold),
            )
            for level, found, alarms in zip(thresholds, *_calls(cv, thresholds), strict=True)
        ]

    steps = STEPS_FOR_RARE if cv.y.mean() < STEPS[0] else STEPS
    table = at(np.unique([*steps, threshold]))
    current, default = at(np.array([threshold, USUAL]))
    alternative = next((row for row in reversed(table) if row.found > current.found), None)
    return Tradeoffs(at(_GRID), table, current, default, alternative)


def _calls(predictions: Predictions, thresholds: np.ndarray) -> list[np.ndarray]:
    """True and false positives at each threshold."""
    by_class = [np.sort(predictions.values[predictions.y == label, 1]) for label in (1, 0)]
    return [len(scores) - np.searchsorted(scores, thresholds) for scores in by_class]
