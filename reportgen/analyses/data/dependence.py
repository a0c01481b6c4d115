"""How much a score gains when the folds part rows that belong together."""

from dataclasses import dataclass, replace

import numpy as np

from reportgen.analyses.data.series import Series
from reportgen.analyses.inflation import MAX_ROWS, Inflation, check_score, memorised_predictions, regrouped
from reportgen.data.rows import Rows
from reportgen.data.split import blocks
from reportgen.models.experiment import Experiment
from reportgen.models.intervals import estimate_mean
from reportgen.models.metrics import Predictions, difference
from reportgen.models.sample import Sample
from reportgen.models.tasks import Task

NEGLIGIBLE_ERROR = 0.01
"""Of the error of guessing. An error that rises by less does not matter, however small it was."""
ROUNDING_ERROR = 1e-4
"""On the same scale. It keeps the ratio to a perfect score finite."""
SERIES_ERROR_RATIO, SERIES_LOST_SHARE = 1.8, 1 / 3
"""Blocks cost a forest something wherever the order means anything. In real series its error grows this much; where
the outcome is too noisy for that, it loses this much of its gain over guessing."""


@dataclass(frozen=True)
class Dependence:
    inflation: Inflation
    is_material: bool
    """Whether the inflation reaches the config's threshold, and is beyond chance."""
    lost_share: float
    """Of the score's gain over guessing."""
    error_ratio: float
    """The squared error with the rows kept together, over that with them parted; 1 if it rises negligibly."""

    @property
    def proves_series(self) -> bool:
        return self.error_ratio >= SERIES_ERROR_RATIO or (self.is_material and self.lost_share >= SERIES_LOST_SHARE)


def within_groups(experiment: Experiment, rows: Rows, groups: np.ndarray, left_out: list[str], name: str) -> Dependence:
    """The folds of `rows` against folds by group, which also do without `name`, the groups' own column."""
    parted = experiment.encode(rows.take(regrouped(rows, groups).sample(MAX_ROWS))).without(left_out)
    return _compare(experiment, parted, replace(parted, rows=regrouped(parted.rows, groups)).without([name]))


def within_series(experiment: Experiment, series: Series, left_out: list[str]) -> Dependence:
    """The audit's folds against folds of contiguous blocks."""
    parted = experiment.encode(series.rows).without(left_out)
    block = np.zeros(len(experiment.dataset), int)
    block[series.rows.index] = blocks(series.rows.stratum)
    return _compare(experiment, parted, replace(parted, rows=regrouped(series.rows, block)))


def _compare(experiment: Experiment, parted: Sample, together: Sample) -> Dependence:
    task = experiment.task
    inflated, honest = memorised_predictions(parted), memorised_predictions(together)
    inflation = Inflation(task.check_metric, check_score(parted, inflated), check_score(together, honest))
    losses = [_squared_errors(task, one) for one in (inflated, honest, task.guess(parted.rows, parted.rows))]
    low, high, guessing = (float(parted.rows.mean(loss)) for loss in losses)
    # The score may rest on the few groups that hold a rare class. The rows' losses draw on all of them.
    gap, rise = difference(task.check_metric, honest, inflated), estimate_mean(losses[1] - losses[0], honest.rows)
    is_clear = (gap is not None and gap.high < 0) or rise.low > 0
    is_material = is_clear and inflation.size >= experiment.config.checks.thresholds.inflation
    error_ratio = high / max(low, ROUNDING_ERROR * guessing) if high - low > NEGLIGIBLE_ERROR * guessing else 1.0
    above_chance = inflation.with_fault - task.chance
    return Dependence(inflation, is_material, inflation.size / above_chance if above_chance > 0 else 0.0, error_ratio)


def _squared_errors(task: Task, predictions: Predictions) -> np.ndarray:
    return np.square(predictions.values - task.perfect(predictions.y)).reshape(len(predictions.y), -1).sum(axis=1)
