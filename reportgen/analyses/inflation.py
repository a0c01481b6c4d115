"""How much a fault inflates the score: quick cross-validations with it and without, on training rows."""

from dataclasses import dataclass, replace

import numpy as np

from reportgen.config.schema import Algorithm
from reportgen.data.hashing import mix
from reportgen.data.rows import Rows
from reportgen.models.contract import cross_predict, pooled
from reportgen.models.l1.fitting import ROUGH_TOLERANCE, Batch, Settings
from reportgen.models.metrics import Predictions, value_of
from reportgen.models.sample import Sample
from reportgen.models.suite import SuiteMember

MAX_ROWS, FOLDS = 4000, 5
ROUGH_ROWS, ROUGH_FOLDS = 2500, 3
"""Enough to tell the size of a fault that has been proven in another way."""
FOREST = SuiteMember(Algorithm(name="random_forest", params={"n_estimators": 30}), seed=0)
"""A linear model cannot memorise rows, so it would hide what a fault is worth."""
PENALTY_FACTOR = 0.15
"""Times the square root of log(terms) / rows, which is how the best L1 penalty scales in theory."""


@dataclass(frozen=True)
class Inflation:
    metric: str
    with_fault: float
    without_fault: float

    @property
    def size(self) -> float:
        return self.with_fault - self.without_fault

    def reaches(self, size: float) -> bool:
        return abs(self.size) >= size


def forest_predictions(sample: Sample, folds: int = FOLDS) -> Predictions:
    return cross_predict(FOREST, sample, sample.rows.folds(folds))


def linear_predictions(sample: Sample) -> Predictions:
    """The L1 model at a penalty from theory, which is quick and close to the tuned one."""
    folds = sample.rows.folds(FOLDS)
    alpha = PENALTY_FACTOR * np.sqrt(np.log(sample.matrix.shape[1] + 1) / len(sample))
    fits = Batch(sample, folds.fit).fit(Settings(alpha), tolerance=ROUGH_TOLERANCE)
    by_fold = [fit.predict(sample.take(held)) for fit, held in zip(fits, folds.held, strict=True)]
    return pooled(sample.rows, folds, by_fold)


def skill(sample: Sample, predictions: Predictions) -> float:
    value = value_of(sample.task.skill, predictions)
    return sample.task.chance if value is None else value


def measure_inflation(with_fault: Sample, without_fault: Sample) -> Inflation:
    scores = [skill(sample, forest_predictions(sample, ROUGH_FOLDS)) for sample in (with_fault, without_fault)]
    return Inflation(with_fault.task.skill, *scores)


def inflation_by_copies(sample: Sample, share: float) -> Inflation:
    """As if `share` of the scored rows had been among the fitting rows. It needs no test label."""
    folds = sample.rows.folds(FOLDS)
    forests = list(FOREST.fit_folds(sample, folds.fit))
    by_fold = [forest.predict(sample.take(held)) for forest, held in zip(forests, folds.held, strict=True)]
    honest, scored = pooled(sample.rows, folds, by_fold), np.flatnonzero(folds.scored)
    copied, fitted_in = mix(honest.rows.index) / 2**64 < share, folds.fit[:, scored].argmax(axis=0)
    values = honest.values.copy()
    for fold, forest in enumerate(forests):
        if (seen := copied & (fitted_in == fold)).any():
            values[seen] = forest.predict(sample.take(scored[seen])).values
    return Inflation(sample.task.skill, skill(sample, replace(honest, values=values)), skill(sample, honest))


def regrouped(rows: Rows, groups: np.ndarray) -> Rows:
    """The same rows, with those of one group kept together. `groups` covers the whole dataset."""
    return replace(rows, unit=mix(groups[rows.index]), in_time_order=False)


def ungrouped(sample: Sample) -> Sample:
    """The same rows, each free to fall in any fold."""
    return replace(sample, rows=replace(sample.rows, unit=mix(np.arange(len(sample))), in_time_order=False))
