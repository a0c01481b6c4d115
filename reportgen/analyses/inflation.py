"""How much a fault inflates the score: quick cross-validations with it and without, on training rows."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from reportgen.config.schema import Algorithm
from reportgen.data.hashing import mix
from reportgen.data.rows import Folds, Rows
from reportgen.models.contract import cross_predict, held_out
from reportgen.models.l1.fitting import ROUGH_TOLERANCE, Batch, Settings
from reportgen.models.metrics import Predictions, value_of
from reportgen.models.reference import REFERENCE
from reportgen.models.sample import Sample
from reportgen.models.suite import SuiteMember

MAX_ROWS = 4000
FOLDS, FEW_FOLDS, FEW_FOLDS_FROM = 5, 3, 2000
"""From this many rows, a model loses little by fitting two thirds of them instead of four fifths."""
MEMORISER = SuiteMember(Algorithm(name="random_forest", params={"n_estimators": 30}), seed=0)
"""Its trees grow until they hold single rows, so it shows what copies, groups and neighbours in a series are worth."""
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


def comparison_folds(sample: Sample) -> Folds:
    """The same for every question about one sample, so that the answers agree."""
    return sample.rows.folds(FEW_FOLDS if len(sample) >= FEW_FOLDS_FROM else FOLDS, seed=sample.seed)


def reference_predictions(sample: Sample) -> Predictions:
    return cross_predict(REFERENCE, sample, comparison_folds(sample))


def memorised_predictions(sample: Sample, folds: int = FOLDS) -> Predictions:
    return cross_predict(MEMORISER, sample, sample.rows.folds(folds))


def linear_predictions(sample: Sample) -> Predictions:
    """The L1 model at a penalty from theory. Unlike trees, it can follow a straight line exactly."""
    folds = sample.rows.folds(FOLDS)
    alpha = PENALTY_FACTOR * np.sqrt(np.log(sample.matrix.shape[1] + 1) / len(sample))
    fits = Batch(sample, folds.fit).fit(Settings(alpha), tolerance=ROUGH_TOLERANCE)
    return held_out(fits, sample, folds)


def check_score(sample: Sample, predictions: Predictions) -> float:
    value = value_of(sample.task.check_metric, predictions)
    return sample.task.chance if value is None else value


def measure_inflation(with_fault: Sample, without_fault: Sample, predict: Callable[[Sample], Predictions]) -> Inflation:
    return Inflation(
        with_fault.task.check_metric, *(check_score(one, predict(one)) for one in (with_fault, without_fault))
    )


def inflation_by_copies(sample: Sample, share: float) -> Inflation:
    """As if `share` of the scored rows had been among the fitting rows. It needs no test label."""
    folds = sample.rows.folds(FOLDS)
    forests = list(MEMORISER.fit_folds(sample, folds.fit))
    honest, scored = held_out(forests, sample, folds), np.flatnonzero(folds.scored)
    copied, fitted_in = mix(honest.rows.index) / 2**64 < share, folds.fit[:, scored].argmax(axis=0)
    values = honest.values.copy()
    for fold, forest in enumerate(forests):
        if (seen := copied & (fitted_in == fold)).any():
            values[seen] = forest.predict(sample.take(scored[seen])).values
    return Inflation(
        sample.task.check_metric, check_score(sample, replace(honest, values=values)), check_score(sample, honest)
    )


def regrouped(rows: Rows, groups: np.ndarray) -> Rows:
    """The same rows, with those of one group kept together. `groups` covers the whole dataset."""
    return replace(rows, unit=mix(groups[rows.index]), in_time_order=False)


def ungrouped(sample: Sample) -> Sample:
    """The same rows, each free to fall in any fold."""
    return replace(sample, rows=replace(sample.rows, unit=mix(np.arange(len(sample))), in_time_order=False))
