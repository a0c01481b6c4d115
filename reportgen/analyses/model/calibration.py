"""Confidence against accuracy: do the probabilities come true as often as they promise?"""

from dataclasses import dataclass

import numpy as np
from scipy import special

from reportgen.analyses.model.scores import Assessment
from reportgen.models.metrics import Estimate, Predictions, wilson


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
        return self.p_value < 0.01


@dataclass(frozen=True, eq=False)
class Calibration:
    confidence: dict[str, float]
    """By side, the mean probability given to the positive rows (of many classes: to each row's true class)."""
    confidence_when_right: dict[str, float]
    """The same for those of them that the model calls correctly: the true positives."""
    curves: dict[str, Reliability]


def calibrate(model: Assessment) -> Calibration | None:
    if model.cv.values.ndim == 1 or not model.has_probabilities:
        return None
    sides = {"train": model.train, "cv": model.cv} | ({} if model.test is None else {"test": model.test})
    confidence, when_right = {}, {}
    for side, predictions in sides.items():
        judged = predictions.y == 1 if predictions.values.shape[1] == 2 else np.ones(len(predictions.y), bool)
        given = predictions.values[np.arange(len(judged)), predictions.y]
        if judged.any():
            confidence[side] = float(given[judged].mean())
        if (right := judged & (predictions.called == predictions.y)).any():
            when_right[side] = float(given[right].mean())
    curves = {side: _reliability(predictions) for side, predictions in sides.items() if side != "train"}
    return Calibration(confidence, when_right, curves)


def _reliability(predictions: Predictions) -> Reliability:
    values = predictions.values
    if values.shape[1] == 2:
        promise, came_true = values[:, 1], predictions.y == 1
    else:
        promise, came_true = values.max(axis=1), values.argmax(axis=1) == predictions.y
    count = int(np.clip(len(promise) // 40, 3, 10))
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
    sure = np.maximum(promise, 1 - promise) if values.shape[1] == 2 else promise
    return Reliability(
        promised.tolist(),
        [wilson(rate, size) for rate, size in zip(observed, rows, strict=True)],
        float(np.abs(gap) @ share),
        float(np.sqrt(max((gap**2 - variance) @ share, 0))),
        float(special.chdtrc(len(rows), (gap**2 / variance).sum())),
        bool(sure.mean() > np.mean(values.argmax(axis=1) == predictions.y)),
    )
