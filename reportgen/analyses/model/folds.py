"""The audited model's score in each fold."""

from dataclasses import dataclass

import numpy as np

from reportgen.analyses.model.scores import Assessment
from reportgen.analyses.statistics import clustering
from reportgen.data.binning import group_means
from reportgen.data.hashing import factorize
from reportgen.models.metrics import value_of
from reportgen.models.tasks import Task

NARROW_RANGE = 0.1
"""Folds agree closely when their range is within this share of their mean."""


@dataclass(frozen=True)
class Fold:
    rows: int
    class_counts: list[int]
    scores: dict[str, float]
    """A metric that the fold cannot define is absent."""


@dataclass(frozen=True)
class Spread:
    mean: float
    std: float
    lowest: float
    highest: float

    @property
    def is_narrow(self) -> bool:
        return self.highest - self.lowest <= NARROW_RANGE * abs(self.mean)


@dataclass(frozen=True)
class FoldScores:
    folds: list[Fold]
    spread: dict[str, Spread]


def score_folds(model: Assessment, task: Task) -> FoldScores | None:
    if model.fold is None:
        return None
    folds = []
    for number in np.unique(model.fold):
        held = model.judged.take(model.fold == number)
        counts = [int((held.y == label).sum()) for label in range(task.classes)]
        scores = {metric: value for metric in model.scores["cv"] if (value := value_of(metric, held)) is not None}
        folds.append(Fold(len(held.rows), counts, scores))
    spread = {}
    for metric in task.metrics:
        if values := [fold.scores[metric] for fold in folds if metric in fold.scores]:
            spread[metric] = Spread(float(np.mean(values)), float(np.std(values)), min(values), max(values))
    return FoldScores(folds, spread)


def unevenness(model: Assessment, task: Task) -> float:
    """A p-value. Small folds differ by chance; uneven ones differ more than their rows' losses explain."""
    assert model.fold is not None
    losses = np.sqrt(task.row_loss(model.judged.y, model.judged.values))
    by_unit = group_means(factorize(model.judged.rows.unit), np.column_stack([losses, model.fold]))
    return clustering(by_unit[:, 1].round(), by_unit[:, :1])[1][0]
