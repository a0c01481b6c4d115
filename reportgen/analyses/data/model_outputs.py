"""A feature that looks like the predictions of a model, which its owner may have meant to have audited."""

from dataclasses import dataclass

import numpy as np

from reportgen.analyses.data.measurements import DataMeasurements
from reportgen.data.table import Column
from reportgen.sources.names import name_words

_PREDICTION = {"pred", "preds", "predicted", "prediction", "predictions", "yhat", "hat", "forecast", "logit"}
_PREDICTION |= {"prob", "proba", "probs", "probability", "propensity", "pd"}
_SCORE = {"score", "scores", "risk", "model", "output", "estimate"}
"""Measurements go by these words too, so they are weaker evidence."""
_PROBABILITY = _SCORE | {"p"}
"""Of a column between 0 and 1."""
LEAST_REACH = 0.2
"""Of the way from guessing to perfection. A column that predicts less is nobody's model."""
SUMS_UP = 0.03
"""A model's output does as well alone as all columns do together, give or take this much AUC or R²."""
MIN_DISTINCT = 20
TIMES_THE_RATE = 1.5
"""Probabilities average about the rate of their class. A measurement that happens to lie between 0 and 1 need not."""


@dataclass(frozen=True)
class LikelyOutput:
    columns: tuple[str, ...]
    alone: float
    scores: str | dict[str, str] | None
    """What `model.scores` would be, if the names tell."""


def likely_output(data: DataMeasurements) -> LikelyOutput | None:
    task, index = data.task, data.sample.rows.index
    numbers = [
        column.take(index)
        for column in data.dataset.features
        if column.kind == "number" and column.name not in data.config.data.known
    ]
    shares = [column for column in numbers if task.classes and _is_share(column)]
    if task.outputs > 1:
        return _class_probabilities(data, shares)
    named = [
        one for one in numbers if _words(one.name) & (_PREDICTION | _PROBABILITY if one in shares else _PREDICTION)
    ]
    risks = [one for one in shares if _averages_to_its_class_share(one, data.sample.rows.y)]
    candidates = [one for one in numbers if one in risks or one in named or _words(one.name) & _SCORE]
    candidates = [one for one in candidates if task.above_chance(data.score_alone(one.name)) >= LEAST_REACH]
    if not candidates:
        return None
    best = max(candidates, key=lambda one: (bool(_words(one.name) & _PREDICTION), data.score_alone(one.name)))
    name, alone = best.name, data.score_alone(best.name)
    if not (best in named or (_is_graded(best) and alone >= data.score_without([]) - SUMS_UP)):
        return None
    return LikelyOutput((name,), alone, name)


def _class_probabilities(data: DataMeasurements, shares: list[Column]) -> LikelyOutput | None:
    labels = data.task.labels
    by_label = {label: one for label in labels for one in shares if _words(label) and _words(label) <= _words(one.name)}
    columns = list(by_label.values()) if len(by_label) == len(labels) else shares
    if len(columns) != len(labels) or not np.allclose(np.nanmedian(sum(one.values for one in columns)), 1, atol=0.01):
        return None
    alone = max(data.score_alone(one.name) for one in columns)
    if data.task.above_chance(alone) < LEAST_REACH:
        return None
    scores = {label: one.name for label, one in by_label.items()} if len(by_label) == len(labels) else None
    return LikelyOutput(tuple(one.name for one in columns), alone, scores)


def _words(name: str) -> set[str]:
    return set(name_words(name, with_numbers=True))


def _averages_to_its_class_share(column: Column, y: np.ndarray) -> bool:
    """Of the two classes, the one that the column is higher for."""
    mean = np.nanmean(column.values)
    rate = y.mean() if np.nanmean(column.values[y == 1]) > mean else 1 - y.mean()
    return bool(rate / TIMES_THE_RATE <= mean <= rate * TIMES_THE_RATE)


def _is_graded(column: Column) -> bool:
    return len(np.unique(column.values[~column.gaps])) >= MIN_DISTINCT


def _is_share(column: Column) -> bool:
    filled = column.values[~column.gaps]
    return len(filled) > 0 and filled.min() >= 0 and filled.max() <= 1 and _is_graded(column)
