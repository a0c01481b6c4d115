"""Confidence against accuracy: do the probabilities come true as often as they promise?"""

from dataclasses import dataclass

import numpy as np
from scipy import special

from reportgen.analyses.model.scores import Assessment
from reportgen.models.metrics import Estimate, Predictions, wilson
from reportgen.models.tasks import Task

BIN_ROWS, BINS = 40, (3, 10)
"""A bin needs this many rows for a steady rate; and the fewest and most bins."""
NOTICEABLE = 0.01
"""Under this p-value the report says that a gap is beyond chance, though it may be too small for a finding."""


@dataclass(frozen=True, eq=False)
class Reliability:
    promised: list[float]
    observed: list[Estimate]
    error: float
    """The mean gap between the two."""
    excess: float
    """The typical gap that is left after allowing for chance."""
    p_value: float
    overconfident: bool

    @property
    def beyond_chance(self) -> bool:
        return self.p_value < NOTICEABLE


@dataclass(frozen=True, eq=False)
class Calibration:
    confidence: dict[str, float]
    """By side, the mean probability given to the positive rows (of many classes: to each row's true class)."""
    confidence_when_right: dict[str, float]
    """The same for those of them that the model calls correctly: the true positives."""
    curves: dict[str, Reliability]


def calibrate(model: Assessment, task: Task) -> Calibration | None:
    if not (task.classes and model.traits.has_probabilities):
        return None
    sides = {"train": model.train, "cv": model.cv} | ({} if model.test is None else {"test": model.test})
    confidence, when_right = {}, {}
    for side, predictions in sides.items():
        judged = np.isin(predictions.y, task.classes_to_find)
        given = predictions.values[np.arange(len(judged)), predictions.y]
        if judged.any():
            confidence[side] = float(given[judged].mean())
        if (right := judged & (predictions.called == predictions.y)).any():
            when_right[side] = float(given[right].mean())
    curves = {side: _reliability(task, predictions) for side, predictions in sides.items() if side != "train"}
    return Calibration(confidence, when_right, curves)


def _reliability(task: Task, predictions: Predictions) -> Reliability:
    values = predictions.values
    promised_class = task.promised_class(values)
    promise, came_true = values[np.arange(len(values)), promised_class], predictions.y == promised_class
    count = int(np.clip(len(promise) // BIN_ROWS, *BINS))
    bins = np.unique(np.minimum(promise * count, count - 1).astype(int), return_inverse=True)[1]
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
        float(np.abs(gap) @ share),
        float(np.sqrt(max((gap**2 - variance) @ share, 0))),
        float(special.chdtrc(len(rows), (gap**2 / variance).sum())),
        bool(values.max(axis=1).mean() > np.mean(values.argmax(axis=1) == predictions.y)),
    )
