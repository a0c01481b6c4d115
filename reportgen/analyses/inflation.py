"""What a fault is worth: the cross-validated score with it and without, on training rows."""

from dataclasses import dataclass, replace

import numpy as np

from reportgen.analyses.model.scores import at_fold_thresholds, guessing_scores
from reportgen.config.schema import Algorithm
from reportgen.data.hashing import mix
from reportgen.data.rows import Rows
from reportgen.models.experiment import Experiment
from reportgen.models.l1.fitting import Batch, Sample, Settings, pooled
from reportgen.models.l1.nested import cross_validate
from reportgen.models.metrics import Estimate, Predictions, estimate, value_of
from reportgen.models.suite import fit_folds

MAX_ROWS, FOLDS = 4000, 5
FOREST = Algorithm(name="random_forest", params={"n_estimators": 30})
"""A linear model cannot memorise rows, so it would hide what a fault is worth."""


@dataclass(frozen=True, eq=False)
class Remedy:
    """How to cross-validate without a fault, for the honest estimate."""

    drop: tuple[str, ...] = ()
    groups: np.ndarray | None = None
    """For each row of the dataset, the unit that it must stay with."""
    keep: np.ndarray | None = None
    """For each row of the dataset, whether it takes part."""


@dataclass(frozen=True)
class Price:
    metric: str
    with_fault: float
    without_fault: float

    @property
    def inflation(self) -> float:
        return self.with_fault - self.without_fault


@dataclass(frozen=True)
class Honest:
    scores: dict[str, Estimate]
    baseline: dict[str, float]


def forest_predictions(sample: Sample) -> Predictions:
    folds = sample.rows.folds(FOLDS)
    return pooled(sample.rows, folds, fit_folds(FOREST, sample, folds, seed=0)[0])


def linear_predictions(sample: Sample) -> Predictions:
    """The L1 model at a penalty from theory, which is quick and close to the tuned one."""
    folds = sample.rows.folds(FOLDS)
    batch = Batch(sample, folds.fit)
    alpha = 0.15 * np.sqrt(np.log(sample.matrix.shape[1] + 1) / len(sample))
    return batch.out_of_fold(batch.fit(Settings(alpha), tolerance=1e-3), folds)


def skill(sample: Sample, predictions: Predictions) -> float:
    value = value_of(sample.task.skill, predictions)
    return sample.task.chance if value is None else value


def price(with_fault: Sample, without_fault: Sample) -> Price:
    return Price(
        with_fault.task.skill, *(skill(sample, forest_predictions(sample)) for sample in (with_fault, without_fault))
    )


def price_of_copies(sample: Sample, share: float) -> Price:
    """As if `share` of the scored rows had been among the fitting rows. It needs no test label."""
    folds = sample.rows.folds(FOLDS)
    scored = np.flatnonzero(folds.scored)
    copied = scored[mix(sample.rows.index[scored]) / 2**64 < share]
    fitted_in = folds.fit[:, copied].argmax(axis=0)
    held, seen = fit_folds(
        FOREST, sample, folds, 0, [[sample.matrix[copied[fitted_in == k]] for k in range(len(folds))]]
    )
    honest = pooled(sample.rows, folds, held)
    values = honest.values.copy()
    for fold, part in enumerate(seen):
        values[np.searchsorted(scored, copied[fitted_in == fold])] = part
    return Price(sample.task.skill, skill(sample, replace(honest, values=values)), skill(sample, honest))


def regrouped(rows: Rows, groups: np.ndarray) -> Rows:
    """The same rows, with those of one group kept together. `groups` covers the whole dataset."""
    return replace(rows, unit=mix(groups[rows.index]), in_time_order=False)


def ungrouped(sample: Sample) -> Sample:
    """The same rows, each free to fall in any fold."""
    return replace(sample, rows=replace(sample.rows, unit=mix(np.arange(len(sample))), in_time_order=False))


def honest_scores(experiment: Experiment, remedies: list[Remedy]) -> Honest:
    """The L1 model, cross-validated as in the audit, with all these faults set aside."""
    sample = experiment.sample.without({name for remedy in remedies for name in remedy.drop})
    for remedy in remedies:
        if remedy.keep is not None:
            sample = sample.take(remedy.keep[sample.rows.index])
        if remedy.groups is not None:
            sample = replace(sample, rows=regrouped(sample.rows, remedy.groups))
    validation = cross_validate(sample, experiment.config)
    predictions = at_fold_thresholds(validation.predictions, validation.folds, experiment.config.model)
    scores = {metric: score for metric in experiment.task.metrics if (score := estimate(metric, predictions))}
    return Honest(scores, guessing_scores(experiment.task, sample.rows, predictions.rows))
