"""The audited model's cross-validated scores without the faults that inflate them."""

from dataclasses import dataclass, replace

import numpy as np

from reportgen.analyses.inflation import regrouped
from reportgen.analyses.model.evaluation import cross_validate
from reportgen.analyses.model.scores import Scores, at_fold_thresholds, guessing_scores, scores_of
from reportgen.models.contract import Model
from reportgen.models.experiment import Experiment


@dataclass(frozen=True, eq=False)
class Remedy:
    """How to cross-validate without a fault. The arrays cover the whole dataset."""

    drop: tuple[str, ...] = ()
    groups: np.ndarray | None = None
    keep: np.ndarray | None = None


@dataclass(frozen=True)
class Honest:
    scores: Scores
    baseline: dict[str, float]


def honest_scores(model: Model, experiment: Experiment, remedies: list[Remedy]) -> Honest:
    sample, task = experiment.sample.without({name for remedy in remedies for name in remedy.drop}), experiment.task
    for remedy in remedies:
        if remedy.keep is not None:
            sample = sample.take(remedy.keep[sample.rows.index])
        if remedy.groups is not None:
            sample = replace(sample, rows=regrouped(sample.rows, remedy.groups))
    cv = cross_validate(model, sample, experiment.config)
    predictions = at_fold_thresholds(cv.predictions, cv.folds, experiment.config.model)
    return Honest(scores_of(task, model.traits, predictions), guessing_scores(task, sample.rows, predictions.rows))
