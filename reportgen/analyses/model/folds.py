"""The audited model's score in each fold."""

from dataclasses import dataclass

import numpy as np

from reportgen.analyses.model.scores import Assessment
from reportgen.models.metrics import value_of
from reportgen.models.tasks import Task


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
        return self.highest - self.lowest <= 0.1 * abs(self.mean)


@dataclass(frozen=True)
class FoldScores:
    folds: list[Fold]
    spread: dict[str, Spread]


def score_folds(model: Assessment, task: Task) -> FoldScores:
    folds = []
    for number in np.unique(model.fold):
        held = model.cv.take(model.fold == number)
        counts = np.bincount(held.y, minlength=task.classes).tolist() if task.classes else []
        scores = {metric: value for metric in model.scores["cv"] if (value := value_of(metric, held)) is not None}
        folds.append(Fold(len(held.rows), counts, scores))
    spread = {}
    for metric in task.metrics:
        if values := [fold.scores[metric] for fold in folds if metric in fold.scores]:
            spread[metric] = Spread(float(np.mean(values)), float(np.std(values)), min(values), max(values))
    return FoldScores(folds, spread)
